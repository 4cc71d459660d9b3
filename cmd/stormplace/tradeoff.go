package main

import (
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"stormplace/io/csvfile"
	"stormplace/io/summary"
	"stormplace/io/table"
	"stormplace/solve/study"
)

func tradeoffCommand() *cli.Command {
	return &cli.Command{
		Name:      "tradeoff",
		Usage:     "show what even load costs in traffic",
		ArgsUsage: "PROBLEM",
		Description: describe("Solves at several limits on a node's utilisation, from the most even plan to the one with the\n"+
			"least traffic. To get the plan of one point, give its limit to solve --max-utilization.",
			"stormplace tradeoff problem.json",
			"stormplace tradeoff problem.json --points 10 -o curve.csv"),
		Flags:  slices.Concat([]cli.Flag{pointsFlag("6")}, solveFlags(), resultFlags()),
		Action: runTradeoff,
	}
}

func runTradeoff(c *cli.Context) error {
	problem, err := onlyProblem(c)
	if err != nil {
		return err
	}
	options := solveOptions(c)
	erase := watch(&options)
	curve, err := study.Tradeoff(c.Context, problem, valueOf[int](c, "points"), options)
	erase()
	if err != nil {
		return err
	}
	return showCurve(c, curve)
}

// maxPoints bounds the plans that a curve holds in memory.
const maxPoints = 100

func pointsFlag(byDefault string) cli.Flag {
	return newFlag("points", "solve at up to `N` points", byDefault, func(text string) (int, error) {
		points, err := strconv.Atoi(text)
		if err != nil || points < 2 || points > maxPoints {
			return 0, errors.New("want a whole number from 2 to " + strconv.Itoa(maxPoints))
		}
		return points, nil
	})
}

// showCurve writes a curve as the result, and ends the command as its loosest point asks.
func showCurve(c *cli.Context, curve study.Curve) error {
	figures := summary.OfCurve(curve)
	err := show(c, views{
		table: func(page *table.Page) { page.Curve(figures) },
		json:  asJSON(figures),
		csv:   func(w io.Writer) error { return csvfile.WriteCurve(w, figures) },
	})
	if err != nil {
		return err
	}
	if verdictHidden(c, curve.Loosest().Plan) {
		errorPage().CurveVerdict(figures)
	}
	return outcome(curve.Loosest().Plan)
}
