package lp

import "math"

// ObjectiveGrain returns numbers such that every integer solution costs offset + a whole multiple of
// grain. The grain is 0 if the costs show none.
func (p *Program) ObjectiveGrain() (grain, offset float64) {
	for _, c := range p.Columns {
		switch {
		case c.Lower == c.Upper:
			offset += c.Cost * c.Lower
		case c.Cost != 0 && !c.Integer:
			return 0, 0
		default:
			for rest := math.Abs(c.Cost); rest > 0; { // Euclid's algorithm is exact on floats
				grain, rest = rest, math.Mod(grain, rest)
			}
		}
	}
	return grain, offset
}
