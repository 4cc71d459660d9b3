package baseline

import (
	"cmp"
	"iter"
	"strings"

	"stormplace/placement"
)

// slots are a cluster's free slots, as Storm's default scheduler sees them.
type slots struct {
	free  []int
	nodes ranking
}

func newSlots(nodes []placement.Node) *slots {
	s := &slots{free: make([]int, len(nodes))}
	for n, node := range nodes {
		s.free[n] = node.Slots
	}
	s.nodes = newRanking(len(nodes), func(a, b int) int {
		if order := cmp.Compare(s.free[b], s.free[a]); order != 0 {
			return order
		}
		return strings.Compare(nodes[a].ID, nodes[b].ID)
	})
	return s
}

// interleaved yields the node of each free slot: with the nodes by most free slots and then by id,
// everyone's first slot, everyone's second, and so on.
func (s *slots) interleaved() iter.Seq[int] {
	return func(yield func(int) bool) {
		for round := range s.free[s.nodes.order[0]] {
			for _, node := range s.nodes.order {
				if s.free[node] <= round {
					break
				}
				if !yield(node) {
					return
				}
			}
		}
	}
}

// take uses up n of the node's slots, or with a negative n gives them back.
func (s *slots) take(node, n int) { s.nodes.update(node, func() { s.free[node] -= n }) }
