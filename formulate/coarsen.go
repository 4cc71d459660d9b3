package formulate

import (
	"cmp"
	"slices"

	"stormplace/placement"
)

const (
	// coarseClasses is about how many classes a topology may have for pricing to be quick.
	coarseClasses = 28
	// maxBands is the most classes into which one component's loads are rounded.
	maxBands = 6
)

// Coarsen returns a model in which measured loads are rounded down into a few bands for each
// component, or nil if that does not halve the classes. Whatever fits this model fits the coarse
// one, which has no quotas, so its bounds on traffic hold here.
func (m *Model) Coarsen() *Model {
	if !slices.ContainsFunc(m.Topologies, func(t Topology) bool { return len(t.Links) > 0 }) {
		return nil // its objective is not traffic
	}
	fine, components := 0, 0
	for i := range m.Topologies {
		fine, components = fine+len(m.Topologies[i].Classes), components+len(m.Problem.Topologies[i].Components)
	}
	if fine < 2*components || fine <= coarseClasses {
		return nil
	}
	problem := *m.Problem
	problem.Topologies = slices.Clone(problem.Topologies)
	for i := range problem.Topologies {
		t := &problem.Topologies[i]
		t.Components = slices.Clone(t.Components)
		bands := max(1, min(maxBands, coarseClasses/len(t.Components)))
		for c := range t.Components {
			roundDown(&t.Components[c], bands)
		}
	}
	coarse := Compile(&problem)
	for i := range coarse.Topologies {
		fine -= 2 * len(coarse.Topologies[i].Classes)
	}
	if fine < 0 {
		return nil
	}
	return coarse
}

// roundDown ranks the executors by load, cuts them into equal bands, and gives each executor the
// least load of its band.
func roundDown(c *placement.Component, bands int) {
	size, order := make([]float64, c.Executors), make([]int, c.Executors)
	for _, amount := range c.Load {
		if amount.List == nil {
			continue
		}
		if largest := slices.Max(amount.List); largest > 0 {
			for i, load := range amount.List {
				size[i] += load / largest
			}
		}
	}
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(size[a], size[b]) })
	for _, loads := range []*[]placement.Amount{&c.Load, &c.LoadWithoutGPU} {
		*loads = slices.Clone(*loads)
		for r, amount := range *loads {
			if amount.List == nil {
				continue
			}
			rounded := make([]float64, c.Executors)
			for band := range slices.Chunk(order, (c.Executors+bands-1)/bands) {
				least := amount.List[slices.MinFunc(band, func(a, b int) int { return cmp.Compare(amount.List[a], amount.List[b]) })]
				for _, i := range band {
					rounded[i] = least
				}
			}
			(*loads)[r].List = rounded
		}
	}
}
