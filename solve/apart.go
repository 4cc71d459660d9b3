package solve

import (
	"context"
	"math"
	"slices"

	"stormplace/formulate"
	"stormplace/heuristic/search"
	"stormplace/solve/lp"
	"stormplace/solve/pattern"
)

// apart proves each topology as if it had the cluster to itself. Those bounds add up to a bound on
// the whole, and where the topologies' best layouts fit side by side, they are the optimum.
type apart struct {
	model   *formulate.Model
	solver  lp.Solver
	options Options
	parts   []*part

	best      formulate.Layout
	bestCost  float64
	work      int // beside the parts' own
	nextMerge int
	merged    float64 // the parts' costs at the last merge
}

type part struct {
	layout      formulate.Layout // of this topology alone
	cost, bound float64
	model       *formulate.Model // nil until its first step
	prover      prover
	improver    *improver
	searched    int // work
}

func newApart(model *formulate.Model, start formulate.Layout, solver lp.Solver, options Options) *apart {
	a := &apart{model: model, solver: solver, options: options, bestCost: math.Inf(1), merged: math.Inf(1)}
	for range model.Topologies {
		a.parts = append(a.parts, &part{cost: math.Inf(1)})
	}
	a.Offer(start)
	return a
}

func (a *apart) Offer(layout formulate.Layout) {
	costs := make([]float64, len(a.parts))
	for _, pattern := range layout {
		for _, piece := range pattern {
			costs[piece.Topology] += a.model.Topologies[piece.Topology].Cost(piece.Counts)
		}
	}
	a.bestCost = min(a.bestCost, a.model.Cost(layout))
	for t, p := range a.parts {
		if costs[t] >= p.cost {
			continue
		}
		own := make(formulate.Layout, len(layout))
		for node, pattern := range layout {
			if piece := pattern.Piece(t); piece != nil {
				own[node] = formulate.Pattern{*piece}
			}
		}
		p.take(own, costs[t])
	}
}

func (p *part) take(layout formulate.Layout, cost float64) {
	if cost < p.cost {
		if p.layout, p.cost = layout, cost; p.prover != nil {
			p.prover.Offer(layout)
		}
	}
}

func (p *part) work() int {
	if p.prover == nil {
		return p.searched
	}
	return p.searched + p.prover.Work()
}

func (p *part) done() bool {
	return p.bound >= p.cost*(1-pattern.Precision) || p.prover != nil && p.prover.Done()
}

// Step works on the part with the most gap for the work that it has had.
func (a *apart) Step(ctx context.Context) {
	next, most := -1, 0.0
	for t, p := range a.parts {
		if promise := (p.cost - p.bound) / float64(p.work()+firstLap); !p.done() && promise >= most {
			next, most = t, promise
		}
	}
	if next >= 0 {
		a.advance(ctx, next)
	}
	if next < 0 || a.Work() >= a.nextMerge {
		a.merge(ctx)
	}
}

func (a *apart) advance(ctx context.Context, topology int) {
	p := a.parts[topology]
	if p.model == nil {
		p.model = a.model.Alone(topology)
		p.bound, p.improver = p.model.LeastCost(), newImprover(p.model, a.options.Seed)
		if layout := p.improver.first(ctx); layout != nil {
			p.take(layout, p.model.Cost(layout))
		}
	}
	if p.searched <= p.work()/4 || !pattern.Suits(p.model) {
		work := firstLap + min(p.searched/4, longestLap)
		layout := p.improver.improve(ctx, p.layout, work)
		p.searched += work
		p.take(layout, p.model.Cost(layout))
		return
	}
	if p.prover == nil {
		p.prover = pattern.New(p.model, p.layout, p.bound, a.solver, a.options.Threads, a.options.Seed)
	}
	p.prover.Step(ctx)
	p.take(p.prover.Best(), p.model.Cost(p.prover.Best()))
	p.bound = max(p.bound, p.prover.Bound())
}

func (a *apart) partsCost() float64 {
	sum := 0.0
	for _, p := range a.parts {
		sum += p.cost
	}
	return sum
}

// merge lays the parts' layouts side by side.
func (a *apart) merge(ctx context.Context) {
	cost := a.partsCost()
	if cost < a.merged && cost < a.bestCost {
		var pieces []formulate.Piece
		for _, p := range a.parts {
			pieces = append(pieces, slices.Concat(p.layout...)...)
		}
		searcher, work := search.New(a.model, a.options.Seed+uint64(a.work)), firstRepairWork*len(a.model.KindOf)/16
		if layout := search.Complete(ctx, a.model, search.Merge(ctx, a.model, pieces)); layout != nil {
			if layout, fits := searcher.Repair(ctx, layout, work); fits {
				a.best = searcher.Improve(ctx, layout, work)
			}
		}
		a.work += 2 * work
	}
	a.merged, a.nextMerge = cost, a.Work()*3/2+4*a.work
}

func (a *apart) Best() formulate.Layout { return a.best }

func (a *apart) Bound() float64 {
	sum := 0.0
	for _, p := range a.parts {
		sum += p.bound
	}
	return sum
}

func (a *apart) Done() bool {
	return a.merged == a.partsCost() && !slices.ContainsFunc(a.parts, func(p *part) bool { return !p.done() })
}

func (a *apart) Work() int {
	work := a.work
	for _, p := range a.parts {
		work += p.work()
	}
	return work
}

func (a *apart) Close() {
	for _, p := range a.parts {
		if p.prover != nil {
			p.prover.Close()
		}
	}
}
