package formulate

import (
	"math"
	"slices"

	"stormplace/placement"
)

// copyTopologies returns a model whose topologies can be edited without touching the original.
func (m *Model) copyTopologies() *Model {
	derived := *m
	derived.Topologies = slices.Clone(m.Topologies)
	return &derived
}

// Restrict returns the model of placing again, on the given nodes alone, what the layout puts
// there. Its node i is nodes[i]; kinds, topologies and classes keep their numbers.
func (m *Model) Restrict(layout Layout, nodes []int) (*Model, Layout) {
	part := m.copyTopologies()
	part.Kinds, part.KindOf = make([]Kind, len(m.Kinds)), make([]int, len(nodes))
	for k := range part.Kinds {
		part.Kinds[k].Limit = m.Kinds[k].Limit
	}
	patterns := make(Layout, len(nodes))
	for i, node := range nodes {
		kind := m.KindOf[node]
		patterns[i], part.KindOf[i] = layout[node], kind
		part.Kinds[kind].Nodes = append(part.Kinds[kind].Nodes, i)
	}
	for t, held := range m.holding(patterns) {
		part.Topologies[t].ask(held)
	}
	part.Quotas = slices.Clone(m.Quotas)
	for q := range part.Quotas {
		quota := &part.Quotas[q]
		quota.Need += part.Surplus(quota, patterns) - m.Surplus(&m.Quotas[q], layout)
	}
	return part, patterns
}

// Remainder returns the model of placing what a partial layout lacks on the nodes it leaves empty.
func (m *Model) Remainder(partial Layout) *Model {
	var empty []int
	for node, pattern := range partial {
		if len(pattern) == 0 {
			empty = append(empty, node)
		}
	}
	rest, _ := m.Restrict(partial, empty)
	for t, lack := range m.Lacking(partial) {
		rest.Topologies[t].ask(lack)
	}
	return rest
}

func (t *Topology) ask(wanted Total) {
	t.Demands = slices.Clone(t.Demands)
	for d, count := range wanted.Demands {
		t.Demands[d].Count = count
	}
	t.Workers = wanted.Workers
}

// MissedGPUs counts the executors of a layout that prefer a GPU and hold none.
func (m *Model) MissedGPUs(layout Layout) int {
	missed := 0
	for _, pattern := range layout {
		for _, piece := range pattern {
			for _, count := range piece.Counts {
				if m.Topologies[piece.Topology].Classes[count.Class].MissesGPU {
					missed += count.N
				}
			}
		}
	}
	return missed
}

// PreferringGPUs counts the executors that prefer a GPU.
func (m *Model) PreferringGPUs() int {
	preferring := 0
	for _, t := range m.Topologies {
		for _, class := range t.Classes {
			if class.MissesGPU {
				preferring += t.Demands[class.Demand].Count
			}
		}
	}
	return preferring
}

// CountingMissedGPUs returns the model whose objective is [Model.MissedGPUs] and not traffic.
func (m *Model) CountingMissedGPUs() *Model {
	counting := m.copyTopologies()
	for i := range counting.Topologies {
		t := &counting.Topologies[i]
		t.setLinks(nil)
		t.Classes = slices.Clone(t.Classes)
		for c := range t.Classes {
			if t.Classes[c].MissesGPU {
				t.Classes[c].Cost = 1
			}
		}
	}
	return counting
}

// WithMissedGPUs returns the model with a quota that lets at most this many executors miss a GPU.
func (m *Model) WithMissedGPUs(most int) *Model {
	var credits []Credit
	for i, t := range m.Topologies {
		for _, class := range t.Classes {
			if class.MissesGPU {
				holders := t.Groups[t.Demands[class.Demand].Group].Classes[0]
				credits = append(credits, Credit{i, holders, placement.NoCap})
			}
		}
	}
	limited := *m
	limited.Quotas = append(slices.Clone(m.Quotas), Quota{
		Name: "gpu", Need: m.PreferringGPUs() - most, Credits: slices.Repeat([][]Credit{credits}, len(m.Kinds)),
	})
	return &limited
}

// LeastMissedGPUs is how many executors must miss a GPU because all devices together are too few.
func (m *Model) LeastMissedGPUs() int {
	required, offered := m.balance(GPUSupply, make([]int, len(m.Topologies)))
	return max(0, m.PreferringGPUs()-int(offered-required))
}

// AtHome returns the partial layout of the executors that have a home where they may stay, or nil
// if the model has no Home. It need not fit.
func (m *Model) AtHome() Layout {
	if m.Home == nil {
		return nil
	}
	var packer Packer
	layout, lacking := make(Layout, len(m.KindOf)), m.Lacking(nil)
	for node, credits := range m.homeCredits() {
		kind := m.KindOf[node]
		power := int(m.Kinds[kind].Limit[GPUSupply])
		for _, credit := range credits {
			t := &m.Topologies[credit.Topology]
			classes, first := t.Groups[credit.Group].Classes, credit.Most
			if !t.Classes[classes[0]].Allowed(kind) || m.MostWorkers(credit.Topology, kind) == 0 {
				continue
			}
			if len(classes) == 2 {
				first = max(0, min(first, power))
			}
			power -= first * int(t.Classes[classes[0]].Use[GPUSupply])
			counts := []Count{{classes[0], first}, {classes[len(classes)-1], credit.Most - first}}
			counts = slices.DeleteFunc(counts, func(count Count) bool { return count.N == 0 })
			layout[node] = layout[node].With(Piece{Topology: credit.Topology, Counts: counts})
		}
		for i, piece := range layout[node] {
			t := &m.Topologies[piece.Topology]
			workers := min(packer.Enough(t, piece.Counts), Executors(piece.Counts))
			if t.Workers > 0 {
				workers = min(workers, lacking[piece.Topology].Workers)
				lacking[piece.Topology].Workers -= workers
			}
			layout[node][i].Workers = workers
		}
	}
	m.addSpareWorkers(layout)
	return layout
}

// addSpareWorkers hands out, where there is room, the fixed workers that the executors a partial
// layout lacks would not fill. Pieces whose workers are fuller than the mean come first.
func (m *Model) addSpareWorkers(partial Layout) {
	spare := make([]int, len(m.Topologies))
	for i, lack := range m.Lacking(partial) {
		missing, all := 0, m.Topologies[i].Executors()
		for _, count := range lack.Demands {
			missing += count
		}
		spare[i] = lack.Workers - (missing*m.Topologies[i].Workers+all-1)/all
	}
	for _, fuller := range []bool{true, false} {
		for node, pattern := range partial {
			for i := range pattern {
				piece := &pattern[i]
				t, most := &m.Topologies[piece.Topology], Executors(piece.Counts)
				if fuller && spare[piece.Topology] > 0 {
					most = int(math.Round(float64(most*t.Workers) / float64(t.Executors())))
				}
				for ; spare[piece.Topology] > 0 && piece.Workers < most; spare[piece.Topology]-- {
					if piece.Workers++; !m.HasRoom(m.KindOf[node], pattern) {
						piece.Workers--
						break
					}
				}
			}
		}
	}
}
