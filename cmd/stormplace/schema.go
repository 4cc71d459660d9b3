package main

import (
	"github.com/urfave/cli/v2"

	"stormplace/io/schema"
)

func schemaCommand() *cli.Command {
	return &cli.Command{
		Name:      "schema",
		Usage:     "print the JSON Schema of problem or plan files",
		ArgsUsage: "problem|plan",
		Description: describe(`Name the saved schema in a file's "$schema", and editors complete and check its fields.`,
			"stormplace schema problem -o problem.schema.json"),
		Flags:  []cli.Flag{outputFlag()},
		Action: runSchema,
	}
}

func runSchema(c *cli.Context) error {
	kind, err := onlyChoice(c, "KIND", "problem", "plan")
	if err != nil {
		return err
	}
	if kind == "plan" {
		return writeOutput(c, schema.WritePlan)
	}
	return writeOutput(c, schema.WriteProblem)
}
