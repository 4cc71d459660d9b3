package placement

// The limits of a problem. Past one, NewProblem refuses it before it allocates anything large.
const (
	MaxExecutors = 500_000
	MaxNodes     = 50_000
	MaxSlots     = 1024 // of one node
	MaxNumber    = 1e15 // whole numbers up to here are exact in a float64
	MaxNameBytes = 1024 // a name is repeated for each counted node and for each executor

	// A Problem's tables are dense, so a short Spec could otherwise ask for gigabytes.
	maxResourceCells = 4_000_000  // resources × (node entries + topologies + components)
	maxAllowedCells  = 20_000_000 // nodes matched by all the distinct "nodes" lists
)
