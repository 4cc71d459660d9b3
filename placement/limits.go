package placement

// The limits of a problem. Past one, NewProblem refuses it before it allocates anything large.
const (
	MaxExecutors = 500_000
	MaxNodes     = 50_000
	MaxSlots     = 1024 // of one node
	MaxNumber    = 1e15 // whole numbers up to here are exact in a float64
	MaxNameBytes = 1024 // a name is repeated for each counted node and for each executor

	// A Problem's tables are dense, so a short Spec could otherwise ask for gigabytes.
	maxResourceCells = 20_000_000 // resources × (nodes + executors)
	maxAllowedCells  = 20_000_000 // nodes matched by all the distinct "nodes" lists
)

// Size counts a problem's parts against the limits. A reader keeps one as it goes, so as to stop
// early. Each method returns the limit that is passed as a message, or "".
type Size struct{ nodes, topologies, executors int }

// AddNodes counts a node or a group.
func (s *Size) AddNodes(n *NodeSpec) string {
	return grow(&s.nodes, n.Count, MaxNodes, "the problem passes the limit of 50,000 nodes")
}

// AddTopology counts a topology, which needs an executor.
func (s *Size) AddTopology() string { return grow(&s.topologies, 1, MaxExecutors, tooManyExecutors) }

// AddComponent counts a component's executors.
func (s *Size) AddComponent(c *ComponentSpec) string {
	return grow(&s.executors, c.Executors, MaxExecutors, tooManyExecutors)
}

const tooManyExecutors = "the problem passes the limit of 500,000 executors"

func grow(total *int, count, limit int, message string) string {
	if count = max(count, 1); count > limit-*total {
		return message
	}
	*total += count
	return ""
}
