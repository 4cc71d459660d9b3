package placement

import (
	"slices"
	"testing"
)

func editable(t *testing.T) *Problem {
	t.Helper()
	p, err := NewProblem(&Spec{
		Nodes: []NodeSpec{{ID: "n", Count: 3, Slots: 2, Capacity: map[string]float64{"cpu": 100}}},
		Topologies: []TopologySpec{{ID: "t", Components: []ComponentSpec{
			{ID: "a", Executors: 2, Load: map[string]Amount{"cpu": {Each: 35}}, Nodes: []string{"n-1", "n-3"}},
		}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestLimitsAreRulesAndFiguresStayReal(t *testing.T) {
	p := editable(t)
	twoWorkers := Assignment{{Executors: []int{0}}, {Slot: 1, Executors: []int{1}}}
	free := p.Plan(twoWorkers)
	for limits, want := range map[Limits]Status{
		{MaxUtilization: 0.7}: Feasible, {MaxUtilization: 0.69}: Invalid, {MaxWorkersPerNode: 2}: Feasible, {MaxWorkersPerNode: 1}: Invalid,
	} {
		limited, err := p.Within(limits)
		if err == nil {
			limited, err = limited.Edit(func(s *Spec) { s.Description = "an edit keeps the limits" })
		}
		if err != nil {
			t.Fatal(err)
		}
		plan := limited.Plan(twoWorkers)
		if plan.Status != want || (Limits{plan.MaxUtilization, plan.MaxWorkersPerNode}) != limits {
			t.Errorf("%+v: got %+v", limits, plan)
		}
		if plan.ProblemHash != free.ProblemHash || *plan.Headroom != *free.Headroom || limited.Usage(plan).Peak.Utilisation != 0.7 {
			t.Errorf("%+v changed the figures: %+v", limits, plan)
		}
	}
	if !p.Plan(twoWorkers).Valid() || p.Spec.Nodes[0].Capacity["cpu"] != 100 {
		t.Error("the limits changed the problem that they were put on")
	}
}

func TestNodeCountKeepsNamedNodesWithoutSlots(t *testing.T) {
	for count, want := range [][]int{{0, 0, 0}, {2, 0}, {2, 2, 0}, {2, 2, 2}, {2, 2, 2, 2}} {
		p, err := editable(t).WithNodeCount(0, count)
		if err != nil {
			t.Fatal(err)
		}
		var slots []int
		for _, node := range p.Nodes {
			slots = append(slots, node.Slots)
		}
		if !slices.Equal(slots, want) {
			t.Errorf("with %d nodes the slots are %v, want %v", count, slots, want)
		}
	}
}
