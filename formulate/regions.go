package formulate

import (
	"cmp"
	"maps"
	"slices"
)

// refinements is how often every group may move to the region that it is most linked to.
const refinements = 8

// clustering assigns a topology's groups to regions of a bounded number of classes.
type clustering struct {
	*Topology
	regionOf []int // by group
	members  []int // by region
}

// regions divides the links into regions with little traffic between them. All links between two
// go to the smaller one, so that few groups are in both.
func (t *Topology) regions(size int) [][]Link {
	c := clustering{Topology: t}
	for g, group := range t.Groups {
		c.regionOf, c.members = append(c.regionOf, g), append(c.members, len(group.Classes))
	}
	for c.joinPairs(size) {
		c.refine(size)
	}
	regions := make([][]Link, len(t.Groups))
	for _, link := range t.Links {
		owner, other := c.regionOf[link.From], c.regionOf[link.To]
		if cmp.Or(c.members[other]-c.members[owner], other-owner) < 0 {
			owner = other
		}
		regions[owner] = append(regions[owner], link)
	}
	return slices.DeleteFunc(regions, func(links []Link) bool { return links == nil })
}

// joinPairs joins the most densely linked pairs of regions, and reports whether there were any.
func (c *clustering) joinPairs(size int) bool {
	density := map[[2]int]float64{}
	for _, link := range c.Links {
		if a, b := c.regionOf[link.From], c.regionOf[link.To]; a != b && c.members[a]+c.members[b] <= size {
			density[[2]int{min(a, b), max(a, b)}] += link.Volume / float64(c.members[a]*c.members[b])
		}
	}
	pairs := slices.SortedFunc(maps.Keys(density), func(x, y [2]int) int {
		return cmp.Or(cmp.Compare(density[y], density[x]), x[0]-y[0], x[1]-y[1])
	})
	joined := map[int]int{}
	for _, pair := range pairs[:(len(pairs)+3)/4] {
		_, first := joined[pair[0]]
		if _, second := joined[pair[1]]; !first && !second {
			joined[pair[0]], joined[pair[1]] = pair[0], pair[0]
		}
	}
	for g, region := range c.regionOf {
		if into, found := joined[region]; found {
			c.move(g, into)
		}
	}
	return len(joined) > 0
}

func (c *clustering) move(group, region int) {
	c.members[c.regionOf[group]] -= len(c.Groups[group].Classes)
	c.members[region] += len(c.Groups[group].Classes)
	c.regionOf[group] = region
}

// refine moves each group of a large region to the large region that it is most linked to.
func (c *clustering) refine(size int) {
	pull := make([]float64, len(c.members))
	for moved, round := true, 0; moved && round < refinements; round++ {
		moved = false
		for g, group := range c.Groups {
			best := c.regionOf[g]
			if c.members[best] < size/4 {
				continue
			}
			var linked []int
			for _, l := range slices.Concat(group.Sends, group.Gets) {
				region := c.regionOf[c.Links[l].From+c.Links[l].To-g]
				linked, pull[region] = append(linked, region), pull[region]+c.Links[l].Volume
			}
			for _, region := range linked {
				if pull[region] > pull[best] && c.members[region]+len(group.Classes) <= size {
					best, moved = region, true
				}
			}
			for _, region := range linked {
				pull[region] = 0
			}
			c.move(g, best)
		}
	}
}
