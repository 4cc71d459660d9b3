package study_test

import (
	"context"
	"fmt"
	"log"

	"stormplace/placement"
	"stormplace/solve"
	"stormplace/solve/replan"
	"stormplace/solve/study"
)

// A problem without a plan comes back with the rules that conflict, and with remedies.
func ExampleSolve() {
	problem, err := placement.NewProblem(&placement.Spec{
		Nodes: []placement.NodeSpec{{ID: "small", Count: 3, Slots: 4}},
		Topologies: []placement.TopologySpec{
			{ID: "wordcount", Workers: 13, Components: []placement.ComponentSpec{{ID: "count", Executors: 26}}},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	plan, err := study.Solve(context.Background(), replan.Whole(problem), solve.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Status)
	for _, reason := range plan.Reasons {
		fmt.Println(reason)
	}
	// Output:
	// infeasible
	// needs 13 slots, has 12
	// conflict: wordcount.workers asks for exactly 13 workers, for 26 executors
	// conflict: slots are 4 on 3 nodes (12 in all)
	// remedy: add 1 node like "small"
	// remedy: lower wordcount.workers to 12
	// remedy: raise small.slots to 5
}
