package pattern

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"

	"stormplace/solve/pricing"
)

const (
	// maxPool bounds a list of patterns, which every later step scans.
	maxPool = 20_000
	// fromPool is how many of a list's best patterns join the master at once.
	fromPool = 40
)

// raiseBound prices exactly. It reports whether the node needs another round before it branches.
func (p *Prover) raiseBound(ctx context.Context) bool {
	n := p.current
	// A node that stays open needs its bound only roughly; one that may close needs the cutoff.
	slack := math.Abs(p.cutoff() - p.objective)
	if p.objective < p.cutoff() {
		if slack *= settled; n.bound >= p.objective-slack && !n.listed {
			return false
		}
	}
	prices, thresholds := p.prices(p.duals)
	if n.listed {
		return p.priceFromPool(prices, thresholds)
	}
	allowed := max(slack*0.9, p.looseness*(p.objective-n.bound))
	if n.depth > 0 && p.looseness < 0.3 {
		allowed = slack * 0.9
	}
	query := &pricing.Query{
		Prices: prices, Thresholds: thresholds, Budget: p.budget,
		Tolerance: max(allowed/float64(len(p.model.KindOf))/1.5, worthwhile*p.unit),
	}
	before, boundBefore := p.pricer.Work(), n.bound
	answer := p.pricer.Solve(ctx, query)
	bound := p.bound(p.duals, answer.Ceilings)
	n.bound = max(n.bound, bound)
	work := p.pricer.Work() - before
	if debug && (n.depth == 0 || os.Getenv("SPDEBUG") == "2") {
		fmt.Fprintf(os.Stderr, "  exact lp %.2f bound %.2f best %.2f loose %.3f cols %d complete %v work %.2f (lp %d pw %d)\n", p.objective, bound, p.bestCost, p.looseness, len(answer.Columns), answer.Complete, float64(work)/1e6, p.work/1e6, p.pricer.Work()/1e6)
	}
	if p.add(answer.Columns) > 0 {
		p.extraStarts = answer.Columns
		return true
	}
	if !answer.Complete && work > p.budget {
		p.budget, p.looseness = 2*p.budget, max(0.3, (1+2*p.looseness)/3)
		return true
	}
	if p.looseness /= 2; work < p.budget/8 {
		p.looseness /= 4
	}
	if n.bound < p.cutoff() && allowed > slack && n.bound > boundBefore {
		return true
	}
	if n.bound < p.cutoff() && answer.Complete {
		p.tryListing(ctx, query, answer.Ceilings, bound, work)
	}
	return false
}

// tryListing lists every pattern whose reduced cost fits in the node's gap, if they are few. No
// other can be part of a better layout, so pricing below this node only scans the list.
func (p *Prover) tryListing(ctx context.Context, query *pricing.Query, ceilings []float64, bound float64, pricingWork int) {
	gap := p.bestCost - bound
	if p.grain > 0 {
		gap = p.cutoff() - bound
	}
	if gap >= p.listGap || p.best == nil {
		return
	}
	list := pricing.Query{
		Prices: query.Prices, Ceilings: ceilings, Budget: 30 * pricingWork,
		// A scan should cost less than the pricing that it replaces.
		MaxListed: min(maxPool, pricingWork/scanWork),
	}
	for _, ceiling := range ceilings {
		list.Thresholds = append(list.Thresholds, max(0, ceiling)-gap)
	}
	answer := p.pricer.Solve(ctx, &list)
	if debug && (p.nodes < 20 || os.Getenv("SPDEBUG") == "2") {
		fmt.Fprintln(os.Stderr, "  list gap", gap, len(answer.Columns), answer.Complete, "pw", p.pricer.Work()/1e6)
	}
	if !answer.Complete || len(answer.Columns) > list.MaxListed {
		p.listGap = 0.6 * gap
		return
	}
	p.current.pool, p.current.listed = answer.Columns, true
	p.closedBound = min(p.closedBound, bound+gap) // of the layouts that use a pattern off the list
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
	bound := p.bound(p.duals, ceilings)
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
