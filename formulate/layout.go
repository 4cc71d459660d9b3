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

// Cost is the traffic that leaves a place with these counts, plus the cost of its classes.
func (t *Topology) Cost(counts []Count) float64 {
	cost := 0.0
	var buffer [16]int
	shared := buffer[:0]
	leave := func(group, n int) {
		for _, l := range t.Groups[group].Sends {
			link := &t.Links[l]
			cost += link.Leaving(n, t.Count(link.To, counts))
		}
	}
	for _, count := range counts {
		class := &t.Classes[count.Class]
		cost += class.Cost * float64(count.N)
		leave(count.Class, count.N)
		shared = append(shared, class.Groups[1:]...)
	}
	slices.Sort(shared)
	for _, group := range slices.Compact(shared) {
		if len(t.Groups[group].Sends) > 0 {
			leave(group, t.Count(group, counts))
		}
	}
	return cost
}

// PatternCost is a node's share of the objective.
func (m *Model) PatternCost(pattern Pattern) float64 {
	cost := 0.0
	for _, piece := range pattern {
		cost += m.Topologies[piece.Topology].Cost(piece.Counts)
	}
	return cost
}

// Cost is the objective: in a compiled model, the inter-node traffic.
func (m *Model) Cost(layout Layout) float64 {
	cost := 0.0
	for _, pattern := range layout {
		cost += m.PatternCost(pattern)
	}
	return cost
}

// Use is what the piece takes of a supply.
func (m *Model) Use(piece Piece, supply int) float64 {
	t := &m.Topologies[piece.Topology]
	use := t.WorkerUse[supply] * float64(piece.Workers)
	for _, count := range piece.Counts {
		use += t.Classes[count.Class].Use[supply] * float64(count.N)
	}
	return use
}

// HasRoom reports whether a node of the kind can hold the pattern, leaving aside whether each
// piece packs into its workers.
func (m *Model) HasRoom(kind int, pattern Pattern) bool {
	for supply, limit := range m.Kinds[kind].Limit {
		use := 0.0
		for _, piece := range pattern {
			use += m.Use(piece, supply)
		}
		if use > limit {
			return false
		}
	}
	for _, piece := range pattern {
		t := &m.Topologies[piece.Topology]
		if piece.Workers > t.MaxWorkers ||
			slices.ContainsFunc(piece.Counts, func(c Count) bool { return !t.Classes[c.Class].Allowed(kind) }) ||
			slices.ContainsFunc(t.NodeCaps, func(c Cap) bool { return t.Count(c.Group, piece.Counts) > c.Most }) {
			return false
		}
	}
	return true
}

// Fits reports whether the layout is a solution: it meets every demand and quota, and each node
// holds its pattern.
func (m *Model) Fits(layout Layout) bool {
	var packer Packer
	for node, pattern := range layout {
		if !packer.Holds(m, m.KindOf[node], pattern) {
			return false
		}
	}
	for _, lack := range m.Lacking(layout) {
		if lack.Workers != 0 || slices.ContainsFunc(lack.Demands, func(count int) bool { return count != 0 }) {
			return false
		}
	}
	return m.MeetsQuotas(layout)
}

// MeetsQuotas reports whether the layout earns the credits that each quota needs.
func (m *Model) MeetsQuotas(layout Layout) bool {
	return !slices.ContainsFunc(m.Quotas, func(quota Quota) bool { return m.Surplus(&quota, layout) < 0 })
}

// Surplus is how many more credits the layout earns than the quota needs.
func (m *Model) Surplus(quota *Quota, layout Layout) int {
	surplus := -quota.Need
	for node, pattern := range layout {
		surplus += m.Earned(quota, m.KindOf[node], pattern)
	}
	return surplus
}

// Total is an amount of one topology.
type Total struct {
	Workers int   // 0 where their number is free
	Demands []int // executors, by demand
}

// Lacking returns, by topology, what the model asks for beyond what the layout holds.
func (m *Model) Lacking(layout Layout) []Total {
	lacking := m.holding(layout)
	for i := range lacking {
		t, lack := &m.Topologies[i], &lacking[i]
		lack.Workers = t.Workers - lack.Workers
		for d, demand := range t.Demands {
			lack.Demands[d] = demand.Count - lack.Demands[d]
		}
	}
	return lacking
}

func (m *Model) holding(layout Layout) []Total {
	held := make([]Total, len(m.Topologies))
	for t := range held {
		held[t].Demands = make([]int, len(m.Topologies[t].Demands))
	}
	for _, pattern := range layout {
		for _, piece := range pattern {
			if m.Topologies[piece.Topology].Workers > 0 {
				held[piece.Topology].Workers += piece.Workers
			}
			for _, count := range piece.Counts {
				held[piece.Topology].Demands[m.Topologies[piece.Topology].Classes[count.Class].Demand] += count.N
			}
		}
	}
	return held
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

// WithinDemands reports whether the pattern holds no more of anything than the model asks for.
func (m *Model) WithinDemands(pattern Pattern) bool {
	for _, piece := range pattern {
		t := &m.Topologies[piece.Topology]
		if t.Workers > 0 && piece.Workers > t.Workers {
			return false
		}
		for _, count := range piece.Counts {
			if demand := t.Demands[t.Classes[count.Class].Demand]; t.Count(demand.Group, piece.Counts) > demand.Count {
				return false
			}
		}
	}
	return true
}

// Take subtracts a pattern from what is lacking, and reports whether it did. It does not if that
// leaves less than nothing, or a fixed number of workers that cannot seat the executors.
func (m *Model) Take(lacking []Total, pattern Pattern) bool {
	enough := true
	subtract := func(sign int) {
		for _, piece := range pattern {
			t, lack := &m.Topologies[piece.Topology], &lacking[piece.Topology]
			if t.Workers > 0 {
				lack.Workers -= sign * piece.Workers
				enough = enough && lack.Workers >= 0
			}
			for _, count := range piece.Counts {
				left := &lack.Demands[t.Classes[count.Class].Demand]
				*left -= sign * count.N
				enough = enough && *left >= 0
			}
		}
	}
	subtract(1)
	for _, piece := range pattern {
		if t, lack := &m.Topologies[piece.Topology], lacking[piece.Topology]; t.Workers > 0 {
			executors := 0
			for _, count := range lack.Demands {
				executors += count
			}
			enough = enough && lack.Workers <= executors && t.WorkerRows[0].Workers(float64(executors)) <= lack.Workers
		}
	}
	if !enough {
		subtract(-1)
	}
	return enough
}
