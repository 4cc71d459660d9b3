package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"stormplace/formulate"
	"stormplace/heuristic/search"
	"stormplace/solve/lp"
	"stormplace/solve/pattern"
)

// regionSize is the most demands for which exact pricing of irregular traffic is still quick.
const regionSize = 64

// partsAtOnce does not follow the threads, so that they do not change the result.
const partsAtOnce = 2

// apart proves each part of a model as if it had the cluster to itself, and adds up their bounds.
// Where the parts are whole topologies whose best layouts fit side by side, that is the optimum.
type apart struct {
	model   *formulate.Model
	solver  lp.Solver
	options Options
	parts   []*part

	offered   formulate.Layout
	best      formulate.Layout
	mergeWork int
	nextMerge int     // the work at which to merge again
	merged    float64 // the parts' costs at the last merge
}

// part has a model and a layout from its first step on.
type part struct {
	formulate.Part
	model       *formulate.Model
	layout      formulate.Layout
	cost, bound float64
	improver    *improver
	searched    int // work
	prover      prover
}

func newApart(model *formulate.Model, parts []formulate.Part, start formulate.Layout, solver lp.Solver, options Options) *apart {
	a := &apart{model: model, solver: solver, options: options, offered: start, merged: math.Inf(1)}
	for _, links := range parts {
		// More than it can cost, and never 0, so that it gets a first step.
		p := &part{Part: links, cost: float64(model.Topologies[links.Topology].Executors())}
		for _, link := range links.Links {
			p.cost += link.Volume
		}
		a.parts = append(a.parts, p)
	}
	return a
}

func (a *apart) Offer(layout formulate.Layout) {
	a.offered = layout
	for _, p := range a.parts {
		if p.model != nil && p.Whole && !p.done() {
			p.take(p.model.Project(layout, p.Topology))
		}
	}
}

func (p *part) take(layout formulate.Layout) {
	if layout == nil || sameLayout(layout, p.layout) {
		return
	}
	if cost := p.model.Cost(layout); cost < p.cost || p.layout == nil {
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
	return p.model != nil && p.bound >= p.cost*(1-pattern.Precision) || p.prover != nil && p.prover.Done()
}

// Step works, side by side, on the parts with the most gap for the work that they have had.
func (a *apart) Step(ctx context.Context) {
	open := slices.DeleteFunc(slices.Clone(a.parts), (*part).done)
	promise := func(p *part) float64 { return (p.cost - p.bound) / float64(p.work()+firstLap) }
	slices.SortStableFunc(open, func(x, y *part) int { return cmp.Compare(promise(y), promise(x)) })
	work := min(firstLap+a.Work()/(8+len(a.parts)), longestLap/2)
	var turns errgroup.Group
	turns.SetLimit(a.options.Threads)
	for _, p := range open[:min(len(open), partsAtOnce)] {
		turns.Go(func() error {
			for end := p.work() + work; p.work() < end && !p.done() && ctx.Err() == nil; {
				a.advance(ctx, p)
			}
			return nil
		})
	}
	_ = turns.Wait()
	if len(open) == 0 || a.Work() >= a.nextMerge {
		a.merge(ctx)
	}
}

func (a *apart) advance(ctx context.Context, p *part) {
	if p.model == nil {
		p.model = a.model.Alone(p.Part)
		p.bound, p.improver = p.model.LeastCost(), newImprover(p.model, a.options.Seed)
		p.take(p.model.Project(a.offered, p.Topology))
		p.take(p.improver.first(ctx))
		p.searched += firstLap
		return
	}
	if p.searched <= 2*firstLap+p.work()/8 || !pattern.Suits(p.model) {
		work := firstLap + min(p.searched/4, longestLap)
		p.take(p.improver.improve(ctx, p.layout, work))
		p.searched += work
		return
	}
	if p.prover == nil {
		p.prover = pattern.New(p.model, p.layout, p.bound, a.solver, a.options.Threads, a.options.Seed)
	}
	p.prover.Step(ctx)
	p.take(p.prover.Best())
	p.bound = max(p.bound, p.prover.Bound())
}

// merge lays the parts' layouts side by side.
func (a *apart) merge(ctx context.Context) {
	cost := a.Reach()
	if cost < a.merged && cost < a.model.Cost(a.offered) &&
		!slices.ContainsFunc(a.parts, func(p *part) bool { return p.layout == nil || !p.Whole }) {
		var pieces []formulate.Piece
		for _, p := range a.parts {
			pieces = append(pieces, slices.Concat(p.layout...)...)
		}
		searcher, work := search.New(a.model, a.options.Seed+uint64(a.mergeWork)), firstRepairWork*len(a.model.KindOf)/16
		if layout := search.Complete(ctx, a.model, search.Merge(ctx, a.model, pieces)); layout != nil {
			if layout, fits := searcher.Repair(ctx, layout, work); fits {
				a.best = searcher.Improve(ctx, layout, work)
			}
		}
		a.mergeWork += 2 * work
	}
	a.merged, a.nextMerge = cost, a.Work()*3/2+4*a.mergeWork
}

func (a *apart) Best() formulate.Layout { return a.best }

func (a *apart) Bound() float64 { return sumOf(a.parts, func(p *part) float64 { return p.bound }) }

func (a *apart) Reach() float64 { return sumOf(a.parts, func(p *part) float64 { return p.cost }) }

func (a *apart) Work() int { return a.mergeWork + sumOf(a.parts, (*part).work) }

func sumOf[T int | float64](parts []*part, of func(*part) T) (sum T) {
	for _, p := range parts {
		sum += of(p)
	}
	return sum
}

// Done is also true until there is a layout to start from.
func (a *apart) Done() bool {
	return a.offered == nil || a.merged == a.Reach() && !slices.ContainsFunc(a.parts, func(p *part) bool { return !p.done() })
}

func (a *apart) Close() {
	for _, p := range a.parts {
		if p.prover != nil {
			p.prover.Close()
		}
	}
}
