package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
)

// parsed is a flag's value, checked as the command line is read.
type parsed[T any] struct {
	value   T
	text    string
	parse   func(string) (T, error)
	choices []string // for shell completion
}

func (p *parsed[T]) words() []string { return p.choices }

func (p *parsed[T]) Set(text string) (err error) {
	p.text = text
	p.value, err = p.parse(text)
	return err
}

func (p *parsed[T]) String() string { return p.text }

// newFlag declares a flag that parse reads. With no default, an absent flag has T's zero value.
// A `WORD` in the usage names the value in the help.
func newFlag[T any](name, usage, byDefault string, parse func(string) (T, error)) *cli.GenericFlag {
	value := &parsed[T]{parse: parse}
	if byDefault != "" {
		if err := value.Set(byDefault); err != nil {
			panic(err)
		}
	}
	return &cli.GenericFlag{Name: name, Usage: usage, Value: value}
}

// valueOf returns the value of a flag made by newFlag, or T's zero value if the command lacks it.
func valueOf[T any](c *cli.Context, name string) (value T) {
	if flag := c.Generic(name); flag != nil {
		return flag.(*parsed[T]).value
	}
	return value
}

// choiceFlag declares a flag that takes one of some words, by default the first.
func choiceFlag[T ~string](name, usage string, choices ...T) *cli.GenericFlag {
	flag := newFlag(name, usage+": "+list(choices), string(choices[0]), oneOf(choices...))
	flag.Value.(*parsed[T]).choices = texts(choices)
	return flag
}

func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		if !slices.Contains(choices, T(text)) {
			return "", fmt.Errorf("want %s", list(choices))
		}
		return T(text), nil
	}
}

// list writes "a, b or c".
func list[T ~string](words []T) string {
	last := len(words) - 1
	if last == 0 {
		return string(words[0])
	}
	return strings.Join(texts(words[:last]), ", ") + " or " + string(words[last])
}

func texts[T ~string](words []T) []string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = string(word)
	}
	return plain
}

func atLeast(least int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.ParseInt(text, 10, 32)
		if err != nil || int(n) < least {
			return 0, fmt.Errorf("want a whole number from %d to %d", least, math.MaxInt32)
		}
		return int(n), nil
	}
}

func parseSeed(text string) (uint64, error) {
	// Plans record the seed, and many JSON readers round numbers beyond 2^53.
	seed, err := strconv.ParseUint(text, 10, 53)
	if err != nil {
		return 0, errors.New("want a whole number from 0, below 2^53")
	}
	return seed, nil
}

// parseShare reads a fraction from 0 to 1, or a percentage.
func parseShare(text string) (float64, error) {
	number, percent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		share /= 100
	}
	if err != nil || math.IsNaN(share) || share < 0 || share > 1 {
		return 0, errors.New("want a fraction from 0 to 1, or a percentage such as 5%")
	}
	return share, nil
}

// parseTimeLimit reads a duration or a number of seconds. "none" is 0.
func parseTimeLimit(text string) (time.Duration, error) {
	if text == "none" {
		return 0, nil
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		text = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 {
		return 0, errors.New(`want a time above 0, such as 10, 500ms or 2m, or "none"`)
	}
	return limit, nil
}

// namedPath is the value of a flag such as --plan NAME=FILE.
type namedPath struct{ name, path string }

// namedPaths reads a repeatable NAME=PATH flag, whose names must differ from each other and from
// those already taken.
func namedPaths[T ~string](c *cli.Context, flag string, taken []T) ([]namedPath, error) {
	return splitPaths(c, flag, taken, cutName)
}

func cutName(text string) (name, path string) {
	name, path, _ = strings.Cut(text, "=")
	return name, path
}

func splitPaths[T ~string](c *cli.Context, flag string, taken []T, split func(string) (name, path string)) ([]namedPath, error) {
	var pairs []namedPath
	for _, text := range c.StringSlice(flag) {
		name, path := split(text)
		if name == "" || path == "" {
			return nil, misuse(c, "--%s %q: want NAME=PATH", flag, text)
		}
		if slices.Contains(taken, T(name)) {
			return nil, misuse(c, "--%s %q: the name %q is taken", flag, text, name)
		}
		taken = append(slices.Clip(taken), T(name))
		pairs = append(pairs, namedPath{name, path})
	}
	return pairs, nil
}
