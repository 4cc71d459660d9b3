package main

import "github.com/urfave/cli/v2"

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
	return showPlan(c, problem, problem.Evaluate(plan))
}
