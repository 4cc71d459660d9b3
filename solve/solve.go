// Package solve makes plans: by the integer program, by local search, or by a published baseline.
package solve

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"stormplace/placement"
)

// method makes a checked plan, or one that says why there is none.
type method func(ctx context.Context, problem *placement.Problem, options Options) (*placement.Plan, error)

var methods = map[Method]method{
	ILP:    byProgram,
	Search: byProgram,
	Greedy: byBaseline,
	GStorm: byBaseline,
	Even:   byBaseline,
}

// Methods lists every method, in the order that comparisons show them.
func Methods() []Method { return []Method{ILP, Search, Greedy, GStorm, Even} }

// Solve makes one checked plan. When the context ends or time runs out, it returns the best plan
// so far. An infeasible problem is a result, not an error; the Solve of package study also names
// the rules that conflict, and remedies.
func Solve(ctx context.Context, problem *placement.Problem, options Options) (*placement.Plan, error) {
	started := time.Now()
	options.Method, options.Threads = cmp.Or(options.Method, ILP), cmp.Or(options.Threads, runtime.GOMAXPROCS(0))
	makePlan, known := methods[options.Method]
	if !known {
		return nil, fmt.Errorf("solve: no method %q", options.Method)
	}
	if options.TimeLimit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, options.TimeLimit)
		defer cancel()
	}
	plan, err := makePlan(ctx, problem, options)
	if err != nil {
		return nil, err
	}
	plan.Method, plan.Seed, plan.Seconds = string(options.Method), options.Seed, time.Since(started).Seconds()
	plan.Stopped = cmp.Or(plan.Stopped, placement.StopDone)
	return plan, nil
}
