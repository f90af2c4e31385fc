package text

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// Columns lines up the cells of rows, two spaces apart. An empty first column indents the rest.
// An empty row is an empty line, below which the columns are measured afresh.
// A cell holds no tab or line break: pass others' text through [Line].
func Columns(rows [][]string) string {
	var padded, trimmed strings.Builder
	table := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t")) // a Builder takes every write
	}
	_ = table.Flush()
	for line := range strings.Lines(padded.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}
