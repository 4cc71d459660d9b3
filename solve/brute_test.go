package solve_test

import (
	"flag"
	"testing"

	"stormplace/placement"
	"stormplace/placement/placementtest"
	"stormplace/solve"
)

var tinyProblems = flag.Uint64("tiny", 400, "how many tiny problems to hold against brute force")

// agree fails the test unless the plan is what brute force found, and claims as much.
func agree(t *testing.T, label any, plan, best *placement.Plan) {
	t.Helper()
	switch {
	case best == nil:
		if plan.Status != placement.Infeasible {
			t.Errorf("%v: %s, want infeasible", label, plan.Status)
		}
	case plan.Status != placement.Optimal:
		t.Errorf("%v: %s %v, want optimal", label, plan.Status, plan.Reasons)
	case plan.WithoutGPU != best.WithoutGPU || plan.InterNodeTraffic > best.InterNodeTraffic*(1+1e-6):
		t.Errorf("%v: got (%d, %g), want (%d, %g)", label, plan.WithoutGPU, plan.InterNodeTraffic, best.WithoutGPU, best.InterNodeTraffic)
	case *plan.Bound > best.InterNodeTraffic*(1+1e-12):
		t.Errorf("%v: bound %g is above the optimum %g", label, *plan.Bound, best.InterNodeTraffic)
	}
}

func TestAgreesWithBruteForce(t *testing.T) {
	for seed := range *tinyProblems {
		problem := placementtest.TinyProblem(seed)
		plan, err := solve.Solve(t.Context(), problem, solve.Options{Solver: solve.Builtin, Model: solve.Patterns, TimeLimit: 5e9})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		agree(t, seed, plan, placementtest.Best(problem))
	}
}
