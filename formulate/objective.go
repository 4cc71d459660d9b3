package formulate

import (
	"cmp"
	"math"
	"slices"
)

// MostCost bounds the cost of every layout from above.
func (m *Model) MostCost() float64 {
	most := 0.0
	for i := range m.Topologies {
		t := &m.Topologies[i]
		for _, class := range t.Classes {
			count := float64(t.Demands[class.Demand].Count)
			most += class.Cost * count
			for _, group := range class.Groups {
				for _, l := range t.Groups[group].Sends {
					most += t.Links[l].Leaving(1, 0) * count
				}
			}
		}
	}
	return most
}

// Flows returns the traffic that one executor of a demand sends, and gets.
func (t *Topology) Flows(demand int) (sent, got float64) {
	for _, g := range t.Classes[t.Groups[t.Demands[demand].Group].Classes[0]].Groups {
		group := &t.Groups[g]
		for _, l := range group.Sends {
			sent += t.Links[l].Volume / float64(group.Size)
		}
		for _, l := range group.Gets {
			got += t.Links[l].Volume / float64(group.Size)
		}
	}
	return sent, got
}

// Grain returns a whole number that divides the cost of every layout, or 0 if it knows of none.
func (m *Model) Grain() float64 {
	grain := 0.0
	divides := func(step float64) bool {
		if step != math.Trunc(step) || step > 1<<40 {
			return false
		}
		for step != 0 {
			grain, step = step, math.Mod(grain, step)
		}
		return true
	}
	for i := range m.Topologies {
		t := &m.Topologies[i]
		if t.Executors() > 0 && (slices.ContainsFunc(t.Links, func(l Link) bool { return !divides(l.PairRate()) }) ||
			slices.ContainsFunc(t.Classes, func(c Class) bool { return !divides(c.Cost) })) {
			return 0
		}
	}
	return grain
}

// RoundUp raises a bound to the next multiple of a grain, if there is one.
func RoundUp(bound, grain float64) float64 {
	if grain == 0 {
		return bound
	}
	return max(bound, math.Ceil(bound/grain*(1-1e-12)-1e-9)*grain)
}

// LeastCost is a quick lower bound on the cost of every layout of a whole compiled model. Each
// executor has room for only so many of its partners on its node, and its traffic with the others
// must cross.
func (m *Model) LeastCost() float64 {
	least := 0.0
	for i := range m.Topologies {
		least += m.Topologies[i].leastCost(m.room)
	}
	return least * (1 - sumSlack)
}

func (t *Topology) leastCost(room []float64) float64 {
	if t.Executors() == 0 {
		return 0
	}
	crossing := make([]float64, len(t.Groups)) // by group: what one of its executors cannot keep
	lightest := make([]float64, len(t.Groups))
	for s, limit := range room {
		for g := range t.Groups {
			lightest[g] = t.lightest(g, s)
		}
		for g := range t.Groups {
			crossing[g] = max(crossing[g], t.crowdedOut(g, lightest, limit-t.WorkerUse[s]))
		}
	}
	least := 0.0
	for g, group := range t.Groups {
		least += crossing[g] * float64(group.Size) / 2 // each pair counts at both ends
	}
	return least
}

// crowdedOut is the traffic between an executor of a group and the partners that a fractional
// knapsack leaves out. Partners of several classes may overlap, so each has the room to itself.
func (t *Topology) crowdedOut(group int, use []float64, room float64) float64 {
	type partner struct{ rate, use, count float64 }
	var partners []partner
	crossing := 0.0
	for _, l := range slices.Concat(t.Groups[group].Sends, t.Groups[group].Gets) {
		link := &t.Links[l]
		other := link.From + link.To - group
		switch size := float64(t.Groups[other].Size); {
		case link.NearestFirst || use[other] == 0:
		case other == group || max(other, group) >= len(t.Classes):
			crossing += link.PairRate() * max(0, size-room/use[other])
		default:
			partners = append(partners, partner{link.PairRate(), use[other], size})
		}
	}
	slices.SortFunc(partners, func(a, b partner) int { return cmp.Compare(b.rate*a.use, a.rate*b.use) })
	room -= use[group]
	for _, p := range partners {
		kept := max(0, min(p.count, room/p.use))
		room -= kept * p.use
		crossing += p.rate * max(0, p.count*(1-sumSlack)-kept)
	}
	return crossing
}

// CostShares divides a layout's cost among the executors, by topology and demand: the two ends of
// a link bear equal shares of what crosses on it.
func (m *Model) CostShares(layout Layout) [][]float64 {
	shares := make([][]float64, len(m.Topologies))
	for t := range shares {
		shares[t] = make([]float64, len(m.Topologies[t].Demands))
	}
	for _, piece := range slices.Concat(layout...) {
		t := &m.Topologies[piece.Topology]
		for _, count := range piece.Counts {
			class := &t.Classes[count.Class]
			cost := class.Cost
			for _, g := range class.Groups {
				own := t.Count(g, piece.Counts)
				for _, l := range t.Groups[g].Sends {
					cost += t.Links[l].Leaving(own, t.Count(t.Links[l].To, piece.Counts)) / 2 / float64(own)
				}
				for _, l := range t.Groups[g].Gets {
					link := &t.Links[l]
					cost += (link.Volume/link.Getters - link.Kept(t.Count(link.From, piece.Counts), own)/float64(own)) / 2
				}
			}
			shares[piece.Topology][class.Demand] += cost * float64(count.N) / float64(t.Demands[class.Demand].Count)
		}
	}
	return shares
}
