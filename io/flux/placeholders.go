package flux

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"stormplace/placement"
)

const envPrefix = "ENV-"

var (
	// lastPlaceholder is what Flux looks for in a line: from the last "${" to the last "}".
	lastPlaceholder = regexp.MustCompile(`^.*\$\{(.+)\}`)
	anyPlaceholder  = regexp.MustCompile(`\$\{([^{}]+)\}`)
	template        = regexp.MustCompile(`\{\{\s*[\w.|() -]+\}\}`) // Jinja's, left by a deployment tool that has not run
	listElement     = regexp.MustCompile(`^(.+)\[(\d+)\]$`)

	// A placeholder without a value is hidden from the YAML parser, to which "[${x}]" is an error,
	// behind its index between two private-use characters. Most are in places that do not matter.
	hidden = regexp.MustCompile("\uE000(\\d+)\uE001")
)

// filler fills placeholders as Flux does: in the text, before it is parsed, one to a line.
type filler struct {
	properties map[string]string
	env        func(string) (string, bool) // nil without --env-filter
	unfilled   []string                    // names, by index
}

// fill returns the text with its placeholders filled or hidden, and for each of its lines the line
// of the file, from 1: a value may hold line breaks.
func (f *filler) fill(text string) (filled string, lines []int, err error) {
	var out strings.Builder
	number := 0
	for line := range strings.Lines(text) {
		number++
		if strings.Contains(line, "${") {
			if line, err = f.fillLine(line); err != nil {
				return "", nil, err
			}
		}
		for range max(strings.Count(line, "\n"), 1) {
			lines = append(lines, number)
		}
		if out.WriteString(line); out.Len() > maxFileBytes {
			return "", nil, errTooLarge
		}
	}
	return out.String(), lines, nil
}

func (f *filler) fillLine(line string) (string, error) {
	match := lastPlaceholder.FindStringSubmatch(line)
	if match == nil {
		return line, nil
	}
	value, found := f.lookUp(match[1])
	if !found || template.MatchString(value) {
		return f.hide(line), nil
	}
	parts := strings.Split(line, "${"+match[1]+"}")
	if len(value)*(len(parts)-1) > maxFileBytes {
		return "", errTooLarge
	}
	return f.hide(strings.Join(parts, value)), nil
}

func (f *filler) lookUp(name string) (value string, found bool) {
	if variable, ok := strings.CutPrefix(name, envPrefix); ok && f.env != nil {
		return f.env(variable)
	}
	element := listElement.FindStringSubmatch(name)
	if element == nil {
		value, found = f.properties[name]
		return value, found
	}
	// Flux reads a list as ["a", "b"], split at every comma.
	items := strings.Split(strings.Trim(f.properties[element[1]], "[] "), ",")
	index, err := strconv.Atoi(element[2])
	if err != nil || index >= len(items) || items[index] == "" {
		return "", false
	}
	return strings.Trim(items[index], ` "'`), true
}

func (f *filler) hide(text string) string {
	return anyPlaceholder.ReplaceAllStringFunc(text, func(placeholder string) string {
		f.unfilled = append(f.unfilled, placeholder[2:len(placeholder)-1])
		return fmt.Sprintf("\uE000%d\uE001", len(f.unfilled)-1)
	})
}

// reveal undoes hide.
func (f *filler) reveal(text string) string {
	return hidden.ReplaceAllStringFunc(text, func(mark string) string {
		if index, err := strconv.Atoi(strings.Trim(mark, "\uE000\uE001")); err == nil && index < len(f.unfilled) {
			return "${" + f.unfilled[index] + "}"
		}
		return mark
	})
}

// explain describes the first placeholder left in a revealed text, if there is one.
func (f *filler) explain(text string) (message, hint string, found bool) {
	match := anyPlaceholder.FindStringSubmatch(text)
	if match == nil {
		return "", "", false
	}
	name := match[1]
	value, known := f.lookUp(name)
	switch {
	case template.MatchString(value):
		hint = "the --filter file is a template, with {{...}} in place of it"
	case known:
		hint = `Flux fills only the last placeholder of a line, and only if no other "}" follows it`
	case strings.HasPrefix(name, envPrefix) && f.env == nil:
		hint = "add --env-filter"
	case strings.HasPrefix(name, envPrefix):
		hint = "set that variable in the environment"
	case f.properties == nil:
		hint = "give its properties file with --filter"
	default:
		hint = "the --filter file does not set it"
	}
	return "the placeholder " + placement.Quote(match[0]) + " has no value", hint, true
}
