package placement_test

import (
	"encoding/json"
	"strings"
	"testing"

	"stormplace/placement"
)

// baseSpec has nodes a, b-1 and b-2, and a topology of x/0, x/1, y/0, y/1, with no rule that binds.
func baseSpec() *placement.Spec {
	return &placement.Spec{
		Nodes: []placement.NodeSpec{
			{ID: "a", Slots: 2, Capacity: map[string]float64{"cpu": 100}, GPUs: []placement.GPU{{Power: 2}}},
			{ID: "b", Count: 2, Slots: 2, Capacity: map[string]float64{"cpu": 100}, Labels: []string{"rack"}},
		},
		Topologies: []placement.TopologySpec{{
			ID: "t",
			Components: []placement.ComponentSpec{
				{ID: "x", Executors: 2, Load: map[string]placement.Amount{"cpu": {Each: 10}}},
				{ID: "y", Executors: 2, Load: map[string]placement.Amount{"cpu": {List: []float64{20, 30}}}},
			},
			Streams: []placement.StreamSpec{{From: "x", To: "y", Grouping: placement.Fields, Rate: 80}},
		}},
	}
}

// basePlan keeps every rule of baseSpec. Node a carries 40 of cpu and b-1 carries 30.
func basePlan() *placement.Plan {
	return &placement.Plan{Workers: []placement.Worker{
		worker("a", 0, "x/0 x/1 y/0"),
		worker("b-1", 0, "y/1"),
	}}
}

func worker(node string, slot int, executors string) placement.Worker {
	return placement.Worker{Topology: "t", Node: node, Slot: slot, Executors: strings.Fields(executors)}
}

// edit is JSON to lay over the parts of baseSpec.
type edit struct{ a, b, topology, x, y, stream string }

func (e edit) spec(t *testing.T) *placement.Spec {
	t.Helper()
	s := baseSpec()
	topology := &s.Topologies[0]
	for part, fields := range map[any]string{
		&s.Nodes[0]: e.a, &s.Nodes[1]: e.b, topology: e.topology,
		&topology.Components[0]: e.x, &topology.Components[1]: e.y, &topology.Streams[0]: e.stream,
	} {
		if err := json.Unmarshal([]byte("{"+fields+"}"), part); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func (e edit) problem(t *testing.T) *placement.Problem {
	t.Helper()
	return mustResolve(t, e.spec(t))
}

func mustResolve(tb testing.TB, spec *placement.Spec) *placement.Problem {
	tb.Helper()
	p, err := placement.NewProblem(spec)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func jsonOf(t *testing.T, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}
