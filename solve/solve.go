// Package solve makes plans: by the integer program, by local search, or by a published baseline.
package solve

import (
	"context"
	"fmt"

	"stormplace/placement"
)

// Methods lists every method, in the order that comparisons show them.
func Methods() []Method { return []Method{ILP, Search, Greedy, GStorm, Even} }

// Solve makes one checked plan. When the context ends or time runs out, it returns the best plan
// so far. An infeasible problem is a result, not an error.
func Solve(_ context.Context, _ *placement.Problem, options Options) (*placement.Plan, error) {
	return nil, fmt.Errorf("solve: no method %q", options.Method)
}
