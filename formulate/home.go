package formulate

import (
	"math"
	"slices"
)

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

// stayQuota asks that every executor stays at home.
func (m *Model) stayQuota() Quota {
	quota := Quota{Name: "stay", Credits: make([][]Credit, len(m.Kinds))}
	for node, credits := range m.homeCredits() {
		quota.Credits[m.KindOf[node]] = credits
		for _, credit := range credits {
			quota.Need += credit.Most
		}
	}
	return quota
}

// homeCredits counts, for each node, the executors of each demand that are at home there.
func (m *Model) homeCredits() [][]Credit {
	credits := make([][]Credit, len(m.Problem.Nodes))
	for t, home := range m.Home {
		for _, demand := range m.Topologies[t].Demands {
			for _, executor := range demand.Executors {
				node := home[executor]
				if node < 0 {
					continue
				}
				here := credits[node]
				if last := len(here) - 1; last >= 0 && here[last].Topology == t && here[last].Group == demand.Group {
					here[last].Most++
				} else {
					credits[node] = append(here, Credit{t, demand.Group, 1})
				}
			}
		}
	}
	return credits
}
