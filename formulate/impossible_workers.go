package formulate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// workersNeeded returns a lower bound on a topology's workers, or why it cannot have that many.
func (m *Model) workersNeeded(topology int) (workers int, reason string) {
	t, source := &m.Topologies[topology], &m.Problem.Topologies[topology]
	need := func(count int, cause func() string) {
		if t.Workers > 0 && count > t.Workers && reason == "" {
			reason = fmt.Sprintf("%s needs %d workers %s, has %d", source.ID, count, cause(), t.Workers)
		}
		workers = max(workers, count, t.Workers)
	}
	name := func(group int) string { return source.Components[t.componentOf(group)].ID }
	for _, row := range t.WorkerRows {
		need(t.workersFor(row, nil), func() string { return "under its cap on " + row.Name + " in a worker" })
	}
	for _, row := range t.Implied {
		need(t.workersFor(row, nil), func() string { return "since fragmentation wastes part of each one's " + row.Name })
	}
	for _, limit := range t.NodeCaps {
		executors := 0
		for _, class := range t.Groups[limit.Group].Classes {
			if c := &t.Classes[class]; !c.MissesGPU { // the one class that every demand has
				executors += t.Demands[c.Demand].Count
			}
		}
		need((executors+limit.Most-1)/limit.Most, func() string { return "to keep the maxPerNode of " + name(limit.Group) })
	}
	apart, count := t.mostApart()
	need(count, func() string {
		var names []string
		for _, group := range apart {
			names = append(names, name(group))
		}
		return "to keep " + strings.Join(names, ", ") + " apart"
	})
	if reason != "" {
		return 0, reason
	}
	seats, slots := 0, 0
	for k, kind := range m.Kinds {
		seats += m.MostWorkers(topology, k) * len(kind.Nodes)
		if slots += int(kind.Limit[SlotSupply]) * len(kind.Nodes); seats >= workers {
			return workers, ""
		}
	}
	if slots < workers {
		return workers, "" // the sum over all topologies says so
	}
	return workers, fmt.Sprintf("%s needs %d workers, and under its maxWorkersPerNode and workerLoad the nodes hold %d", source.ID, workers, seats)
}

func (t *Topology) componentOf(group int) int {
	return t.Demands[t.Classes[t.Groups[group].Classes[0]].Demand].Component
}

// workersFor is the fewest workers that one row allows for a group, or without one for all executors.
func (t *Topology) workersFor(row WorkerRow, group *int) int {
	return row.Workers((1 - sumSlack) * t.leastSum(func(class int) float64 {
		if group != nil {
			return row.Weight[class] * t.member(class, *group)
		}
		return row.Weight[class]
	}))
}

// maxApartWork bounds groups × rows × classes, which mostApart takes time for.
const maxApartWork = 1 << 20

// mostApart greedily picks groups of which no two may share a worker, and adds up their workers.
func (t *Topology) mostApart() (groups []int, workers int) {
	apart, needs := map[[2]int]bool{}, map[int]int{}
	var candidates []int
	for _, mix := range t.Mixes {
		if mix.Ratio == 0 && mix.A != mix.B {
			apart[[2]int{mix.A, mix.B}], apart[[2]int{mix.B, mix.A}] = true, true
			candidates = append(candidates, mix.A, mix.B)
		}
	}
	slices.Sort(candidates)
	if candidates = slices.Compact(candidates); len(candidates)*len(t.WorkerRows)*len(t.Classes) > maxApartWork {
		return nil, 0
	}
	for _, group := range candidates {
		for _, row := range t.WorkerRows {
			needs[group] = max(needs[group], t.workersFor(row, &group))
		}
	}
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(needs[b], needs[a]) })
	for _, group := range candidates {
		if !slices.ContainsFunc(groups, func(other int) bool { return !apart[[2]int{group, other}] }) {
			groups, workers = append(groups, group), workers+needs[group]
		}
	}
	return groups, workers
}
