// Package pattern solves a model by branch and price.
//
// A column is one node's whole content, whose cost is exact for every grouping, so the LP over
// columns is close to the integer optimum. Rounding cuts and branches on "how many nodes hold at
// least so many of these" close the rest. Every bound is Lagrange's, from the duals and pricing
// alone, so no claim rests on the LP solver.
package pattern

import (
	"container/heap"
	"context"
	"math"
	"math/rand/v2"

	"stormplace/formulate"
	"stormplace/solve/lp"
)

const (
	// Precision is the share of the objective within which a bound proves a layout best. It is
	// half of what a plan claims, which leaves room for rounding.
	Precision = 5e-7
	// firstBudget is the work for one topology and kind in the first exact pricing.
	firstBudget = 4_000_000
	// settled is the share of a node's gap that pricing may leave open before the node branches.
	settled = 0.05
	// diveShare is the most work that dives may take, as a share of all.
	diveShare = 0.4
)

// Prover works towards the best layout of a model, a step at a time.
type Prover struct {
	*generator
	solver  lp.Solver
	threads int
	random  *rand.Rand
	grain   float64 // every layout's cost is a multiple of it, or it is 0

	best     formulate.Layout
	bestCost float64 // without a layout, more than any can cost

	open        openNodes
	current     *node
	closedBound float64 // the least bound of a node that was closed
	lastEntered int
	history     history
	nodes       int
	debug       bool

	dive      *dive
	dives     int
	vainDives int // in a row
	diveWork  int

	budget                  int     // for exact pricing
	looseness               float64 // the share of what pricing could still add to the bound that it may forgo
	lastPriced, pricingWork int     // the total work after the last exact pricing, and what that took
	hardestWork             int
	listWork                int     // spent on lists that failed
	listGap                 float64 // only a node with a smaller gap is worth listing
}

// maxRows and maxSpaces bound the master's LP and the subproblems that price it.
const maxRows, maxSpaces = 2500, 20_000

// Suits reports whether a model is small enough for its master to be solved at all.
func Suits(model *formulate.Model) bool {
	rows, topologies, kinds := 0, 0, 0
	for _, t := range model.Topologies {
		before := rows
		for _, demand := range t.Demands {
			rows += min(1, demand.Count)
		}
		topologies += min(1, rows-before)
	}
	for _, kind := range model.Kinds {
		kinds += min(1, len(kind.Nodes))
	}
	return rows+kinds <= maxRows && topologies*kinds <= maxSpaces
}

// New starts a proof from a layout that fits, or nil, and from a bound that is known already.
func New(model *formulate.Model, start formulate.Layout, bound float64, solver lp.Solver, threads int, seed uint64) *Prover {
	p := &Prover{
		solver: solver, threads: threads, random: rand.New(rand.NewPCG(seed, 1)), grain: model.Grain(),
		bestCost: 2*model.MostCost() + 1, closedBound: math.Inf(1), budget: firstBudget, looseness: 0.1, listGap: math.Inf(1),
	}
	p.generator = newGenerator(newMaster(model, solver, start), threads)
	p.current = &node{bound: bound}
	p.debug = threads > 1 && proversMade.Add(1) == 1
	p.Offer(start)
	return p
}

// Close frees the LP solver's memory.
func (p *Prover) Close() {
	p.relaxation.Close()
	if p.dive != nil {
		p.dive.relaxation.Close()
	}
}

// Offer takes a layout that fits, if it is the best so far.
func (p *Prover) Offer(layout formulate.Layout) {
	if layout == nil {
		return
	}
	if cost := p.model.Cost(layout); cost < p.bestCost {
		p.best, p.bestCost = layout, cost
		p.addLayout(layout)
	}
}

// Best returns the best layout so far, or nil.
func (p *Prover) Best() formulate.Layout { return p.best }

// Bound is a cost that no layout goes below; +Inf if there is none.
func (p *Prover) Bound() float64 {
	bound := formulate.RoundUp(p.leastOpenBound(), p.grain)
	if p.best == nil && bound > p.model.MostCost()*(1+Precision) {
		return math.Inf(1)
	}
	return min(bound, p.bestCost)
}

// Reach is the most that the bound can come to.
func (p *Prover) Reach() float64 { return p.bestCost }

// Done reports whether further steps can change nothing.
func (p *Prover) Done() bool { return p.current == nil && len(p.open) == 0 }

// Work is the effort so far, in units of about a nanosecond, counted so that it repeats.
func (p *Prover) Work() int {
	work := p.totalWork() + p.diveWork
	if p.dive != nil {
		work += p.dive.totalWork()
	}
	return work
}

// cutoff is the bound at which a node can hold nothing better than the best layout.
func (p *Prover) cutoff() float64 {
	return min(p.bestCost*(1-Precision), p.bestCost-p.grain+p.bestCost*Precision)
}

// Step solves one LP, and prices, cuts or branches.
func (p *Prover) Step(ctx context.Context) {
	switch {
	case p.current == nil:
		if next := heap.Pop(&p.open).(*node); next.bound >= p.cutoff() {
			p.closedBound = min(p.closedBound, next.bound)
		} else {
			p.nodes++
			p.enter(next)
		}
	case p.current.bound >= p.cutoff():
		p.closeNode()
	case p.dive != nil:
		p.stepDive(ctx)
	default:
		p.dropCostlyColumns()
		if p.solve(ctx) {
			p.advance(ctx)
		} else if ctx.Err() == nil {
			p.closeNode()
		}
	}
}

// closeNode ends the work on a node. One that is given up keeps the bound below the best layout.
func (p *Prover) closeNode() {
	if p.current.bound < p.cutoff() {
		p.log(1, "GAVE UP %f", p.current.bound)
	}
	p.closedBound, p.current = min(p.closedBound, p.current.bound), nil
}

func (p *Prover) stepDive(ctx context.Context) {
	if d := p.dive; !d.step(ctx, p.bestCost) {
		layout := d.finish(ctx)
		p.log(1, "dive %f -> %f", p.model.Cost(d.layout), p.model.Cost(layout))
		before := p.bestCost
		if p.Offer(layout); p.bestCost < before {
			p.vainDives = 0
		} else {
			p.vainDives++
		}
		p.diveWork, p.dive = p.diveWork+d.totalWork(), nil
	}
}

// advance takes the next action that the LP's solution calls for.
func (p *Prover) advance(ctx context.Context) {
	n, open := p.current, p.objective < p.cutoff()
	p.log(3, "round")
	if open && p.offerIfWhole() {
		return
	}
	// Columns that gain little do not change what is done next, until the node is nearly closed.
	if !n.listed && p.addByGuessing(ctx, settled/4*math.Abs(p.cutoff()-p.objective)/p.nodesNeeded) {
		return
	}
	if open && p.breaksRows() {
		// The box's duals give a bound on the way, if the last one was long ago.
		if !n.listed && p.totalWork()-p.lastPriced > 3*p.pricingWork+firstBudget {
			p.priceExactly(ctx)
		}
		p.log(2, "box")
		if p.moveBox(widening) {
			return
		}
	}
	if open && !p.breaksRows() && p.dueForDive() {
		p.dive = p.newDive()
		p.dives++
		return
	}
	if open && p.lastPriced > 0 && p.cut() {
		return
	}
	if p.raiseBound(ctx) || ctx.Err() != nil || n.bound >= p.cutoff() {
		return
	}
	if p.moveBox(widening) || open && p.cut() {
		return
	}
	splits := p.splits()
	if len(splits) == 0 || !open {
		p.closeNode()
		return
	}
	if p.tryListing(ctx) {
		return
	}
	starts, _ := p.used()
	if p.nodes < 10 || p.nodes%100 == 0 {
		p.log(1, "branch depth %d open %d bound %.2f pool %d", n.depth, len(p.open), n.bound, len(n.pool))
	}
	p.branch(p.chooseSplit(ctx, splits), starts)
}

// dueForDive keeps dives to a share of the work, which shrinks while they find nothing better.
func (p *Prover) dueForDive() bool {
	return float64(p.diveWork) <= diveShare/float64(1+p.vainDives)*float64(p.Work())
}

// cut adds cuts while they raise the LP by a fair share of the node's gap.
func (p *Prover) cut() bool {
	n := p.current
	if n.cutRounds > 0 && p.objective-n.lastCut < 0.05*(p.cutoff()-n.lastCut) || n.depth > 0 && n.cutRounds > 1 {
		return false
	}
	n.cutRounds, n.lastCut = n.cutRounds+1, p.objective
	if !p.addCuts() {
		return false
	}
	p.log(2, "cuts")
	return true
}

// offerIfWhole reports whether the LP's solution is a layout, and the best so far.
func (p *Prover) offerIfWhole() bool {
	used, amounts := p.used()
	layout, taken := make(formulate.Layout, len(p.model.KindOf)), make([]int, len(p.model.Kinds))
	for i, c := range used {
		nodes, copies := p.model.Kinds[c.Kind].Nodes[taken[c.Kind]:], int(math.Round(amounts[i]))
		if distanceFromWhole(amounts[i]) > 100*fractional || copies > len(nodes) {
			return false
		}
		for _, node := range nodes[:copies] {
			layout[node] = c.Pattern
		}
		taken[c.Kind] += copies
	}
	before := p.bestCost
	if p.model.Fits(layout) {
		p.Offer(layout)
	}
	return p.bestCost < before
}
