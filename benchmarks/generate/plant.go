package generate

import (
	"cmp"
	"math"
	"slices"

	"stormplace/placement"
)

// host is a node under the generator's own plan.
type host struct {
	need
	index, workers int
	group          *placement.NodeSpec
	capacity       [2]float64
}

// strain is how full the host would be with the worker.
func (h *host) strain(w *worker) float64 {
	if w.gpus > 0 {
		if len(h.group.GPUs) == 0 {
			return math.MaxFloat64
		}
		return float64(h.gpus)
	}
	return max((h.load[cpu]+w.load[cpu])/h.capacity[cpu], (h.load[second]+w.load[second])/h.capacity[second])
}

// excess is how far the host is overfilled.
func (h *host) excess() float64 {
	return max(0, h.load[cpu]/h.capacity[cpu]-1) + max(0, h.load[second]/h.capacity[second]-1)
}

// plant places the workers as evenly as it can, and enlarges any group of nodes that this
// overfills. The plan that it returns is therefore valid.
func (g *generator) plant(groups []placement.NodeSpec, workers []worker) placement.Assignment {
	g.spread(groups, workers)
	g.relieve(workers)
	plan := make(placement.Assignment, len(workers))
	for i, w := range workers {
		h := w.host
		h.workers--
		plan[i] = placement.AssignedWorker{Topology: w.topology, Node: h.index, Slot: h.workers, GPUs: map[int]int{}}
		for r, resource := range g.resources() {
			h.group.Capacity[resource] = max(h.group.Capacity[resource], h.load[r])
		}
		for _, e := range w.executors {
			plan[i].Executors = append(plan[i].Executors, e.index)
			if e.gpus > 0 {
				plan[i].GPUs[e.index] = h.takeDevice()
			}
		}
	}
	return plan
}

func (h *host) takeDevice() int {
	if len(h.group.GPUs) == 0 {
		h.group.GPUs = []placement.GPU{{Model: gpuModel}}
	}
	h.gpus--
	devices := h.group.GPUs
	d := h.gpus % len(devices)
	devices[d].Power = max(devices[d].Power, h.gpus/len(devices)+1)
	return d
}

// spread puts each worker, largest first, on a node that it strains least.
func (g *generator) spread(groups []placement.NodeSpec, workers []worker) {
	var open []*host
	for i := range groups {
		capacity := [2]float64{groups[i].Capacity["cpu"], cmp.Or(groups[i].Capacity[g.second], 1)}
		for range groups[i].Count {
			open = append(open, &host{index: len(open), group: &groups[i], capacity: capacity})
		}
	}
	order := make([]*worker, len(workers))
	for i := range workers {
		order[i] = &workers[i]
	}
	slices.SortStableFunc(order, func(a, b *worker) int {
		return cmp.Or(cmp.Compare(b.gpus, a.gpus), cmp.Compare(b.load[cpu], a.load[cpu]))
	})
	for _, w := range order {
		at := g.leastStrained(open, w)
		w.host = open[at]
		w.host.add(w.need, 1)
		if w.host.workers++; w.host.workers == w.host.group.Slots {
			open[at] = open[len(open)-1]
			open = open[:len(open)-1]
		}
	}
}

// leastStrained looks at every open node of a small cluster, and at a sample of a large one.
func (g *generator) leastStrained(open []*host, w *worker) int {
	const sample = 128
	best := 0
	for i := range min(len(open), sample) {
		if len(open) > sample {
			i = g.IntN(len(open))
		}
		if open[i].strain(w) < open[best].strain(w) {
			best = i
		}
	}
	return best
}

// relieve swaps executors of overfilled nodes with random others, where that does no harm.
func (g *generator) relieve(workers []worker) {
	const rounds = 200
	var siblings [][]*worker // by topology
	for i := range workers {
		if workers[i].topology == len(siblings) {
			siblings = append(siblings, nil)
		}
		siblings[workers[i].topology] = append(siblings[workers[i].topology], &workers[i])
	}
	swap := func(a, b *host, x, y *executor) {
		a.add(x.need, -1)
		b.add(y.need, -1)
		*x, *y = *y, *x
		a.add(x.need, 1)
		b.add(y.need, 1)
	}
	for range rounds {
		for i := range workers {
			w := &workers[i]
			if w.host.excess() == 0 {
				continue
			}
			other := pick(g.Rand, siblings[w.topology]...)
			x, y := &w.executors[g.IntN(len(w.executors))], &other.executors[g.IntN(len(other.executors))]
			if x.gpus != y.gpus || x.heap != y.heap {
				continue
			}
			before := w.host.excess() + other.host.excess()
			if swap(w.host, other.host, x, y); w.host.excess()+other.host.excess() > before {
				swap(w.host, other.host, x, y)
			}
		}
	}
}
