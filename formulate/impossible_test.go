package formulate_test

import (
	"flag"
	"strings"
	"testing"

	"stormplace/formulate"
	"stormplace/placement/placementtest"
)

var countingSeeds = flag.Uint64("counting-seeds", 1000, "the tiny problems to hold counting against")

// Counting is a proof, so brute force must never find a plan that it rules out.
func TestCountingRefutesOnlyInfeasibleProblems(t *testing.T) {
	var all strings.Builder
	for seed := range *countingSeeds {
		problem := placementtest.TinyProblem(seed)
		reasons := formulate.Compile(problem).Impossible()
		if reasons != nil && placementtest.Best(problem) != nil {
			t.Errorf("seed %d has a plan, despite %q", seed, reasons)
		}
		all.WriteString(strings.Join(reasons, "\n"))
	}
	for _, test := range []string{"slots, has", "fits nowhere", "fragmentation", "with maxPerNode", "keep the maxPerNode", "apart from"} {
		if !strings.Contains(all.String(), test) {
			t.Errorf("no problem was refuted with %q", test)
		}
	}
}
