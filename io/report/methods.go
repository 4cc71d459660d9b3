package report

import (
	"slices"

	"stormplace/io/summary"
	"stormplace/io/table"
	"stormplace/solve"
)

const maxMethods = 20

// methods is the terminal's table of a comparison, with a bar in each row.
type methods struct {
	Titles  []string
	Rows    []method
	More    int
	Bound   float64 // as a share of the longest bar
	Caveat  string
	Remarks []table.Note
}

type method struct {
	summary.Row
	About   string
	Shown   bool    // the rest of the page is of this plan
	Bar     float64 // as a share of the longest
	Figures []string
}

func newMethods(plan summary.Plan, all []summary.Row) *methods {
	rows := first(all, maxMethods)
	m := &methods{More: len(all) - len(rows), Caveat: table.Caveat(plan, rows), Remarks: table.Remarks(plan, rows)}
	// A lone plan has nothing to be held against, and a proof that none exists speaks for all methods.
	if len(rows) < 2 || !plan.Placed() && !slices.ContainsFunc(rows, func(row summary.Row) bool { return row.Status != plan.Status }) {
		return m
	}
	longest := 0.0
	for _, row := range rows {
		if row.InterNodeTraffic != nil {
			longest = max(longest, *row.InterNodeTraffic)
		}
	}
	for _, row := range rows {
		entry := method{Row: row, About: about(solve.Method(row.Method)), Shown: row.Method == plan.Method}
		if row.InterNodeTraffic != nil {
			entry.Bar = summary.Ratio(*row.InterNodeTraffic, longest)
		}
		if row.Bound != nil && row.Valid() {
			m.Bound = summary.Ratio(*row.Bound, longest)
		}
		m.Rows = append(m.Rows, entry)
	}
	columns, cells := table.Methods(plan, rows)
	const named = 2 // the method and its status have cells of their own
	for c := named; c < len(columns); c++ {
		if table.Blank(cells, c) {
			continue
		}
		m.Titles = append(m.Titles, columns[c].Title)
		for r := range rows {
			m.Rows[r].Figures = append(m.Rows[r].Figures, cells[r][c])
		}
	}
	return m
}

func about(method solve.Method) string {
	switch method {
	case solve.ILP:
		return "integer program"
	case solve.Search:
		return "local search"
	case solve.Greedy:
		return "baseline"
	case solve.GStorm:
		return "G-Storm"
	case solve.Even:
		return "Storm’s default"
	}
	return "from a file"
}
