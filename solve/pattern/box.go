package pattern

import (
	"math"

	"stormplace/formulate"
)

// A master that lacks columns has wild duals, which lead pricing astray. The costs of a row's
// slack columns confine its dual to a box, which starts around a guess and follows the duals
// whenever pricing has nothing more to add (Marsten, Hogan and Blankenship's Boxstep method).
// Each box's duals give a bound, and when no slack is used the box does not matter.

const (
	// firstWidth is the half-width of a box that nothing is known about, in the LP's unit.
	firstWidth = 2 * typicalCost
	maxWidth   = 1e9 * typicalCost
	// widening is how much a box grows each time that its dual lies on its edge.
	widening = 2.5
)

// guessBox centres each demand's dual on what its executors cost in a layout. The more rows, the
// slower the LP and the wilder its duals, so the narrower the box.
func (m *master) guessBox(layout formulate.Layout) {
	narrowness := envFloat("BOX", 1) * math.Min(4, 30/float64(m.fixedRows))
	for t, shares := range m.model.CostShares(layout) {
		topology, cost := &m.model.Topologies[t], 0.0
		for d, share := range shares {
			cost += share * float64(topology.Demands[d].Count)
		}
		mean := (max(0, cost)/m.unit + 0.05*typicalCost) / float64(max(1, topology.Executors()))
		for d, share := range shares {
			if r := m.demandRow[t][d]; r >= 0 && layout != nil {
				m.rows[r].centre, m.rows[r].width = share/m.unit, narrowness*(mean+topology.Exposure(d)/m.unit/4)
			}
		}
		if r := m.workerRow[t]; r >= 0 && layout != nil {
			m.rows[r].width = narrowness * mean * float64(topology.Executors()) / float64(topology.Workers)
		}
	}
	m.priceSlacks()
}

func (m *master) priceSlacks() {
	for j, c := range m.columns {
		if !c.slack() {
			continue
		}
		if cost := m.rows[c.row].width + c.sign*m.rows[c.row].centre; cost != c.cost {
			c.cost, m.edits = cost, m.edits+1
			m.relaxation.SetCost(j, cost)
		}
	}
}

// breaksRows reports whether the last solution takes a slack.
func (m *master) breaksRows() bool {
	for j, value := range m.values {
		if value > fractional && m.columns[j].slack() {
			return true
		}
	}
	return false
}

// moveBox centres the box on the duals, and widens it where the last solution takes a slack. It
// reports whether there was any such place left to widen.
func (m *master) moveBox(factor float64) bool {
	widened := false
	for j, value := range m.values {
		if c := m.columns[j]; value > fractional && c.slack() && m.rows[c.row].width < maxWidth {
			m.rows[c.row].width, widened = m.rows[c.row].width*factor, true
		}
	}
	if widened {
		for r, dual := range m.duals {
			m.rows[r].centre = dual / m.unit
		}
		m.priceSlacks()
	}
	return widened
}
