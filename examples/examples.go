// Package examples holds the sample problems that are built into the command.
package examples

import (
	"embed"
	"strings"
)

//go:embed *.json
var files embed.FS

// Names lists the examples in alphabetical order.
func Names() []string {
	entries, _ := files.ReadDir(".") // the root of an embedded tree always exists
	var names []string
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".json"))
	}
	return names
}

// Read returns an example's problem file.
func Read(name string) ([]byte, error) { return files.ReadFile(name + ".json") }
