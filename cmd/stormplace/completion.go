package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// completionScripts ask the command "complete" for the words that may come next, and fall back
// on file names.
func completionScripts() map[string]string {
	return map[string]string{
		"bash": `_stormplace() {
  COMPREPLY=($("${COMP_WORDS[0]}" complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _stormplace stormplace`,
		"zsh": `#compdef stormplace
_stormplace() {
  local -a found=($(${words[1]} complete "${(@)words[2,CURRENT]}" 2>/dev/null))
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _stormplace stormplace`,
		"fish": `complete -c stormplace -a '(stormplace complete (commandline -opc)[2..] "$(commandline -ct)")'`,
	}
}

func completionCommand() *cli.Command {
	shells := slices.Sorted(maps.Keys(completionScripts()))
	return &cli.Command{
		Name:      "completion",
		Usage:     "print the script that completes commands and flags in a shell",
		ArgsUsage: strings.Join(shells, "|"),
		Description: describe("Load it from the shell's start-up file.",
			"source <(stormplace completion bash)"),
		Action: func(c *cli.Context) error {
			shell, err := onlyChoice(c, "SHELL", shells...)
			if err == nil {
				_, err = fmt.Println(completionScripts()[shell])
			}
			return err
		},
	}
}

// completeCommand prints the words that its last argument could be the start of.
func completeCommand() *cli.Command {
	return &cli.Command{
		Name: "complete", Hidden: true, SkipFlagParsing: true, HideHelp: true,
		Action: func(c *cli.Context) error {
			words := append([]string{c.App.Name}, c.Args().Slice()...)
			for _, word := range nextWords(&cli.Command{Subcommands: c.App.Commands}, words) {
				if strings.HasPrefix(word, words[len(words)-1]) {
					fmt.Println(word)
				}
			}
			return nil
		},
	}
}

// nextWords lists what may stand in place of the last word of a line that starts with command.
func nextWords(command *cli.Command, words []string) (next []string) {
	if len(words) < 2 {
		return nil
	}
	if sub := command.Command(words[1]); sub != nil && len(words) > 2 {
		return nextWords(sub, words[1:])
	}
	previous, last := words[len(words)-2], words[len(words)-1]
	for _, flag := range command.VisibleFlags() {
		if generic, ok := flag.(*cli.GenericFlag); ok && previous == "--"+generic.Name {
			return generic.Value.(interface{ words() []string }).words()
		}
	}
	switch {
	case strings.HasPrefix(last, "-"):
		return flagNames(command)
	case len(words) == 2 && strings.Contains(command.ArgsUsage, "|") && !strings.Contains(command.ArgsUsage, " "):
		return strings.Split(strings.Trim(command.ArgsUsage, "[]"), "|")
	case len(words) == 2:
		return commandNames(command)
	}
	return nil
}
