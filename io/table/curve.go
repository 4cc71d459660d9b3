package table

import (
	"fmt"
	"slices"
	"strconv"

	"stormplace/io/summary"
	"stormplace/placement"
	"stormplace/solve/study"
)

// axis is how a curve's limits read.
type axis struct {
	title    string
	tightest string // opens the verdict, with the first limit in it
	text     func(float64) string
}

func axisOf(name study.Axis) axis {
	switch name {
	case study.Utilization:
		return axis{"max utilization", "the most even plan keeps every node within %s", exactPercent}
	case study.Moves:
		return axis{"max moves", "the fewest moves that give a valid plan: %s", Number[float64]}
	case study.Nodes:
		return axis{"nodes", "the fewest nodes of the group that hold everything: %s", Number[float64]}
	}
	return axis{string(name), "the lowest " + string(name) + " with a plan is %s", Number[float64]}
}

// exactPercent writes a limit so that it can be typed as a flag.
func exactPercent(share float64) string { return strconv.FormatFloat(100*share, 'g', 10, 64) + "%" }

// Curve writes how tight the limit can be, then a line for each point.
func (p *Page) Curve(curve summary.Curve) {
	axis := axisOf(curve.Axis)
	p.CurveVerdict(curve)
	if !slices.ContainsFunc(curve.Points, hasPlan) {
		return
	}
	best := curve.Points[len(curve.Points)-1]
	gpus := slices.ContainsFunc(curve.Points, func(point summary.Point) bool { return point.WithoutGPU > 0 })
	var cells [][]string
	for _, point := range curve.Points {
		row, above := point.Row, ""
		if point.Valid() && best.Valid() && point.WithoutGPU == best.WithoutGPU && best.InterNodeTraffic > 0 {
			above = excess(point.InterNodeTraffic/best.InterNodeTraffic - 1)
		}
		cells = append(cells, []string{
			axis.text(point.Limit), string(row.Status), when(gpus, optional(row.WithoutGPU, Number)),
			optional(row.InterNodeTraffic, Number), above, optional(row.Bound, Number), optional(row.Gap, gap),
			optional(point.Moves, Number), optional(row.NodesUsed, Number), peak(row), Seconds(row.Seconds),
		})
	}
	p.Table([]Column{
		Figures(axis.title), Text("status"), Figures("no GPU"), Figures("inter-node"), Figures("over last"), Figures("bound"),
		Figures("gap"), Figures("moves"), Figures("nodes used"), Figures("peak"), Figures("time"),
	}, cells)
}

func hasPlan(point summary.Point) bool { return point.Valid() }

// CurveVerdict writes the tightest limit that has a plan and whether that is proven, or why none has.
func (p *Page) CurveVerdict(curve summary.Curve) {
	axis := axisOf(curve.Axis)
	at := slices.IndexFunc(curve.Points, hasPlan)
	if at < 0 {
		p.PlanVerdict(summary.Plan{Plan: curve.Points[len(curve.Points)-1].Plan})
		return
	}
	first, last := curve.Points[at], curve.Points[len(curve.Points)-1]
	status, proof := placement.Optimal, "proven: nothing lower has a plan"
	if curve.Floor < first.Limit {
		status, proof = placement.Feasible, "not proven lowest: only what is below "+axis.text(curve.Floor)+" is ruled out"
	}
	if slices.ContainsFunc(curve.Points[at:], func(point summary.Point) bool { return point.Status != placement.Optimal }) {
		status = placement.Feasible
	}
	p.Verdict(status, axis.tightest, axis.text(first.Limit))
	traffic := "inter-node traffic " + Number(first.InterNodeTraffic)
	p.facts(proof, traffic+when(last.Limit > first.Limit, fmt.Sprintf(" there, and %s at %s", Number(last.InterNodeTraffic), axis.text(last.Limit))))
}
