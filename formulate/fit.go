package formulate

import "slices"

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

// Surplus is how many more credits the layout earns than the quota needs.
func (m *Model) Surplus(quota *Quota, layout Layout) int {
	surplus := -quota.Need
	for node, pattern := range layout {
		surplus += m.Earned(quota, m.KindOf[node], pattern)
	}
	return surplus
}

// MeetsQuotas reports whether the layout earns the credits that each quota needs.
func (m *Model) MeetsQuotas(layout Layout) bool {
	return !slices.ContainsFunc(m.Quotas, func(quota Quota) bool { return m.Surplus(&quota, layout) < 0 })
}
