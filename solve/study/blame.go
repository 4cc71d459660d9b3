package study

import (
	"context"
	"fmt"
	"slices"
	"time"

	"stormplace/placement"
	"stormplace/solve"
	"stormplace/solve/replan"
)

// restriction is one flag of a re-plan.
type restriction struct {
	flag string
	lift func(*replan.Request)
}

func restrictionsOf(scope *replan.Scope) []restriction {
	var all []restriction
	problem, request := scope.Problem(), scope.Request()
	if most := request.MaxMoves; most != nil {
		all = append(all, restriction{fmt.Sprint("--max-moves ", *most), func(r *replan.Request) { r.MaxMoves = nil }})
	}
	for _, t := range request.Freeze {
		all = append(all, restriction{"--freeze " + problem.Topologies[t].ID, func(r *replan.Request) { r.Freeze = omit(r.Freeze, t) }})
	}
	for _, node := range request.Drain {
		all = append(all, restriction{"--drain " + problem.Nodes[node].ID, func(r *replan.Request) { r.Drain = omit(r.Drain, node) }})
	}
	return all
}

func omit(items []int, item int) []int {
	return slices.DeleteFunc(slices.Clone(items), func(other int) bool { return other == item })
}

func lifted(scope *replan.Scope, restrictions ...restriction) *replan.Scope {
	return scope.With(func(request *replan.Request) {
		for _, r := range restrictions {
			r.lift(request)
		}
	})
}

// explainIn is explain for a plan of a scope. It names the flags that no plan keeps together, or if
// the problem has no plan even without them, its rules.
func explainIn(ctx context.Context, scope *replan.Scope, options solve.Options, plan *placement.Plan) (err error) {
	if plan.Status != placement.Infeasible {
		return nil
	}
	started := time.Now()
	causes := needed(restrictionsOf(scope), func(spared, _ []restriction) bool {
		if err != nil || ctx.Err() != nil {
			return false
		}
		var looser *placement.Plan
		if looser, err = lifted(scope, spared...).Solve(ctx, probing(options, movesWork)); err != nil || looser.Status != placement.Infeasible {
			return false
		}
		plan.Reasons = looser.Reasons
		return true
	})
	if err != nil {
		return err
	}
	if len(causes) == 0 {
		return explain(ctx, scope.Problem(), options, plan)
	}
	plan.Reasons = slices.Clone(plan.Reasons)
	for _, cause := range causes {
		plan.Reasons = append(plan.Reasons, ConflictPrefix+cause.flag)
	}
	remedies, err := liftings(ctx, scope, causes, options)
	if plan.Reasons = append(plan.Reasons, remedies...); ctx.Err() != nil {
		plan.Reasons = append(plan.Reasons, cutShort)
	}
	plan.Seconds += time.Since(started).Seconds()
	return err
}

// mostLiftings bounds the flags that are tried as remedies.
const mostLiftings = 8

// liftings words a remedy for each cause without which it finds a plan.
func liftings(ctx context.Context, scope *replan.Scope, causes []restriction, options solve.Options) ([]string, error) {
	var remedies []string
	for _, cause := range causes[:min(len(causes), mostLiftings)] {
		looser := lifted(scope, cause)
		plan, err := looser.Solve(ctx, probing(options, movesWork))
		switch {
		case err != nil:
			return nil, err
		case !plan.Valid():
		case looser.Request().MaxMoves == scope.Request().MaxMoves:
			remedies = append(remedies, RemedyPrefix+"leave out "+cause.flag)
		default:
			if plan, _, err = fewestMoves(ctx, scope, plan, options); err != nil {
				return nil, err
			}
			remedies = append(remedies, fmt.Sprint(RemedyPrefix, "raise --max-moves to ", *plan.Moves))
		}
	}
	return remedies, nil
}
