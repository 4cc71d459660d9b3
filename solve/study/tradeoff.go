package study

import (
	"cmp"
	"context"
	"math"

	"stormplace/placement"
	"stormplace/solve"
	"stormplace/solve/replan"
)

// evenWork ends each question of whether a utilisation can be kept.
const evenWork = 200_000_000

// Tradeoff traces the least traffic against the peak utilisation of a node, at up to so many
// points: from the most even plan that it finds to the plan with the least traffic.
func Tradeoff(ctx context.Context, problem *placement.Problem, points int, options solve.Options) (Curve, error) {
	ctx, cancel := withCurveTime(ctx, &options)
	defer cancel()
	packed := Point{Limit: cmp.Or(problem.Limits.MaxUtilization, 1), Problem: problem}
	var err error
	if packed.Plan, err = firstOfMany(ctx, packed, solvePoint, points+1, options); err != nil {
		return Curve{}, err
	}
	peak := problem.Usage(packed.Plan).Peak.Utilisation
	if peak == 0 { // no plan, or no load on any bound
		return Curve{Axis: Utilization, Points: []Point{packed}}, explain(ctx, replan.Whole(problem), options, packed.Plan)
	}

	// The scale has three digits: steps of 0.1% for a peak above 10%.
	steps := math.Pow(10, 3-math.Ceil(math.Log10(min(peak, 1))))
	at := func(step int) (*placement.Problem, error) {
		limits := problem.Limits
		limits.MaxUtilization = float64(step) / steps
		return problem.Within(limits)
	}
	last := int(math.Ceil(peak * steps * (1 - placement.Tolerance/2)))
	first, floor, even, err := tightest(ctx, problem, last-1, at, options, evenWork)
	if err != nil {
		return Curve{}, err
	}
	curve := Curve{Axis: Utilization, Floor: min(float64(floor)/steps, packed.Limit)}
	if first > 0 {
		options.Starts = append([]*placement.Plan{even}, options.Starts...)
		inner := spread(first, last, points)
		for _, step := range inner[:len(inner)-1] {
			limited, err := at(step)
			if err != nil {
				return Curve{}, err
			}
			curve.Points = append(curve.Points, Point{Limit: limited.Limits.MaxUtilization, Problem: limited})
		}
	}
	// Beyond the peak of an optimal plan the curve is flat. Of another plan that is not known.
	if packed.Plan.Status == placement.Optimal && float64(last)/steps < packed.Limit {
		packed.Limit = float64(last) / steps
		packed.Plan.MaxUtilization = packed.Limit
	}
	curve.Points = append(curve.Points, packed)
	options.Starts = append(options.Starts, packed.Plan)
	return curve, trace(ctx, curve.Points, solvePoint, options)
}

// firstOfMany solves in one of so many parts of the time. If that gives no answer, it goes on for
// any plan, since no other point can do without one.
func firstOfMany(ctx context.Context, point Point, solveAt pointSolver, parts int, options solve.Options) (*placement.Plan, error) {
	options.TimeLimit = timeShare(ctx, parts)
	plan, err := solveAt(ctx, point, options)
	if options.TimeLimit = 0; err == nil && plan.Status == placement.Unknown && plan.Stopped == placement.StopTime {
		options.AnyPlan = true
		plan, err = solveAt(ctx, point, options)
	}
	return plan, err
}
