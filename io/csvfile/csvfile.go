// Package csvfile writes results as CSV that is safe to open in a spreadsheet.
package csvfile

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"

	"stormplace/io/table"
)

// Writer writes records whose text stays text.
type Writer struct{ csv *csv.Writer }

// NewWriter starts a file with a header.
func NewWriter(w io.Writer, header ...string) *Writer {
	writer := &Writer{csv.NewWriter(w)}
	_ = writer.csv.Write(header) // the error stays for Flush
	return writer
}

// Record writes one line of strings and numbers. Nil, or a nil pointer to a number, is an empty cell.
func (w *Writer) Record(values ...any) {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = cell(value)
	}
	_ = w.csv.Write(cells) // the error stays for Flush
}

// Flush passes on the records so far, and returns the first error in writing.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

func cell(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case int:
		return strconv.Itoa(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case *int:
		return optional(value)
	case *float64:
		return optional(value)
	}
	// Spreadsheets run a cell that starts like a formula, unless a quote mark leads it.
	text := table.Printable(fmt.Sprint(value))
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

func optional[T any](value *T) string {
	if value == nil {
		return ""
	}
	return cell(*value)
}
