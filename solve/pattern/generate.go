package pattern

import (
	"context"
	"slices"

	"stormplace/formulate"
	"stormplace/solve/pricing"
)

const (
	// worthwhile is the least reduced cost, in the LP's unit, for which a column is added.
	worthwhile = 1e-5
	// plainRounds is how many rounds use the LP's own duals, which suffice on small masters.
	plainRounds = 4
)

// generator is a master with its supply of columns.
//
// A master's duals swing wildly while it lacks columns, so pricing looks first between them and a
// centre, the duals with the best bound so far (Wentges, doi 10.1111/j.1475-3995.1997.tb00071.x).
// The centre is judged by the patterns known, so it steers the search and proves nothing.
type generator struct {
	*master
	pricer *pricing.Pricer
	// extraStarts are climbed from once, beside the columns in use.
	extraStarts []pricing.Column
	largeCounts bool
	rounds      int // since the rows last changed
	turn        int // rotates the idle columns that climbs start from
}

func newGenerator(m *master, threads int) *generator {
	g := &generator{master: m, pricer: pricing.New(m.model, threads)}
	g.largeCounts = g.pricer.HasLargeCounts()
	for k, kind := range m.model.Kinds {
		for t := range m.model.Topologies {
			if len(kind.Nodes) > 0 && m.model.Topologies[t].Executors() > 0 {
				g.extraStarts = append(g.extraStarts, pricing.Column{Kind: k, Pattern: formulate.Pattern{{Topology: t, Workers: 1}}})
			}
		}
	}
	return g
}

func (g *generator) totalWork() int { return g.work + g.pricer.Work() }

// centreOn guesses the duals from a layout: each executor pays for its share of what crosses.
func (m *master) centreOn(layout formulate.Layout) {
	for t, shares := range m.model.CostShares(layout) {
		for d, share := range shares {
			if r := m.demandRow[t][d]; r >= 0 {
				m.rows[r].centre = share
			}
		}
	}
}

// between returns the duals at a share of the way from the LP's to the centre.
func (m *master) between(pull float64) []float64 {
	duals := slices.Clone(m.duals)
	for r := range duals {
		duals[r] += pull * (m.rows[r].signed(m.rows[r].centre) - duals[r])
	}
	return duals
}

// ceilingsOf raises the ceilings to the values of the columns under the duals.
func (m *master) ceilingsOf(columns []pricing.Column, duals, ceilings []float64) []float64 {
	prices, _ := m.prices(duals)
	for _, c := range columns {
		ceilings[c.Kind] = max(ceilings[c.Kind], prices.Value(m.model, c.Kind, c.Pattern))
	}
	m.work += scanWork * len(columns)
	return ceilings
}

// weigh moves the centre to the duals if, by the patterns found there, they give a better bound.
func (m *master) weigh(duals []float64, found []pricing.Column) {
	centre := m.between(1)
	if m.centreCeilings == nil {
		m.centreCeilings = m.ceilingsOf(m.patterns(), centre, make([]float64, len(m.kindRow)))
	}
	m.centreCeilings = m.ceilingsOf(found, centre, m.centreCeilings)
	ceilings := m.ceilingsOf(found, duals, make([]float64, len(m.kindRow)))
	if m.bound(duals, ceilings) <= m.bound(centre, m.centreCeilings) {
		return
	}
	if ceilings = m.ceilingsOf(m.patterns(), duals, ceilings); m.bound(duals, ceilings) > m.bound(centre, m.centreCeilings) {
		for r, dual := range duals {
			m.rows[r].centre = dual
		}
		m.centreCeilings = ceilings
	}
}

func (m *master) patterns() []pricing.Column {
	var patterns []pricing.Column
	for _, c := range m.columns {
		if !c.slack() {
			patterns = append(patterns, c.Column)
		}
	}
	return patterns
}

// addGainful adds the columns that lower the LP by more than gain for each node that takes one,
// and reports whether there were any.
func (m *master) addGainful(found []pricing.Column, gain float64) bool {
	prices, thresholds := m.prices(m.duals)
	m.work += scanWork * len(found)
	return m.add(slices.DeleteFunc(slices.Clone(found), func(c pricing.Column) bool {
		return prices.Value(m.model, c.Kind, c.Pattern) <= thresholds[c.Kind]+max(gain, worthwhile*m.unit)
	})) > 0
}

// pulls lists how near to the centre to price, in the order to try.
func (g *generator) pulls() []float64 {
	if g.rounds <= plainRounds {
		return []float64{0}
	}
	return pullList
}

var pullList = []float64{envFloat("PULL", 0.85), 0.5, 0}

// addByGuessing adds columns that lower the LP by at least gain for each node, found near those in
// use, and reports whether it found any.
func (g *generator) addByGuessing(ctx context.Context, gain float64) bool {
	g.rounds++
	used, _ := g.used()
	guess := func(pull float64, starts []pricing.Column, effort pricing.Effort) bool {
		duals := g.between(pull)
		prices, _ := g.prices(duals)
		found := g.pricer.Improve(ctx, prices, starts, effort)
		if pull > 0 {
			g.weigh(duals, found)
		}
		return g.addGainful(found, gain)
	}
	starts := slices.Concat(used, g.extraStarts)
	g.extraStarts = nil
	for _, pull := range g.pulls() {
		if guess(pull, starts, pricing.Climb) {
			return true
		}
	}
	return guess(0, g.otherStarts(used), pricing.Climb) || g.largeCounts && guess(0, used, pricing.Nearby)
}

// otherStarts lists the columns in use on another kind of node, and some that are not in use.
func (g *generator) otherStarts(used []pricing.Column) []pricing.Column {
	var starts []pricing.Column
	for _, c := range used {
		g.turn++
		if kind := g.turn % len(g.kindRow); kind != c.Kind && g.kindRow[kind] >= 0 {
			starts = append(starts, pricing.Column{Kind: kind, Pattern: c.Pattern})
		}
		if other := g.columns[g.turn*7919%len(g.columns)]; !other.slack() {
			starts = append(starts, other.Column)
		}
	}
	return starts
}

// recentre notes that the rows are about to change, after the duals have settled.
func (g *generator) recentre() {
	for r, dual := range g.duals {
		g.rows[r].centre = dual
	}
	g.rounds, g.centreCeilings = 0, nil
}
