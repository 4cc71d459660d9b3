package formulate

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// Count is a number of executors of one class.
type Count struct{ Class, N int }

// Piece is what a node holds of one topology. Counts are positive, in order of class.
type Piece struct {
	Topology, Workers int
	Counts            []Count
}

// Pattern is one node's whole content, in order of topology. Patterns are shared, never edited.
type Pattern []Piece

// Layout is a pattern for each node.
type Layout []Pattern

// Executors is how many executors the counts add up to.
func Executors(counts []Count) int {
	total := 0
	for _, count := range counts {
		total += count.N
	}
	return total
}

// Piece returns the pattern's piece of a topology, or nil.
func (p Pattern) Piece(topology int) *Piece {
	for i := range p {
		if p[i].Topology == topology {
			return &p[i]
		}
	}
	return nil
}

// Sort puts the pieces in order of topology.
func (p Pattern) Sort() {
	slices.SortFunc(p, func(a, b Piece) int { return cmp.Compare(a.Topology, b.Topology) })
}

// Count is how many of the counted executors belong to a group.
func (t *Topology) Count(group int, counts []Count) int {
	if group < len(t.Classes) {
		for low, high := 0, len(counts); low < high; {
			switch middle := (low + high) / 2; {
			case counts[middle].Class == group:
				return counts[middle].N
			case counts[middle].Class < group:
				low = middle + 1
			default:
				high = middle
			}
		}
		return 0
	}
	total := 0
	for _, count := range counts {
		if slices.Contains(t.Classes[count.Class].Groups, group) {
			total += count.N
		}
	}
	return total
}

// With returns a new pattern that also holds the piece, whose counts may come in any order.
func (p Pattern) With(piece Piece) Pattern {
	joined := slices.Clone(p)
	if joined.Piece(piece.Topology) == nil {
		joined = append(joined, Piece{Topology: piece.Topology})
		joined.Sort()
	}
	here := joined.Piece(piece.Topology)
	counts := slices.Concat(here.Counts, piece.Counts)
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Compare(a.Class, b.Class) })
	here.Workers += piece.Workers
	here.Counts = counts[:0]
	for _, count := range counts {
		if last := len(here.Counts) - 1; last >= 0 && here.Counts[last].Class == count.Class {
			here.Counts[last].N += count.N
		} else {
			here.Counts = append(here.Counts, count)
		}
	}
	return joined
}

// Key is equal for equal patterns.
func (p Pattern) Key() string {
	key := make([]byte, 0, 64)
	for _, piece := range p {
		for _, n := range [...]int{piece.Topology, piece.Workers, len(piece.Counts)} {
			key = binary.AppendUvarint(key, uint64(n))
		}
		for _, count := range piece.Counts {
			key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(count.Class)), uint64(count.N))
		}
	}
	return string(key)
}
