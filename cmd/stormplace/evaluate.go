package main

import (
	"github.com/urfave/cli/v2"

	"stormplace/placement"
)

func evaluateCommand() *cli.Command {
	return &cli.Command{
		Name:      "evaluate",
		Usage:     "check and score any plan",
		ArgsUsage: "PROBLEM PLAN",
		Description: describe("The plan needs only its workers. The result is that plan with its figures, and every rule\n"+
			"that it breaks.",
			"stormplace evaluate problem.json plan.json"),
		Flags:  append(limitFlags(), resultFlags()...),
		Action: runEvaluate,
	}
}

func runEvaluate(c *cli.Context) error {
	args, err := operands(c, "PROBLEM", "PLAN")
	if err != nil {
		return err
	}
	problem, err := readProblem(c, args[0])
	if err != nil {
		return err
	}
	plan, err := readPlan(c, args[1])
	if err != nil {
		return err
	}
	checked := problem.Evaluate(plan)
	warnIfForeign(args[1], plan, checked)
	return showPlan(c, problem, checked)
}

// warnIfForeign names the likely cause when a plan that was read turns out to break rules.
func warnIfForeign(path string, read, checked *placement.Plan) {
	if checked.Status == placement.Invalid && read.ProblemHash != "" && read.ProblemHash != checked.ProblemHash {
		note("warning: %s was made for another problem, or for this one before it changed", path)
	}
}
