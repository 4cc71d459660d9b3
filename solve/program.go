package solve

import (
	"cmp"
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
	starts, unpacked := readStarts(model, options.Starts)
	found, err := minimise(ctx, model, starts, options, solver)
	if err != nil {
		return nil, err
	}
	plan := found.plan
	if plan.Status == placement.Invalid {
		// Some sum is so near its bound that the order of its terms decides. The claims still hold.
		if plan, err = planWithMargin(ctx, model, options, solver); err != nil {
			return nil, err
		}
	}
	for _, start := range unpacked {
		if !plan.Valid() || cmp.Or(start.WithoutGPU-plan.WithoutGPU, cmp.Compare(start.InterNodeTraffic, plan.InterNodeTraffic)) < 0 {
			plan, start.Stopped = start, plan.Stopped
		}
	}
	if options.Method != ILP || !plan.Valid() {
		return plan, nil
	}
	if plan.WithoutGPU > found.mostMissed {
		found.bound = 0
	}
	return plan, Certify(plan, found.bound, plan.WithoutGPU <= found.leastMissed)
}

// outcome is a plan, or why there is none, and what is proven on the way.
type outcome struct {
	plan        *placement.Plan
	leastMissed int     // no plan leaves fewer executors without their preferred GPU
	mostMissed  int     // the bound speaks of plans that leave no more than these
	bound       float64 // on the traffic
}

// minimise takes the three objectives in turn: missed GPUs, and traffic between nodes and workers.
func minimise(ctx context.Context, model *formulate.Model, starts []formulate.Layout, options Options, solver lazySolver) (outcome, error) {
	splitting := ctx
	if deadline, limited := ctx.Deadline(); limited {
		// The search uses all the time it gets, so keep some for dividing nodes into workers.
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-min(split.Duration(model), time.Until(deadline)/10)))
		defer cancel()
	}
	found, gpusStopped := outcome{leastMissed: model.LeastMissedGPUs(), mostMissed: model.PreferringGPUs()}, placement.StopDone
	if found.mostMissed > 0 && !options.AnyPlan {
		gpus, err := leastMissedGPUs(ctx, model, starts, options, solver)
		if err != nil || gpus.best == nil {
			found.plan = gpus.noPlan(model.Problem)
			return found, err
		}
		if found.mostMissed, gpusStopped = model.MissedGPUs(gpus.best), gpus.stopped; gpus.proven() {
			found.leastMissed = found.mostMissed
		}
		model = model.WithMissedGPUs(found.mostMissed)
		starts = slices.DeleteFunc(append(starts, gpus.best), func(start formulate.Layout) bool { return !model.Fits(start) })
	}
	traffic := newRace(model, options, solver, model.LeastCost())
	err := traffic.run(ctx, starts)
	if found.bound = traffic.bound; err != nil || traffic.best == nil {
		found.plan = traffic.noPlan(model.Problem)
		return found, err
	}
	found.plan = model.Problem.Plan(model.Expand(split.Workers(splitting, model, traffic.best)))
	if found.plan.Stopped = traffic.stopped; traffic.stopped == placement.StopDone && found.plan.WithoutGPU > found.leastMissed {
		found.plan.Stopped = gpusStopped
	}
	return found, nil
}

// planWithMargin makes a plan that no rounding takes past a bound. It proves nothing.
func planWithMargin(ctx context.Context, model *formulate.Model, options Options, solver lazySolver) (*placement.Plan, error) {
	model, options.Progress = model.WithMargin(), nil
	plan := model.Problem.NoPlan(placement.Infeasible)
	if len(model.Impossible()) == 0 {
		starts, _ := readStarts(model, options.Starts)
		found, err := minimise(ctx, model, starts, options, solver)
		if err != nil {
			return nil, err
		}
		plan = found.plan
	}
	if plan.Status == placement.Invalid {
		return nil, errors.New("solve: internal error: the plan fails its check: " + strings.Join(plan.Violations, "; "))
	}
	if plan.Status == placement.Infeasible {
		return model.Problem.NoPlan(placement.Unknown, "any plan comes within rounding error of a bound's tolerance; raise the capacities slightly"), nil
	}
	return plan, nil
}

// readStarts returns the given plans that are solutions of the model: as layouts or, where the
// packer cannot find their workers again, as plans.
func readStarts(model *formulate.Model, plans []*placement.Plan) (layouts []formulate.Layout, unpacked []*placement.Plan) {
	for _, plan := range plans {
		assignment, err := model.Problem.Assignment(plan)
		if err != nil || !model.Problem.Plan(assignment).Valid() {
			continue
		}
		if layout := model.Collapse(assignment); model.Fits(layout) {
			layouts = append(layouts, layout)
		} else if model.MeetsQuotas(layout) {
			unpacked = append(unpacked, model.Problem.Plan(model.Expand(model.Contents(assignment))))
		}
	}
	return layouts, slices.DeleteFunc(unpacked, func(plan *placement.Plan) bool { return !plan.Valid() })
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
