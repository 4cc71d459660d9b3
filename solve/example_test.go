package solve_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"time"

	"stormplace/examples"
	"stormplace/io/problemfile"
	"stormplace/placement"
	"stormplace/solve"
)

// Build a problem, solve it, and read the plan.
func Example() {
	problem, err := placement.NewProblem(&placement.Spec{
		Nodes: []placement.NodeSpec{{ID: "node", Count: 2, Slots: 1}},
		Topologies: []placement.TopologySpec{{
			ID: "wordcount", Workers: 2,
			Components: []placement.ComponentSpec{{ID: "split", Executors: 2}, {ID: "count", Executors: 4}},
			Streams:    []placement.StreamSpec{{From: "split", To: "count", Grouping: placement.Fields, Rate: 100}},
		}},
	})
	if err != nil {
		log.Fatal(err) // a placement.Faults, which lists all that is wrong
	}
	plan, err := solve.Solve(context.Background(), problem, solve.Options{TimeLimit: 10 * time.Second})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Status, plan.InterNodeTraffic)
	for _, worker := range plan.Workers {
		fmt.Println(worker.Node, len(worker.Executors))
	}
	// Output:
	// optimal 50
	// node-1 3
	// node-2 3
}

// Read a problem file, and hold Storm's default scheduler against the best plan.
func Example_baseline() {
	file, err := examples.Read("wordcount")
	if err != nil {
		log.Fatal(err)
	}
	problem, err := problemfile.Read("wordcount.json", bytes.NewReader(file))
	if err != nil {
		log.Fatal(err)
	}
	for _, method := range []solve.Method{solve.Even, solve.ILP} {
		plan, err := solve.Solve(context.Background(), problem, solve.Options{Method: method})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s, traffic %.0f\n", method, plan.Status, plan.InterNodeTraffic)
	}
	// Output:
	// even: feasible, traffic 8475
	// ilp: optimal, traffic 5129
}
