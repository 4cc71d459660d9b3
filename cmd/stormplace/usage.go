package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"stormplace/placement"
)

// describe joins a command's explanation and its examples for --help. A test runs the examples.
func describe(text string, examples ...string) string {
	return text + "\n\nExamples:\n  " + strings.Join(examples, "\n  ")
}

// misuse is a fault in the command line.
func misuse(c *cli.Context, format string, args ...any) error {
	return badInput(fmt.Errorf("%w\nRun \"%s --help\" for usage", fmt.Errorf(format, args...), c.Command.HelpName))
}

func onUsageError(c *cli.Context, err error, _ bool) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !unknown {
		return misuse(c, "%s", strings.Replace(err.Error(), "for flag -", "for --", 1))
	}
	return misuse(c, "no flag --%s%s", name, didYouMean("--"+name, flagNames(c.Command)))
}

func flagNames(command *cli.Command) (names []string) {
	for _, flag := range command.VisibleFlags() {
		names = append(names, "--"+flag.Names()[0])
	}
	return names
}

func commandNames(command *cli.Command) (names []string) {
	for _, sub := range command.VisibleCommands() {
		names = append(names, sub.Name)
	}
	return names
}

// chooseCommand runs when no command, or no known one, was given.
func chooseCommand(c *cli.Context) error {
	known := commandNames(c.Command)
	if !c.Args().Present() {
		return misuse(c, "name a command: %s", strings.Join(known, ", "))
	}
	return misuse(c, "no command %q%s", c.Args().First(), didYouMean(c.Args().First(), known))
}

func didYouMean(name string, known []string) string {
	if hint := placement.Suggest(name, known); hint != "" {
		return "; " + hint
	}
	return ""
}

// operands returns the command's arguments, one for each name.
func operands(c *cli.Context, names ...string) ([]string, error) {
	args := c.Args().Slice()
	if len(args) < len(names) {
		return nil, misuse(c, "missing %s", strings.Join(names[len(args):], " and "))
	}
	if len(args) > len(names) {
		return nil, misuse(c, "unexpected argument %q", args[len(names)])
	}
	return args, nil
}

// onlyChoice returns the command's one argument, which is one of some words.
func onlyChoice(c *cli.Context, name string, choices ...string) (string, error) {
	args, err := operands(c, name+": "+list(choices))
	if err != nil {
		return "", err
	}
	choice, err := oneOf(choices...)(args[0])
	if err != nil {
		return "", misuse(c, "unknown %s %q: %w", strings.ToLower(name), args[0], err)
	}
	return choice, nil
}

// flagsFirst moves a command's flags ahead of its operands, since the parser stops at the first
// operand.
func flagsFirst(commands []*cli.Command, args []string) []string {
	if len(args) == 0 {
		return nil
	}
	at := slices.IndexFunc(commands, func(command *cli.Command) bool { return command.HasName(args[0]) })
	if at < 0 || commands[at].SkipFlagParsing {
		return args
	}
	command, flags := commands[at], args[:1:1]
	if len(command.Subcommands) > 0 {
		return append(flags, flagsFirst(command.Subcommands, args[1:])...)
	}
	rest := []string{"--"}
	for i := 1; i < len(args); i++ {
		name := strings.TrimLeft(args[i], "-")
		switch {
		case args[i] == "--":
			return slices.Concat(flags, rest, args[i+1:])
		case args[i] == "-" || name == args[i]:
			rest = append(rest, args[i])
		case slices.Contains(cli.HelpFlag.Names(), name):
			return []string{args[0], args[i]}
		case !takesValue(command, name):
			flags = append(flags, args[i])
		case i+1 == len(args):
			return append(flags, args[i]) // the parser reports the missing value
		default:
			flags = append(flags, args[i], args[i+1])
			i++
		}
	}
	return append(flags, rest...)
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		documented, ok := flag.(cli.DocGenerationFlag)
		return ok && documented.TakesValue() && slices.Contains(flag.Names(), name)
	})
}
