// Command picture shifts gear in the real Claude Code TUI and saves the
// screen, below the banner, as the SVG file that its argument names.
package main

import (
	"os"
	"strings"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

const columns, rows = 84, 24

func main() {
	os.Exit(harness.Standalone("picture", func(t harness.T) {
		if len(os.Args) != 2 {
			t.Fatalf("usage: picture FILE.svg")
		}
		w := harness.New(t)
		w.Setenv("COLORTERM", "truecolor")
		w.SetJSON("~/.claude/settings.json", "showTurnDuration", false)
		w.API.Script("Rename", fakeapi.Say("Renamed the flag in three files."))
		s := w.TUI(harness.Claude, harness.Options{Effort: "xhigh"})
		s.Resize(columns, rows)
		s.Send("/marcha lazy")
		s.WaitFor("Gear: lazy")
		s.Send("Rename --dry to --dry-run")
		s.WaitFor("effort medium")
		s.Type("/marcha proactive")
		s.WaitFor("/marcha proactive")
		s.WaitIdle()

		var lines [][]cell
		for _, line := range parse(s.Colours()) {
			started := len(lines) > 0
			if (!started && strings.HasPrefix(textOf(line), "❯")) ||
				(started && (textOf(line) != "" || textOf(lines[len(lines)-1]) != "")) {
				lines = append(lines, line)
			}
		}
		if err := os.WriteFile(os.Args[1], []byte(draw(lines)), 0o644); err != nil {
			t.Fatalf("%v", err)
		}
	}))
}
