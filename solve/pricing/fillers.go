package pricing

import (
	"cmp"
	"context"
	"math"
	"slices"

	"stormplace/formulate"
)

const (
	// maxFillers bounds the list of one topology; past it, only the better half is kept.
	maxFillers = 2000
	// typicalRoom is the share of a node that a lead tends to leave, where the bound on what
	// fillers add should be tightest.
	typicalRoom = 0.15
)

// filler is a piece that takes at most half of the scarcest supply.
type filler struct {
	formulate.Piece
	value  float64
	shares []float64 // by supply
}

// kindSearch is what the tasks of one kind share.
type kindSearch struct {
	model          *formulate.Model
	kind, scarcest int
	tasks          []*task
	shared, swing  float64 // see Prices.shared
	maxFillers     int     // in one pattern

	fillers []filler // best first
	// Fillers within a share of the scarcest supply add at most fillBase + fillSlope × that share.
	fillBase, fillSlope float64
	unlisted            float64 // the most that fillers off the list can add
}

func (k *kindSearch) sharesOf(piece formulate.Piece) []float64 {
	shares := make([]float64, len(k.model.Supplies))
	for supply, limit := range k.model.Kinds[k.kind].Limit {
		if limit > 0 {
			shares[supply] = k.model.Use(piece, supply) / limit
		}
	}
	return shares
}

// leastPiece turns a point into a piece with the fewest workers that it might have, and reports
// whether it might pack.
func (s *space) leastPiece(packer *formulate.Packer, x []int) (formulate.Piece, bool) {
	piece, t := s.piece(x), &s.model.Topologies[s.topology]
	if s.freeWorkers {
		piece.Workers = t.LeastWorkers(piece.Counts)
		return piece, len(piece.Counts) > 0
	}
	return piece, packer.Packs(t, piece.Counts, piece.Workers) != formulate.No
}

// listFillers lists the small pieces that a pattern above the threshold may need.
func (t *task) listFillers(ctx context.Context, with *tools) int {
	kind := t.kind
	if kind.maxFillers == 0 {
		return 0
	}
	useless := -kind.swing // a pattern is no worse without a piece of this value
	h := &hunt{objective: t.objective, limits: t.limits(nil), budget: t.query.Budget}
	h.threshold = useless + t.query.Tolerance/float64(2*kind.maxFillers)
	if t.listing() {
		useless += t.query.Thresholds[kind.kind] - t.query.Ceilings[kind.kind]
		h.threshold = useless - 2*t.error
	}
	for i, r := range t.rows {
		if r.supply == kind.scarcest {
			h.limits[i] /= 2
		}
	}
	seen := map[string]bool{}
	h.visit = func(x []int, value float64) {
		piece, packs := t.leastPiece(&with.packer, x)
		with.boxes.work += with.packer.TakeWork() + 300
		if key := (formulate.Pattern{piece}).Key(); packs && !seen[key] {
			seen[key] = true
			t.fillers = append(t.fillers, filler{piece, value, kind.sharesOf(piece)})
		}
		if len(t.fillers) > maxFillers {
			if t.dropWorse(&with.packer); len(t.fillers) > maxFillers/2 {
				h.threshold, t.fillers, t.complete = t.fillers[maxFillers/2].value, t.fillers[:maxFillers/2], false
			}
			if t.listing() {
				h.budget = 0
			}
		}
	}
	t.unlisted = max(0, t.run(ctx, with, h)-useless)
	t.dropWorse(&with.packer)
	return with.boxes.work
}

func byFallingValue(a, b filler) int { return cmp.Compare(b.value, a.value) }

// dropWorse sorts the fillers and, where only the best patterns matter, drops each that another
// can always replace.
func (t *task) dropWorse(packer *formulate.Packer) {
	slices.SortStableFunc(t.fillers, byFallingValue)
	if t.listing() || t.kind.swing > 0 {
		return
	}
	var kept, sure []filler
	for _, f := range t.fillers {
		replaces := func(better filler) bool {
			for supply, share := range better.shares {
				if share > f.shares[supply] {
					return false
				}
			}
			return true
		}
		if !slices.ContainsFunc(sure, replaces) {
			if kept = append(kept, f); packer.Enough(&t.model.Topologies[t.topology], f.Counts) <= f.Workers {
				sure = append(sure, f)
			}
		}
	}
	t.fillers = kept
}

// gatherFillers merges the tasks' lists, and finds a line above what they can add.
func (k *kindSearch) gatherFillers() {
	densest := 0.0
	for _, t := range k.tasks {
		k.fillers = append(k.fillers, t.fillers...)
		for _, f := range t.fillers {
			if share := f.shares[k.scarcest]; share > 0 {
				densest = max(densest, f.value/share)
			}
		}
	}
	slices.SortStableFunc(k.fillers, byFallingValue)
	k.unlisted = k.sumOfBest(func(t *task) float64 { return t.unlisted })
	least := math.Inf(1)
	for _, slope := range []float64{0, densest / 8, densest / 4, densest / 2, densest} {
		base := k.sumOfBest(func(t *task) float64 {
			best := 0.0
			for _, f := range t.fillers {
				best = max(best, f.value-slope*f.shares[k.scarcest])
			}
			return best
		})
		if added := base + slope*typicalRoom; added < least {
			least, k.fillBase, k.fillSlope = added, base, slope
		}
	}
}

// sumOfBest adds a figure over as many topologies as can fill one node, taking the largest.
func (k *kindSearch) sumOfBest(of func(*task) float64) float64 {
	figures := make([]float64, len(k.tasks))
	for i, t := range k.tasks {
		figures[i] = of(t)
	}
	slices.Sort(figures)
	sum := 0.0
	for _, figure := range figures[len(figures)-k.maxFillers:] {
		sum += figure
	}
	return sum
}

// joining adds fillers to the leads of one hunt.
type joining struct {
	*task
	packer    *formulate.Packer
	target    float64 // the value that a pattern must pass
	undecided float64 // the best value of a pattern that may or may not exist
	seen      map[string]bool
	pieces    formulate.Pattern
	work      int
}

// maxJoinWork bounds the search for one lead's fillers.
const maxJoinWork = 1_000_000

func (j *joining) takeWork() int {
	work := j.work
	j.work = 0
	return work
}

func (j *joining) lead(x []int) {
	piece, packs := j.leastPiece(j.packer, x)
	if j.work += 300; !packs {
		return
	}
	room := j.kind.sharesOf(piece)
	for supply, share := range room {
		room[supply] = 1 + rowSlack - share
	}
	j.pieces = append(j.pieces[:0], piece)
	j.extend(0, j.value(x)+j.kind.shared, room)
}

// extend tries the pieces so far as a pattern, and then with each filler from first on.
func (j *joining) extend(first int, value float64, room []float64) {
	kind := j.kind
	if value > j.target {
		j.try()
	}
	spare := float64(kind.maxFillers + 1 - len(j.pieces))
	most := value + kind.fillBase + kind.fillSlope*room[kind.scarcest]
	var left []float64
	for i := first; i < len(kind.fillers) && spare > 0 && most > j.target; i++ {
		f := &kind.fillers[i]
		if value+max(f.value, f.value*spare) <= j.target {
			return
		}
		if j.work += 4; j.work > maxJoinWork || j.overflowed() {
			j.undecided = max(j.undecided, most)
			return
		}
		left = append(left[:0], room...)
		fits := true
		for supply, share := range f.shares {
			left[supply] -= share
			fits = fits && left[supply] >= 0
		}
		if fits && j.pieces.Piece(f.Topology) == nil {
			j.pieces = append(j.pieces, f.Piece)
			j.extend(i+1, value+f.value, left)
			j.pieces = j.pieces[:len(j.pieces)-1]
		}
	}
}

func (j *joining) try() {
	pattern := slices.Clone(j.pieces)
	pattern.Sort()
	j.work += 300
	value := j.query.Prices.Value(j.model, j.kind.kind, pattern)
	if value <= j.target {
		return
	}
	if j.listing() {
		key := pattern.Key()
		if j.seen[key] {
			return
		}
		j.seen[key] = true
	}
	switch j.packer.Settle(j.model, j.kind.kind, pattern) {
	case formulate.Yes:
		if j.columns = append(j.columns, Column{j.kind.kind, pattern}); !j.listing() {
			j.target = value + j.query.Tolerance
		}
	case formulate.Undecided:
		j.undecided = max(j.undecided, value)
		if !j.listing() {
			j.target = max(j.target, value-j.query.Tolerance/2)
		}
	case formulate.No:
	}
}
