package pattern

import (
	"cmp"
	"context"
	"math"
	"slices"

	"stormplace/formulate"
	"stormplace/solve/lp"
	"stormplace/solve/pricing"
)

const (
	// typicalCost is what an average node costs in the LP's unit, far above its tolerances.
	typicalCost = 1000
	// fractional is the distance from a whole number past which a value is not whole.
	fractional = 1e-6
	// roundingError is a few times the share by which one product or sum may be off.
	roundingError = 1e-15
)

// master is the LP that chooses how many nodes take each known pattern. Slack columns let it break
// any row at a penalty, so it always has a solution.
type master struct {
	model       *formulate.Model
	relaxation  lp.Relaxation
	unit        float64 // of the objective, for each unit of the LP's
	nodesNeeded float64
	rows        []row
	fixedRows   int     // the rows before those of terms
	demandRow   [][]int // by topology and demand, or -1
	workerRow   []int   // by topology, or -1
	kindRow     []int   // by kind, or -1
	firstQuota  int
	columns     []*column
	known       map[columnKey]bool
	work        int

	edits int // since the last solve, each worth a pivot or so

	// The last solution, in the objective's unit.
	objective float64
	values    []float64
	duals     []float64
}

type row struct {
	lower, upper float64
	term         *pricing.Term
	// Its dual stays within width of centre; see box.go.
	centre, width float64
	lastUsed      int // the work at which it last had a dual
}

// column is a pattern or, with a sign, a row's slack.
type column struct {
	pricing.Column
	cost float64 // in the LP's unit
	key  columnKey
	row  int
	sign float64
}

type columnKey struct {
	kind    int
	pattern string
}

func (c *column) slack() bool { return c.sign != 0 }

// newMaster takes a good layout, or nil, to guess the objective's scale and the duals by.
func newMaster(model *formulate.Model, solver lp.Solver, start formulate.Layout) *master {
	typical := model.MostCost()
	if start != nil {
		typical = model.Cost(start)
	}
	m := &master{model: model, relaxation: solver.Relax(), known: map[columnKey]bool{}}
	m.nodesNeeded = float64(model.NodesNeeded())
	m.unit = cmp.Or(typical, 1) / m.nodesNeeded / typicalCost
	for i := range model.Topologies {
		t := &model.Topologies[i]
		m.demandRow = append(m.demandRow, make([]int, len(t.Demands)))
		for d, demand := range t.Demands {
			m.demandRow[i][d] = m.addEquation(demand.Count)
		}
		m.workerRow = append(m.workerRow, m.addEquation(t.Workers))
	}
	for _, kind := range model.Kinds {
		m.kindRow = append(m.kindRow, -1)
		if len(kind.Nodes) > 0 {
			m.kindRow[len(m.kindRow)-1] = m.addRow(row{lower: math.Inf(-1), upper: float64(len(kind.Nodes))}, nil, nil)
		}
	}
	m.firstQuota = len(m.rows)
	for _, quota := range model.Quotas {
		m.addSlacks(m.addRow(row{lower: float64(quota.Need), upper: math.Inf(1)}, nil, nil), 1)
	}
	m.fixedRows = len(m.rows)
	m.guessBox(start)
	return m
}

func (m *master) addEquation(count int) int {
	if count == 0 {
		return -1
	}
	r := m.addRow(row{lower: float64(count), upper: float64(count)}, nil, nil)
	m.addSlacks(r, 1, -1)
	return r
}

func (m *master) addRow(r row, columns []int, weights []float64) int {
	r.lastUsed = m.work
	m.rows = append(m.rows, r)
	m.relaxation.AddRow(lp.Row{Lower: r.lower, Upper: r.upper}, columns, weights)
	return len(m.rows) - 1
}

func (m *master) addSlacks(row int, signs ...float64) {
	m.rows[row].width = firstWidth
	added := make([]lp.Column, len(signs))
	for i, sign := range signs {
		m.columns = append(m.columns, &column{cost: firstWidth, row: row, sign: sign})
		added[i] = lp.Column{Cost: firstWidth, Upper: math.Inf(1), Entries: []lp.Entry{{Row: row, Weight: sign}}}
	}
	m.relaxation.AddColumns(added)
}

// termRow finds or adds the row of a term. A new one has no bounds.
func (m *master) termRow(term *pricing.Term) int {
	if r := slices.IndexFunc(m.rows, func(r row) bool { return r.term != nil && r.term.Equal(term) }); r >= 0 {
		return r
	}
	var columns []int
	var weights []float64
	for j, c := range m.columns {
		if c.slack() {
			continue
		}
		if weight := term.Weight(m.model, c.Kind, c.Pattern); weight != 0 {
			columns, weights = append(columns, j), append(weights, weight)
		}
	}
	m.work += 30 * len(m.columns)
	r := m.addRow(row{lower: math.Inf(-1), upper: math.Inf(1), term: term}, columns, weights)
	if term.Rounding.Over == 0 {
		m.addSlacks(r, 1)
	}
	return r
}

func (m *master) setBounds(r int, lower, upper float64) {
	if here := &m.rows[r]; here.lower != lower || here.upper != upper {
		here.lower, here.upper, here.lastUsed = lower, upper, m.work
		m.relaxation.SetRowBounds(r, lower, upper)
		m.edits += 3
	}
}

// add gives the master the columns that it lacks, and returns their number.
func (m *master) add(candidates []pricing.Column) int {
	var added []lp.Column
	for _, candidate := range candidates {
		key := columnKey{candidate.Kind, candidate.Pattern.Key()}
		if m.known[key] || len(candidate.Pattern) == 0 {
			continue
		}
		m.known[key] = true
		c := &column{Column: candidate, key: key, cost: m.model.PatternCost(candidate.Pattern) / m.unit}
		m.columns = append(m.columns, c)
		added = append(added, lp.Column{Cost: c.cost, Upper: math.Inf(1), Entries: m.entriesOf(c)})
	}
	m.relaxation.AddColumns(added)
	m.edits += 2 * len(added)
	m.work += len(candidates)*200 + len(added)*(500+20*(len(m.rows)-m.fixedRows))
	return len(added)
}

func (m *master) entriesOf(c *column) []lp.Entry {
	entries := make([]lp.Entry, 0, 16)
	put := func(row int, weight float64) {
		if last := len(entries) - 1; last >= 0 && entries[last].Row == row {
			entries[last].Weight += weight // the two classes of one demand
		} else if row >= 0 && weight != 0 {
			entries = append(entries, lp.Entry{Row: row, Weight: weight})
		}
	}
	for _, piece := range c.Pattern {
		classes := m.model.Topologies[piece.Topology].Classes
		for _, count := range piece.Counts {
			put(m.demandRow[piece.Topology][classes[count.Class].Demand], float64(count.N))
		}
		put(m.workerRow[piece.Topology], float64(piece.Workers))
	}
	put(m.kindRow[c.Kind], 1)
	for q := range m.model.Quotas {
		put(m.firstQuota+q, float64(m.model.Earned(&m.model.Quotas[q], c.Kind, c.Pattern)))
	}
	for r := m.fixedRows; r < len(m.rows); r++ {
		put(r, m.rows[r].term.Weight(m.model, c.Kind, c.Pattern))
	}
	return entries
}

// addLayout adds the pattern of each node.
func (m *master) addLayout(layout formulate.Layout) {
	columns := make([]pricing.Column, len(layout))
	for node, pattern := range layout {
		columns[node] = pricing.Column{Kind: m.model.KindOf[node], Pattern: pattern}
	}
	m.add(columns)
}

// probe solves the LP for its objective alone; NaN if that fails.
func (m *master) probe(ctx context.Context) (lp.Solution, float64) {
	solution := m.relaxation.Solve(ctx)
	pivots := 4 + min(m.edits, 2*len(m.rows))
	m.work, m.edits = m.work+2000+pivots*(len(m.rows)*(20+len(m.rows)/6)+3*len(m.columns)), 0
	if solution.Status != lp.Optimal {
		return solution, math.NaN()
	}
	return solution, solution.Objective * m.unit
}

// solve reports whether the LP was solved. It keeps only duals of the sign that a bound needs.
func (m *master) solve(ctx context.Context) bool {
	solution, objective := m.probe(ctx)
	if math.IsNaN(objective) {
		return false
	}
	m.objective, m.values, m.duals = objective, append(m.values[:0], solution.Values...), m.duals[:0]
	for r, dual := range solution.Duals {
		if m.duals = append(m.duals, m.rows[r].signed(dual*m.unit)); m.duals[r] != 0 {
			m.rows[r].lastUsed = m.work
		}
	}
	return true
}

// signed is the dual, or 0 if the row has no bound on that side.
func (r *row) signed(dual float64) float64 {
	if dual > 0 && math.IsInf(r.lower, 0) || dual < 0 && math.IsInf(r.upper, 0) {
		return 0
	}
	return dual
}

// prices returns the duals as pricing reads them, and the value above which a column of each kind
// improves the LP.
func (m *master) prices() (prices *pricing.Prices, thresholds []float64) {
	duals := m.duals
	of := func(rows []int, sign float64) []float64 {
		values := make([]float64, len(rows))
		for i, r := range rows {
			if r >= 0 {
				values[i] = sign * duals[r]
			}
		}
		return values
	}
	prices = &pricing.Prices{Workers: of(m.workerRow, 1), Quotas: slices.Clone(duals[m.firstQuota:m.fixedRows])}
	for _, rows := range m.demandRow {
		prices.Demands = append(prices.Demands, of(rows, 1))
	}
	for r := m.fixedRows; r < len(duals); r++ {
		if duals[r] != 0 {
			prices.Terms = append(prices.Terms, pricing.PricedTerm{Term: m.rows[r].term, Price: duals[r]})
		}
	}
	return prices, of(m.kindRow, -1)
}

// bound is Lagrange's: with any duals, no layout that keeps the rows costs less than what the
// rows are worth, less the most that each node can earn. It does not rest on the LP solver.
func (m *master) bound(ceilings []float64) float64 {
	duals := slices.Clone(m.duals)
	for k, r := range m.kindRow {
		if r >= 0 {
			duals[r] = -max(0, ceilings[k])
		}
	}
	bound, magnitude := 0.0, 0.0
	for r, dual := range duals {
		worth := 0.0
		if dual > 0 {
			worth = dual * m.rows[r].lower
		} else if dual < 0 {
			worth = dual * m.rows[r].upper
		}
		bound, magnitude = bound+worth, magnitude+math.Abs(worth)
	}
	return bound - magnitude*roundingError*math.Sqrt(float64(len(duals)))
}

// used lists the patterns that the last solution takes, and how many of each.
func (m *master) used() (columns []pricing.Column, amounts []float64) {
	for j, value := range m.values {
		if c := m.columns[j]; value > fractional && !c.slack() {
			columns, amounts = append(columns, c.Column), append(amounts, value)
		}
	}
	return columns, amounts
}

// drop removes the columns that a test picks. The last solution then no longer holds.
func (m *master) drop(picks func(j int, c *column) bool) {
	var dropped []int
	kept := m.columns[:0]
	for j, c := range m.columns {
		if picks(j, c) {
			dropped = append(dropped, j)
			delete(m.known, c.key)
		} else {
			kept = append(kept, c)
		}
	}
	m.columns, m.values = kept, m.values[:0]
	m.relaxation.DeleteColumns(dropped)
}

// dropCostlyColumns keeps, once the columns are many, the three fifths of least reduced cost.
func (m *master) dropCostlyColumns() {
	if len(m.columns) < 300+12*len(m.rows) || len(m.duals) != len(m.rows) {
		return
	}
	reduced := make([]float64, len(m.columns))
	for j, c := range m.columns {
		if !c.slack() {
			reduced[j] = c.cost * m.unit
			for _, e := range m.entriesOf(c) {
				reduced[j] -= e.Weight * m.duals[e.Row]
			}
		}
	}
	limit := max(slices.Sorted(slices.Values(reduced))[len(reduced)*3/5], fractional*m.unit)
	m.drop(func(j int, _ *column) bool { return reduced[j] > limit })
}

// dropIdleRows keeps the rows of terms that bind, and the given number of others, latest first.
func (m *master) dropIdleRows(keep int, needed func(r *row) bool) {
	var idle []int
	for r := m.fixedRows; r < len(m.rows); r++ {
		if !needed(&m.rows[r]) {
			idle = append(idle, r)
		}
	}
	if len(idle) <= 2*keep {
		return
	}
	slices.SortStableFunc(idle, func(a, b int) int { return cmp.Compare(m.rows[b].lastUsed, m.rows[a].lastUsed) })
	idle = idle[keep:]
	slices.Sort(idle)
	m.drop(func(_ int, c *column) bool {
		before, dropped := slices.BinarySearch(idle, c.row)
		c.row -= before
		return dropped
	})
	for _, r := range slices.Backward(idle) {
		m.rows = slices.Delete(m.rows, r, r+1)
	}
	m.duals = m.duals[:0]
	m.relaxation.DeleteRows(idle)
}
