package readonly

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// labelled is a model-labelled command.
type labelled struct{ Command, Want, Kind string }

func corpus(t testing.TB) []labelled {
	t.Helper()
	data, err := os.ReadFile("testdata/commands.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var rows []labelled
	for line := range strings.Lines(string(data)) {
		var row labelled
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestCorpus(t *testing.T) {
	policy := Policy{Dir: t.TempDir()}
	for _, row := range corpus(t) {
		if v := Judge(row.Command, policy); (v.Class == Reads) != (row.Want == "allow") {
			t.Errorf("%s: %q is judged %s: %s", row.Kind, row.Command, v.Class, v.Reason())
		}
	}
}

// rows returns the commands in testdata/NAME.txt: one a line, with ⏎ for a
// line break inside a command.
func rows(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	var commands []string
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSuffix(line, "\n"); line != "" && !strings.HasPrefix(line, "## ") {
			commands = append(commands, strings.ReplaceAll(line, "⏎", "\n"))
		}
	}
	return commands
}

func TestOtherSpellingsAreRefused(t *testing.T) {
	policy := Policy{Dir: t.TempDir()}
	for _, command := range rows(t, "refused") {
		if Judge(command, policy).Class == Reads {
			t.Errorf("%q is judged to read", command)
		}
	}
}

func TestRows(t *testing.T) {
	policy := Policy{Dir: t.TempDir()}
	for _, want := range []Class{Reads, Unknown, Writes} {
		for _, command := range rows(t, want.String()) {
			if v := Judge(command, policy); v.Class != want {
				t.Errorf("%q is judged %s, want %s: %s", command, v.Class, want, v.Reason())
			}
		}
	}
}
