package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"stormplace/formulate"
	"stormplace/heuristic/search"
	"stormplace/heuristic/split"
	"stormplace/placement"
)

// firstRepairWork is the local search, for each node, that mends the first layout before the
// proof starts. Either may yet find a layout if this does not.
const firstRepairWork = 2_000_000

// optimalWithin is the share of the traffic by which an optimal plan may pass its bound.
const optimalWithin = 1e-6

// byProgram makes a plan by the integer program or, for Search, by its local search alone.
func byProgram(ctx context.Context, problem *placement.Problem, options Options) (*placement.Plan, error) {
	solver := openSolver(options)
	plan, err := planWith(ctx, problem, options, solver)
	if options.Method == ILP && err == nil {
		opened, err := solver()
		if err != nil {
			return nil, err
		}
		plan.Solver = opened.Name()
	}
	return plan, err
}

func planWith(ctx context.Context, problem *placement.Problem, options Options, solver lazySolver) (*placement.Plan, error) {
	var model *formulate.Model
	if options.Moves != nil {
		model = formulate.CompileNear(problem, options.Moves.Home, options.Moves.Max)
	} else {
		model = formulate.Compile(problem)
	}
	if reasons := model.Impossible(); len(reasons) > 0 {
		return problem.NoPlan(placement.Infeasible, reasons...), nil
	}
	splitting := ctx
	if deadline, limited := ctx.Deadline(); limited {
		// The search uses all the time it gets, so keep some for dividing nodes into workers.
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-min(split.Duration(model), time.Until(deadline)/10)))
		defer cancel()
	}
	starts := startLayouts(model, options.Starts)
	leastMissed, gpusStopped := model.LeastMissedGPUs(), placement.StopDone
	if model.PreferringGPUs() > 0 && !options.AnyPlan {
		gpus, err := leastMissedGPUs(ctx, model, starts, options, solver)
		if err != nil || gpus.best == nil {
			return gpus.noPlan(problem), err
		}
		missed := model.MissedGPUs(gpus.best)
		if gpus.proven() {
			leastMissed = missed
		}
		model, gpusStopped = model.WithMissedGPUs(missed), gpus.stopped
		starts = slices.DeleteFunc(append(starts, gpus.best), func(start formulate.Layout) bool { return !model.Fits(start) })
	}
	traffic := newRace(model, options, solver, model.LeastCost())
	if err := traffic.run(ctx, starts); err != nil || traffic.best == nil {
		return traffic.noPlan(problem), err
	}
	plan := problem.Plan(model.Expand(split.Workers(splitting, model, traffic.best)))
	if !plan.Valid() {
		return nil, errors.New("solve: internal error: the plan fails its check: " + strings.Join(plan.Violations, "; "))
	}
	fewestMissed := plan.WithoutGPU <= leastMissed
	if plan.Stopped = traffic.stopped; !fewestMissed && plan.Stopped == placement.StopDone {
		plan.Stopped = gpusStopped
	}
	if options.Method == ILP {
		return plan, Certify(plan, traffic.bound, fewestMissed)
	}
	return plan, nil
}

// startLayouts returns the given plans that are solutions of the model.
func startLayouts(model *formulate.Model, plans []*placement.Plan) []formulate.Layout {
	var layouts []formulate.Layout
	for _, plan := range plans {
		if assignment, err := model.Problem.Assignment(plan); err == nil && model.Problem.Plan(assignment).Valid() {
			if layout := model.Collapse(assignment); model.Fits(layout) {
				layouts = append(layouts, layout)
			}
		}
	}
	return layouts
}

// leastMissedGPUs is the first objective. It may use half of the time once it has a layout.
func leastMissedGPUs(ctx context.Context, model *formulate.Model, starts []formulate.Layout, options Options, solver lazySolver) (*race, error) {
	options.Gap, options.Progress = 0, nil
	gpus := newRace(model.CountingMissedGPUs(), options, solver, float64(model.LeastMissedGPUs()))
	if deadline, limited := ctx.Deadline(); limited {
		half, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
		if err := gpus.run(half, starts); err != nil || gpus.best != nil || gpus.stopped != placement.StopTime {
			return gpus, err
		}
		// Half the time gave no layout, so the first one ends this objective.
		gpus.options.AnyPlan = true
		err := gpus.run(ctx, starts)
		if gpus.stopped == placement.StopDone && !gpus.proven() && gpus.best != nil {
			gpus.stopped = placement.StopTime
		}
		return gpus, err
	}
	return gpus, gpus.run(ctx, starts)
}

// Certify gives a plan its bound, its gap and the status that they support.
func Certify(plan *placement.Plan, bound float64, fewestMissed bool) error {
	traffic, gap := plan.InterNodeTraffic, 0.0
	if bound > traffic*(1+optimalWithin) {
		return fmt.Errorf("solve: internal error: the bound %g is above a valid plan's %g", bound, traffic)
	}
	if bound = math.Min(bound, traffic); traffic > 0 {
		gap = (traffic - bound) / traffic
	}
	if plan.Bound, plan.Gap = &bound, &gap; gap <= optimalWithin && fewestMissed {
		plan.Status = placement.Optimal
	}
	return nil
}

// firstLayout builds a layout that places everything, and reports whether it fits.
func firstLayout(ctx context.Context, model *formulate.Model, searcher *search.Searcher) (formulate.Layout, bool) {
	layout := search.Complete(ctx, model, model.AtHome())
	if layout == nil {
		return nil, false
	}
	return searcher.Repair(ctx, layout, firstRepairWork*len(layout))
}
