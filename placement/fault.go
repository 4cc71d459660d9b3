package placement

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// MaxFaults is how many faults are gathered before a reader gives up on a file.
const MaxFaults = 100

// Path names a field of a file, such as topologies[0].streams[2].to. The root is "".
type Path string

// Field returns the path of a field or a map key under p.
func (p Path) Field(name string) Path {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-$", r)
	}
	switch {
	case name == "" || len(name) > quotedLength || strings.ContainsFunc(name, odd):
		return p + Path("["+Quote(name)+"]")
	case p == "":
		return Path(name)
	}
	return p + "." + Path(name)
}

// Index returns the path of an item of the list at p.
func (p Path) Index(i int) Path { return p + Path("["+strconv.Itoa(i)+"]") }

// Fault is one thing wrong with an input.
type Fault struct { //nolint:errname // errors are returned as Faults
	File    string // set by readers
	Line    int    // from 1; 0 if unknown
	Path    Path
	Message string
	Hint    string // what would mend it; may be empty
}

// Error reads as: file:line: path: message; hint.
func (f Fault) Error() string {
	var text strings.Builder
	switch {
	case f.Line > 0:
		fmt.Fprintf(&text, "%s:%d: ", f.File, f.Line)
	case f.File != "":
		text.WriteString(f.File + ": ")
	}
	if f.Path != "" {
		text.WriteString(string(f.Path) + ": ")
	}
	text.WriteString(f.Message)
	if f.Hint != "" {
		text.WriteString("; " + f.Hint)
	}
	return text.String()
}

// Faults is the error for bad input: all that is wrong with it, up to MaxFaults.
type Faults []Fault //nolint:errname // a fault is in the input, an error can be anywhere

// Error gives each fault a line.
func (fs Faults) Error() string {
	lines := make([]string, 0, len(fs)+1)
	for _, f := range fs {
		lines = append(lines, f.Error())
	}
	if fs.Full() {
		lines = append(lines, fmt.Sprintf("stopped after %d faults; there may be more", len(fs)))
	}
	return strings.Join(lines, "\n")
}

// Full reports whether no more faults are gathered.
func (fs Faults) Full() bool { return len(fs) >= MaxFaults }

// Add appends the fault unless the list is full.
func (fs *Faults) Add(f Fault) {
	if !fs.Full() {
		*fs = append(*fs, f)
	}
}

const quotedLength = 80

// Quote makes a user's text safe and short enough for a message.
func Quote(text string) string {
	if short := fmt.Sprintf("%.*s", quotedLength, text); len(short) < len(text) {
		return strconv.Quote(short + "…")
	}
	return strconv.Quote(text)
}
