package generate

// Shape is the form of a topology's graph.
type Shape string

// The shapes.
const (
	Chain   Shape = "chain"   // each component feeds the next
	Diamond Shape = "diamond" // one spout, parallel bolts, one sink
	Star    Shape = "star"    // spouts feed one hub, which feeds sinks
	Tree    Shape = "tree"    // each bolt has one input
	DAG     Shape = "dag"     // a tree in which some bolts have a second input
)

// Shapes lists the shapes.
var Shapes = []Shape{Chain, Diamond, Star, Tree, DAG}

// inputs returns the components that feed component c of n. They all come before c.
func (g *generator) inputs(shape Shape, c, n int) []int {
	span := func(lo, hi int) (all []int) {
		for i := lo; i < hi; i++ {
			all = append(all, i)
		}
		return all
	}
	hub := n / 2
	switch {
	case c == 0, shape == Star && c < hub:
		return nil
	case shape == Chain:
		return []int{c - 1}
	case shape == Diamond && c == n-1 && n > 2:
		return span(1, c)
	case shape == Diamond:
		return []int{0}
	case shape == Star && c == hub:
		return span(0, hub)
	case shape == Star:
		return []int{hub}
	}
	// Inputs come from the last three components, which keeps the graph deep, like a pipeline.
	near := span(max(0, c-3), c)
	g.Shuffle(len(near), func(i, j int) { near[i], near[j] = near[j], near[i] })
	if shape == DAG && len(near) > 1 && g.IntN(5) < 2 {
		return near[:2]
	}
	return near[:1]
}
