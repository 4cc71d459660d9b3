package search

import (
	"context"
	"math"
	"slices"
)

const (
	pollEvery = 256 // steps between changes of temperature and looks at the context
	samples   = 64  // uphill moves whose median sets the scale of temperatures
	// coldest is the last temperature, as a share of the median uphill move.
	coldest = 0.004
	// repairHeat is the first temperature of a repair, in faults.
	repairHeat = 1.5
)

// tolerated draws how much worse a move may make things at a temperature.
func (m *move) tolerated(temperature float64) float64 {
	return -temperature * math.Log((float64(m.random.Uint64()>>11)+1)/(1<<53))
}

// anneal lowers the objective of a board without faults, and keeps it free of them. The first
// temperature is heat times the median uphill move.
func (m *move) anneal(ctx context.Context, steps int, heat float64) {
	scale := m.medianUphill()
	temperature := heat * scale
	cooling := math.Pow(min(1, coldest/heat), pollEvery/float64(steps))
	for step := 1; step <= steps; step++ {
		if step%pollEvery == 0 {
			if temperature *= cooling; ctx.Err() != nil {
				return
			}
		}
		roomy := m.propose(m.below(len(m.nodes)))
		// Past 20 temperatures no draw accepts, so the logarithm is spared.
		if roomy && (m.cost <= 0 || m.cost < 20*temperature && m.cost < m.tolerated(temperature)) && m.faultsNow() == 0 {
			m.keep()
		} else {
			m.undo()
		}
	}
}

func (m *move) medianUphill() float64 {
	uphill := make([]float64, 0, samples)
	for range 4 * samples {
		if m.propose(m.below(len(m.nodes))) && m.cost > 0 && len(uphill) < samples {
			uphill = append(uphill, m.cost)
		}
		m.undo()
	}
	if len(uphill) == 0 {
		return 0
	}
	slices.Sort(uphill)
	return uphill[len(uphill)/2]
}

// repair anneals on faults until none is left, and returns their number before and after, and the
// steps that it took. Among moves that leave the faults as they are, it shuns costly ones.
func (m *move) repair(ctx context.Context, steps int) (before, after, taken int) {
	faults := make([]int, len(m.nodes))
	for n := range m.nodes {
		for t := range m.topologies {
			m.settle(n, t)
		}
		faults[n] = m.nodeFaults(n)
		before += faults[n]
	}
	before += m.quotaFaults()
	for after = before; after > 0 && taken < steps; taken++ {
		if taken%pollEvery == 0 && ctx.Err() != nil {
			break
		}
		from := m.below(len(m.nodes))
		for draws := 0; faults[from] == 0 && draws < maxDraws; draws++ {
			from = m.below(len(m.nodes))
		}
		affected := faults[from] + m.quotaFaults()
		if m.propose(from); len(m.touched) == 0 {
			continue
		}
		if to := m.ends[1]; to != from {
			affected += faults[to]
		}
		rise := m.faultsNow() - affected
		if rise > 0 && float64(rise) > m.tolerated(repairHeat*(1-float64(taken)/float64(steps))) ||
			rise == 0 && m.cost > 0 && m.below(4) > 0 {
			m.undo()
			continue
		}
		m.keep()
		after += rise
		for _, n := range m.ends {
			faults[n] = m.nodeFaults(n)
		}
	}
	return before, after, taken
}
