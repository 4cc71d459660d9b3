package pattern

import (
	"context"
	"slices"

	"stormplace/formulate"
	"stormplace/solve/pricing"
)

// worthwhile is the least reduced cost, in the LP's unit, for which a column is added.
const worthwhile = 1e-5

// generator is a master with its supply of columns.
type generator struct {
	*master
	pricer *pricing.Pricer
	// extraStarts are climbed from once, beside the columns in use.
	extraStarts []pricing.Column
	largeCounts bool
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

// addByGuessing adds columns that lower the LP by at least gain for each node, found near those in
// use, and reports whether it found any.
func (g *generator) addByGuessing(ctx context.Context, gain float64) bool {
	prices, thresholds := g.prices(g.duals)
	for k := range thresholds {
		thresholds[k] += max(gain, worthwhile*g.unit)
	}
	used, _ := g.used()
	guess := func(starts []pricing.Column, effort pricing.Effort) bool {
		return g.add(g.pricer.Improve(ctx, prices, thresholds, starts, effort)) > 0
	}
	starts := slices.Concat(used, g.extraStarts)
	g.extraStarts = nil
	return guess(starts, pricing.Climb) || guess(g.otherStarts(used), pricing.Climb) ||
		g.largeCounts && guess(used, pricing.Nearby)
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
