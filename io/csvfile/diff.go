package csvfile

import (
	"io"
	"slices"

	"stormplace/solve/replan"
)

// WriteDiff writes a line for each executor that moves, then one without "from" for each that is placed.
func WriteDiff(w io.Writer, diff replan.Diff) error {
	file := NewWriter(w, "topology", "executor", "from", "to")
	for _, move := range slices.Concat(diff.Moves, diff.Placed) {
		file.Record(move.Topology, move.Executor, move.From, move.To)
	}
	return file.Flush()
}
