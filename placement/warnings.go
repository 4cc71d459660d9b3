package placement

import (
	"fmt"
	"math"
	"slices"
)

// Warnings returns what is valid in the problem but may not be meant: nodes that omit a resource
// which other nodes list, and so can run no executor that needs it.
func (p *Problem) Warnings() []string {
	var warnings []string
	for k, resource := range p.Resources {
		first, count := 0, 0
		for n, node := range p.Nodes {
			if _, listed := p.Spec.Nodes[node.Group].Capacity[resource]; listed || node.Slots == 0 || math.IsInf(node.Capacity[k], 1) {
				continue
			}
			if count++; count == 1 {
				first = n
			}
		}
		user := p.firstUser(k)
		if count == 0 || user == "" {
			continue
		}
		nodes := "node " + Quote(p.Nodes[first].ID)
		if count > 1 {
			nodes += fmt.Sprintf(" and %d more", count-1)
		}
		warnings = append(warnings, fmt.Sprintf("%s is missing from the capacity of %s, so it is 0 there, which shuts out %s",
			Quote(resource), nodes, user))
	}
	return warnings
}

// firstUser describes the first thing that takes some of the resource, or returns "".
func (p *Problem) firstUser(k int) string {
	takes := func(a Amount) bool {
		return a.Each > 0 || slices.ContainsFunc(a.List, func(v float64) bool { return v > 0 })
	}
	for _, t := range p.Topologies {
		if t.WorkerLoad[k] > 0 {
			return "the workers of topology " + Quote(t.ID)
		}
		for _, c := range t.Components {
			if takes(c.Load[k]) || takes(c.LoadWithoutGPU[k]) {
				return fmt.Sprintf("executors that need it, such as those of %s in topology %s", Quote(c.ID), Quote(t.ID))
			}
		}
	}
	return ""
}
