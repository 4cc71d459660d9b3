package formulate

import (
	"cmp"
	"math"
	"slices"

	"stormplace/placement"
)

// Verdict answers a question that a bounded search may leave open.
type Verdict int

// The verdicts. Undecided counts as Yes for a bound, and as No for a plan.
const (
	Yes Verdict = iota + 1
	No
	Undecided
)

const (
	// packSteps bounds one exact search. It is fixed, so that a verdict never depends on who asks.
	packSteps = 20_000
	// workPerStep is about the nanoseconds that a step takes.
	workPerStep = 20
	// maxRemembered bounds the memory that a Packer keeps.
	maxRemembered = 1 << 16
)

// Packer divides a piece's executors among its workers. Its zero value is ready; one goroutine
// uses it at a time.
//
// If counts pack into some number of workers, they pack into any larger number up to one for each
// executor: a worker with several components can give up all of one, which breaks no Mix.
type Packer struct {
	topology *Topology
	items    []item // largest first
	used     []float64
	inGroup  []int // by group, in the worker being filled
	steps    int
	answers  map[packQuestion]packAnswer
	work     int
}

type item struct {
	class, left int
	size        float64 // its largest share of a worker
}

type packQuestion struct {
	topology *WorkerRow // copies of a topology share their rows
	piece    string
}

type packAnswer struct {
	verdict Verdict
	steps   int
}

// CountsOnly reports whether the cap on executors is the only rule on a worker.
func (t *Topology) CountsOnly() bool { return len(t.WorkerRows) == 1 && len(t.Mixes) == 0 }

// LeastWorkers is a quick lower bound on the workers that the counts need.
func (t *Topology) LeastWorkers(counts []Count) int {
	least := 0
	for _, rows := range [][]WorkerRow{t.WorkerRows, t.Implied} {
		for i := range rows {
			sum := 0.0
			for _, count := range counts {
				sum += rows[i].Weight[count.Class] * float64(count.N)
			}
			least = max(least, rows[i].Workers(sum))
		}
	}
	return least
}

// Workers is a lower bound on the workers that hold this sum of the row's weights.
func (r *WorkerRow) Workers(sum float64) int {
	if sum <= 0 {
		return 0
	}
	return int(math.Min(math.Ceil(sum/r.Limit*(1-roundingSlack)), placement.NoCap))
}

// Enough is a number of workers that the counts pack into, by first fit, or NoCap if none does.
func (p *Packer) Enough(t *Topology, counts []Count) int {
	if t.CountsOnly() {
		return t.LeastWorkers(counts)
	}
	p.start(t, counts)
	p.work += workPerStep * 4 * len(counts)
	return p.firstFit(nil)
}

// Packs reports whether the counts pack into exactly this many workers, none empty.
func (p *Packer) Packs(t *Topology, counts []Count, workers int) Verdict {
	if workers > Executors(counts) || workers < t.LeastWorkers(counts) {
		return No
	}
	if p.Enough(t, counts) <= workers {
		return Yes
	}
	question := packQuestion{&t.WorkerRows[0], Pattern{{Workers: workers, Counts: counts}}.Key()}
	answer, found := p.answers[question]
	if !found {
		if p.answers == nil || len(p.answers) >= maxRemembered {
			p.answers = map[packQuestion]packAnswer{}
		}
		_, answer.verdict = p.searchExactly(t, counts, workers)
		answer.steps = packSteps - p.steps
		p.answers[question] = answer
	}
	p.work += workPerStep * answer.steps // also when remembered, so that the count repeats
	return answer.verdict
}

// TakeWork returns the effort since the last call, in units of about a nanosecond.
func (p *Packer) TakeWork() int {
	work := p.work
	p.work = 0
	return work
}

// Pack returns the counts of each of the piece's workers, or nil unless Packs says Yes.
func (p *Packer) Pack(t *Topology, counts []Count, workers int) [][]Count {
	if workers > Executors(counts) {
		return nil
	}
	var packed [][]Count
	if p.start(t, counts); p.firstFit(&packed) > workers {
		if packed, _ = p.searchExactly(t, counts, workers); packed == nil {
			return nil
		}
	}
	for i := range packed {
		slices.SortFunc(packed[i], func(a, b Count) int { return cmp.Compare(a.Class, b.Class) })
	}
	for i := 0; len(packed) < workers; {
		if Executors(packed[i]) == 1 {
			i++
			continue
		}
		kept, given := t.halve(packed[i])
		packed[i] = kept
		packed = append(packed, given)
	}
	return packed
}

// halve splits a worker in two: it gives up its last component or, having only one, an executor.
func (t *Topology) halve(counts []Count) (kept, given []Count) {
	component := func(count Count) int { return t.Demands[t.Classes[count.Class].Demand].Component }
	last := counts[len(counts)-1]
	if cut := slices.IndexFunc(counts, func(c Count) bool { return component(c) == component(last) }); cut > 0 {
		return counts[:cut:cut], counts[cut:]
	}
	kept = slices.Clone(counts[:len(counts)-1])
	if last.N > 1 {
		kept = append(kept, Count{last.Class, last.N - 1})
	}
	return kept, []Count{{last.Class, 1}}
}

func (p *Packer) start(t *Topology, counts []Count) {
	p.topology, p.items = t, p.items[:0]
	for _, count := range counts {
		size := 0.0
		for i := range t.WorkerRows[1:] {
			if row := &t.WorkerRows[i+1]; row.Weight[count.Class] > 0 {
				size = max(size, row.Weight[count.Class]/row.Limit)
			}
		}
		p.items = append(p.items, item{count.Class, count.N, size})
	}
	slices.SortStableFunc(p.items, func(a, b item) int { return cmp.Compare(b.size, a.size) })
	p.used = slices.Grow(p.used[:0], len(t.WorkerRows))[:len(t.WorkerRows)]
	if len(p.inGroup) < len(t.Groups) {
		p.inGroup = make([]int, len(t.Groups))
	}
}

// firstFit fills one worker after another with the largest executors left, and counts them.
func (p *Packer) firstFit(packed *[][]Count) int {
	var buffer [16]Count
	workers := 0
	for first := p.firstLeft(0); first < len(p.items); first = p.firstLeft(first) {
		clear(p.used)
		taken, copies := buffer[:0], math.MaxInt // Class is an index of items here
		for i := first; i < len(p.items) && p.used[0] < p.topology.WorkerRows[0].Limit; i++ {
			if n := p.takeMost(p.items[i]); n > 0 {
				taken = append(taken, Count{i, n})
				copies = min(copies, p.items[i].left/n)
			}
		}
		if len(taken) == 0 {
			return placement.NoCap
		}
		for j, count := range taken {
			it := &p.items[count.Class]
			it.left -= copies * count.N
			p.countIn(it.class, -count.N)
			taken[j].Class = it.class
		}
		workers += copies
		for ; packed != nil && copies > 0; copies-- {
			*packed = append(*packed, slices.Clone(taken))
		}
	}
	return workers
}

func (p *Packer) firstLeft(from int) int {
	for from < len(p.items) && p.items[from].left == 0 {
		from++
	}
	return from
}

// takeMost adds as many of the item to the worker as keep it valid.
func (p *Packer) takeMost(it item) int {
	n := p.room(it, p.used)
	if n == 0 {
		return 0
	}
	for p.countIn(it.class, n); n > 0 && !p.mixesHold(); n-- {
		p.countIn(it.class, -1)
	}
	for r := range p.used {
		p.used[r] += p.topology.WorkerRows[r].Weight[it.class] * float64(n)
	}
	return n
}

// room is how many of the item fit by the worker rows.
func (p *Packer) room(it item, used []float64) int {
	n := it.left
	for r := 0; r < len(used) && n > 0; r++ {
		row := &p.topology.WorkerRows[r]
		if weight := row.Weight[it.class]; used[r]+weight*float64(n) > row.Limit {
			n = Times(weight, row.Limit, used[r])
		}
	}
	return n
}

func (p *Packer) countIn(class, n int) {
	if len(p.topology.Mixes) > 0 {
		for _, group := range p.topology.Classes[class].Groups {
			p.inGroup[group] += n
		}
	}
}

func (p *Packer) mixesHold() bool {
	for _, mix := range p.topology.Mixes {
		if !mix.Holds(p.inGroup[mix.A], p.inGroup[mix.B]) {
			return false
		}
	}
	return true
}

// Holds reports whether a node of the kind can hold the pattern as it stands.
func (p *Packer) Holds(m *Model, kind int, pattern Pattern) bool {
	return m.HasRoom(kind, pattern) && !slices.ContainsFunc(pattern, func(piece Piece) bool {
		return p.Packs(&m.Topologies[piece.Topology], piece.Counts, piece.Workers) != Yes
	})
}

// Settle reports whether a node of the kind can hold the pattern. It sets the number of workers
// of each piece whose topology leaves that free.
func (p *Packer) Settle(m *Model, kind int, pattern Pattern) Verdict {
	verdict := Yes
	for i, piece := range pattern {
		t := &m.Topologies[piece.Topology]
		if t.Workers == 0 {
			pattern[i].Workers = p.Enough(t, piece.Counts)
		} else if packs := p.Packs(t, piece.Counts, piece.Workers); packs == No {
			return No
		} else if packs == Undecided {
			verdict = Undecided
		}
	}
	if m.HasRoom(kind, pattern) {
		return verdict
	}
	hoped := slices.Clone(pattern)
	for i, piece := range pattern {
		if t := &m.Topologies[piece.Topology]; t.Workers == 0 {
			hoped[i].Workers, pattern[i].Workers = p.Fewest(t, piece.Counts)
		}
	}
	switch {
	case m.HasRoom(kind, pattern):
		return verdict
	case m.HasRoom(kind, hoped):
		return Undecided
	}
	return No
}

// Fewest brackets the fewest workers that the counts pack into. Both are NoCap if none does.
func (p *Packer) Fewest(t *Topology, counts []Count) (least, enough int) {
	for enough = p.Enough(t, counts); enough != placement.NoCap; enough-- {
		switch p.Packs(t, counts, enough-1) {
		case No:
			return enough, enough
		case Undecided:
			return t.LeastWorkers(counts), enough
		case Yes:
		}
	}
	return enough, enough
}
