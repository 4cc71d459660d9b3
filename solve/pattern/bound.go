package pattern

import (
	"cmp"
	"context"
	"slices"

	"stormplace/solve/pricing"
)

const (
	// maxPool bounds a list of patterns, which every later step scans.
	maxPool = 20_000
	// fromPool is how many of a list's best patterns join the master at once.
	fromPool = 40
)

// pricedDuals are duals with the ceilings that pricing found for them, and the bound that follows.
type pricedDuals struct {
	prices   *pricing.Prices
	ceilings []float64
	bound    float64
}

// slack is how far below the LP a node's bound may stay. A node that stays open needs its bound
// only roughly; one that may close needs the cutoff.
func (p *Prover) slack() float64 {
	if gap := p.cutoff() - p.objective; gap > 0 {
		return settled * gap
	}
	return p.objective - p.cutoff()
}

// raiseBound prices exactly. It reports whether the node needs another round before it branches.
func (p *Prover) raiseBound(ctx context.Context) bool {
	n := p.current
	if n.listed {
		return p.priceFromPool(p.prices())
	}
	if n.bound >= p.objective-p.slack() {
		return false
	}
	added, again := p.priceExactly(ctx)
	return added || again
}

// priceExactly prices all patterns, and raises the node's bound. It reports
// whether it added columns, and whether pricing again, harder or more finely, may raise it more.
//
// Proving that no pattern beats a value takes far less work the higher that value is, so pricing
// first allows much and then, while that comes cheap, less and less.
func (p *Prover) priceExactly(ctx context.Context) (added, again bool) {
	n := p.current
	prices, thresholds := p.prices()
	p.budget = max(p.budget, 2*p.pricingWork, p.totalWork()/16)
	allowed := max(0.9*p.slack(), p.looseness*(p.objective-n.bound))
	query := &pricing.Query{
		Prices: prices, Thresholds: thresholds, Budget: p.budget, Hasty: n.depth > 0,
		Tolerance: max(allowed/float64(len(p.model.KindOf))/1.5, worthwhile*p.unit),
	}
	before, boundBefore := p.pricer.Work(), n.bound
	answer := p.pricer.Solve(ctx, query)
	bound := p.bound(answer.Ceilings)
	if n.priced == nil || bound > n.priced.bound {
		n.priced = &pricedDuals{prices, answer.Ceilings, bound}
	}
	n.bound = max(n.bound, bound, p.bound(thresholds)-answer.Excess)
	p.pricingWork, p.hardestWork = p.pricer.Work()-before, answer.HardestWork
	if n.depth == 0 || debugLevel > 1 {
		p.log(1, "  exact bound %.2f %.2f loose %.3f cols %d complete %v work %.2f", bound, p.bound(thresholds)-answer.Excess, p.looseness, len(answer.Columns), answer.Complete, float64(p.pricingWork)/1e6)
	}
	added, p.extraStarts = p.add(answer.Columns) > 0, answer.Columns
	p.lastPriced = p.totalWork()
	switch {
	case added:
		return true, true
	case answer.OutOfBudget:
		p.budget, p.looseness = 2*p.budget, max(0.2, (1+3*p.looseness)/4)
		return false, true
	case answer.HardestWork < p.budget/4:
		p.looseness /= 16
	default:
		p.looseness /= 2
	}
	return false, allowed > p.slack() && n.bound > boundBefore
}

// tryListing lists every pattern whose reduced cost fits in the node's gap, if they are few. No
// other can be part of a better layout, so pricing below this node only scans the list.
func (p *Prover) tryListing(ctx context.Context) bool {
	n := p.current
	if n.listed || n.priced == nil || p.best == nil || p.listWork > p.pricer.Work()/3 {
		return false
	}
	gap := p.cutoff() - n.priced.bound
	// Where the gap spans much of a node's cost, the patterns are beyond counting.
	if gap >= min(p.listGap, typicalCost*p.unit/3) {
		return false
	}
	list := pricing.Query{
		Prices: n.priced.prices, Ceilings: n.priced.ceilings, Budget: 5 * p.hardestWork,
		// A scan should cost less than the pricing that it replaces.
		MaxListed: min(maxPool, p.pricingWork/scanWork),
	}
	for _, ceiling := range list.Ceilings {
		list.Thresholds = append(list.Thresholds, max(0, ceiling)-gap)
	}
	before := p.pricer.Work()
	answer := p.pricer.Solve(ctx, &list)
	p.log(1, "  list gap %.2f: %d %v", gap, len(answer.Columns), answer.Complete)
	if !answer.Complete || len(answer.Columns) > list.MaxListed {
		p.listGap, p.listWork = 0.6*gap, p.listWork+p.pricer.Work()-before
		return false
	}
	n.pool, n.listed = answer.Columns, true
	p.closedBound = min(p.closedBound, p.cutoff()) // of the layouts that use a pattern off the list
	return true
}

// scanWork is the work to price one listed pattern.
const scanWork = 200

// priceFromPool is exact pricing for a node with a list. It reports whether it added columns.
func (p *Prover) priceFromPool(prices *pricing.Prices, thresholds []float64) bool {
	n := p.current
	values, ceilings := make([]float64, len(n.pool)), make([]float64, len(thresholds))
	var improving []int
	for i, c := range n.pool {
		values[i] = prices.Value(p.model, c.Kind, c.Pattern)
		if ceilings[c.Kind] = max(ceilings[c.Kind], values[i]); values[i] > thresholds[c.Kind]+worthwhile*p.unit {
			improving = append(improving, i)
		}
	}
	p.work += scanWork * len(n.pool)
	bound := p.bound(ceilings)
	n.bound = max(n.bound, bound)

	gain := func(i int) float64 { return values[i] - thresholds[n.pool[i].Kind] }
	slices.SortStableFunc(improving, func(a, b int) int { return cmp.Compare(gain(b), gain(a)) })
	var best, kept []pricing.Column
	for _, i := range improving[:min(len(improving), fromPool)] {
		best = append(best, n.pool[i])
	}
	if p.add(best) > 0 {
		return true
	}
	for i, c := range n.pool {
		if least := bound + ceilings[c.Kind] - values[i]; least < p.cutoff() {
			kept = append(kept, c)
		} else {
			p.closedBound = min(p.closedBound, least)
		}
	}
	n.pool = kept
	return false
}
