package baseline

import (
	"context"
	"slices"
	"unicode/utf16"

	"stormplace/formulate"
	"stormplace/placement"
)

// Even is Apache Storm's EvenScheduler and DefaultScheduler on an empty cluster, with the
// topologies submitted in order. Each takes the first W of the interleaved free slots, and its
// i-th executor in task order goes to slot i mod W. With too few slots it runs fewer workers.
//
// Like Storm it ignores loads, GPUs and every other rule, so its plan may be invalid. We add:
//   - Without a number of workers, W is the fewest at which this deal keeps the caps on a worker.
//   - An executor that lands beside a free GPU uses it, those that require one first.
func Even(ctx context.Context, m *formulate.Model) (placement.Assignment, error) {
	slots := newSlots(m.Problem.Nodes)
	var assignment placement.Assignment
	for ti := range m.Topologies {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		order, first := taskOrder(&m.Problem.Topologies[ti]), len(assignment)
		wanted := evenWorkers(&m.Topologies[ti], order)
		for node := range slots.interleaved() {
			if assignment = append(assignment, placement.AssignedWorker{Topology: ti, Node: node}); len(assignment)-first == wanted {
				break
			}
		}
		workers := assignment[first:]
		for w := range workers {
			worker := &workers[w]
			worker.Slot = m.Problem.Nodes[worker.Node].Slots - slots.free[worker.Node]
			slots.take(worker.Node, 1)
			for i := w; i < len(order); i += len(workers) {
				worker.Executors = append(worker.Executors, order[i])
			}
			slices.Sort(worker.Executors)
		}
	}
	useNearbyGPUs(m.Problem, assignment)
	return assignment, nil
}

// taskOrder lists the executors as Storm numbers their tasks: by component id in Java's string
// order, which compares UTF-16 code units.
func taskOrder(t *placement.Topology) []int {
	components := slices.Clone(t.Components)
	slices.SortFunc(components, func(a, b placement.Component) int {
		return slices.Compare(utf16.Encode([]rune(a.ID)), utf16.Encode([]rune(b.ID)))
	})
	order := make([]int, 0, t.Executors)
	for _, c := range components {
		for i := range c.Executors {
			order = append(order, c.First+i)
		}
	}
	return order
}

func evenWorkers(t *formulate.Topology, order []int) int {
	if t.Workers > 0 {
		return t.Workers
	}
	classes := executorClasses(t)
	keepsCaps := func(workers int) bool {
		var held []int
		for w := range workers {
			held = held[:0]
			for i := w; i < len(order); i += workers {
				held = append(held, classes[order[i]])
			}
			if !t.WithinWorkerRows(tally(held)) {
				return false
			}
		}
		return true
	}
	fewest := min(t.LeastWorkers(tally(classes)), len(order))
	if !keepsCaps(len(order)) {
		return fewest
	}
	for !keepsCaps(fewest) {
		fewest++
	}
	return fewest
}

func useNearbyGPUs(p *placement.Problem, assignment placement.Assignment) {
	used := make([]int, len(p.Nodes))
	for _, need := range []placement.GPUNeed{placement.GPURequired, placement.GPUPreferred} {
		for w := range assignment {
			worker := &assignment[w]
			t := &p.Topologies[worker.Topology]
			for _, executor := range worker.Executors {
				device := formulate.DeviceOf(p.Nodes[worker.Node].GPUs, used[worker.Node])
				if device < 0 || t.Components[t.ComponentOf(executor)].GPU != need {
					continue
				}
				if worker.GPUs == nil {
					worker.GPUs = map[int]int{}
				}
				worker.GPUs[executor] = device
				used[worker.Node]++
			}
		}
	}
}
