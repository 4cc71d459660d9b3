package formulate_test

import (
	"testing"

	"stormplace/formulate"
)

// Each thread has a packer of its own, so work that depended on its memory would not repeat.
func TestRememberedPackingCountsTheSameWork(t *testing.T) {
	topology := &formulate.Topology{WorkerRows: []formulate.WorkerRow{
		{Weight: []float64{1, 1}, Limit: 6}, {Weight: []float64{4, 3}, Limit: 10},
	}}
	counts := []formulate.Count{{Class: 0, N: 2}, {Class: 1, N: 4}} // first fit needs three workers
	var packer formulate.Packer
	var work [2]int
	for i := range work {
		if verdict := packer.Packs(topology, counts, 2); verdict != formulate.Yes {
			t.Fatalf("verdict %d, want Yes", verdict)
		}
		work[i] = packer.TakeWork()
	}
	if work[0] != work[1] {
		t.Errorf("work %d at first, %d when remembered", work[0], work[1])
	}
}
