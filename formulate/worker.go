package formulate

// FitsWorker reports whether one worker may hold the counts.
func (t *Topology) FitsWorker(counts []Count) bool {
	for _, mix := range t.Mixes {
		if !mix.Holds(t.Count(mix.A, counts), t.Count(mix.B, counts)) {
			return false
		}
	}
	return t.WithinWorkerRows(counts)
}

// WithinWorkerRows is FitsWorker without the mixes.
func (t *Topology) WithinWorkerRows(counts []Count) bool {
	for i := range t.WorkerRows {
		row, sum := &t.WorkerRows[i], 0.0
		for _, count := range counts {
			sum += row.Weight[count.Class] * float64(count.N)
		}
		if sum > row.Limit {
			return false
		}
	}
	return true
}

// AddCounts appends a + times × b to sum. Both are in order of class, and so is the result.
func AddCounts(sum, a, b []Count, times int) []Count {
	for _, count := range b {
		for len(a) > 0 && a[0].Class < count.Class {
			sum, a = append(sum, a[0]), a[1:]
		}
		count.N *= times
		if len(a) > 0 && a[0].Class == count.Class {
			count.N, a = count.N+a[0].N, a[1:]
		}
		if count.N != 0 {
			sum = append(sum, count)
		}
	}
	return append(sum, a...)
}
