package flux

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"stormplace/placement"
)

// file is a parsed Flux file.
type file struct {
	*reader
	name  string
	lines []int // from each line of the filled text to the line of the file
}

func (f *file) line(filled int) int {
	if filled < 1 || len(f.lines) == 0 {
		return 0
	}
	return f.lines[min(filled, len(f.lines))-1]
}

// value is a place in a Flux file. Its methods report what is wrong and return a default, so that
// reading goes on. The zero value is an absent field.
type value struct {
	file *file
	path placement.Path
	node *yaml.Node
}

func (v value) present() bool { return v.node != nil && v.node.ShortTag() != "!!null" }

func (v value) fault(hint, format string, args ...any) {
	v.file.add(placement.Fault{
		File: v.file.name, Line: v.file.line(v.node.Line), Path: v.path, Message: fmt.Sprintf(format, args...), Hint: hint,
	})
}

// is reports whether the value is present and of this kind.
func (v value) is(kind yaml.Kind, want string) bool {
	if v.present() && v.node.Kind != kind && !v.holdsPlaceholder(v.file.reveal(v.node.Value)) {
		v.fault("", "must be %s", want)
	}
	return v.present() && v.node.Kind == kind
}

// holdsPlaceholder reports a placeholder without a value in data that was read from here.
func (v value) holdsPlaceholder(data any) bool {
	message, hint, found := v.file.explain(fmt.Sprint(data))
	if found {
		v.fault(hint, "%s", message)
	}
	return found
}

// fields returns a mapping's fields, which must be among the known ones if there are any. As in
// Flux, the last of a repeated key wins.
func (v value) fields(known []string) map[string]value {
	fields := map[string]value{}
	if !v.is(yaml.MappingNode, "a mapping") {
		return fields
	}
	for pair := range slices.Chunk(v.node.Content, 2) {
		name := v.file.reveal(pair[0].Value)
		fields[name] = value{v.file, v.path.Field(name), pair[1]}
		if known != nil && !slices.Contains(known, name) {
			value{v.file, v.path.Field(name), pair[0]}.fault(placement.Suggest(name, known), "Flux has no such field")
		}
	}
	return fields
}

func (v value) items() []value {
	if !v.is(yaml.SequenceNode, "a list") {
		return nil
	}
	items := make([]value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = value{v.file, v.path.Index(i), node}
	}
	return items
}

// textAsItIs is for text in which a placeholder without a value does no harm.
func (v value) textAsItIs() string {
	if !v.is(yaml.ScalarNode, "a single value") {
		return ""
	}
	return v.file.reveal(v.node.Value)
}

func (v value) text() string {
	if text := v.textAsItIs(); text != "" && !v.holdsPlaceholder(text) {
		return text
	}
	return ""
}

// required returns the text of one of this mapping's fields.
func (v value) required(fields map[string]value, name string) string {
	field := fields[name]
	if empty := !field.present() || field.node.Kind == yaml.ScalarNode && field.node.Value == ""; empty &&
		(!v.present() || v.node.Kind == yaml.MappingNode) { // anything else has been reported
		v.fault("", "%q is missing", name)
	}
	return field.text()
}

func (v value) flag() bool {
	text := v.text()
	on, ok := booleans[strings.ToLower(text)]
	if !ok && text != "" {
		v.fault("", "must be true or false")
	}
	return on
}

// count reads a parallelism, which is 1 by default.
func (v value) count() int {
	if v.node == nil || v.holdsPlaceholder(v.file.reveal(v.node.Value)) {
		return 1
	}
	number, ok := parseNumber(v.node.Value)
	if !ok || number != math.Trunc(number) || number < 1 || number > placement.MaxExecutors {
		v.fault("", "must be a whole number from 1 to %d", placement.MaxExecutors)
		return 1
	}
	return int(number)
}

// unknown reports that the id is not that of any of the vertices.
func (v value) unknown(kind, id string, among ...map[string]value) {
	if v.file.faults.Full() {
		return
	}
	var ids []string
	for _, vertices := range among {
		ids = append(ids, slices.Sorted(maps.Keys(vertices))...)
	}
	v.fault(placement.Suggest(id, ids), "no %s %s", kind, placement.Quote(id))
}

// Flux parses YAML 1.1, with these booleans and with octal numbers.
var booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func parseNumber(text string) (float64, bool) {
	if whole, err := strconv.ParseInt(text, 0, 64); err == nil {
		return float64(whole), true
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// plain returns the value as encoding/json would.
func (v value) plain() any {
	if !v.present() {
		return nil
	}
	switch v.node.Kind {
	case yaml.MappingNode:
		fields := map[string]any{}
		for name, field := range v.fields(nil) {
			fields[name] = field.plain()
		}
		return fields
	case yaml.SequenceNode:
		items := []any{}
		for _, item := range v.items() {
			items = append(items, item.plain())
		}
		return items
	}
	text, bare := v.textAsItIs(), v.node.Style == 0
	if number, ok := parseNumber(text); ok && bare {
		return number
	}
	if on, ok := booleans[strings.ToLower(text)]; ok && bare {
		return on
	}
	return text
}
