// Command picture records a session in the real Claude Code, against a scripted
// model, as the animated SVG file that its argument names.
package main

import (
	"os"
	"slices"
	"strings"
	"time"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

const columns, rows, logoColumns = 104, 28, 11

const program = `package main

import "flag"

func main() {
	flag.Parse()
	list(load())
}
`

const plan = `main.go:7 always prints the items as text, and json.go already has an encoder.

1. Add a --json flag in main.go.
2. When it is set, pass the items to encode instead of list.`

func main() { os.Exit(harness.Standalone("picture", record)) }

func record(t harness.T) {
	if len(os.Args) != 2 {
		t.Fatalf("usage: picture FILE.svg")
	}
	w := harness.New(t)
	w.Setenv("COLORTERM", "truecolor")
	w.SetJSON("~/.claude/settings.json", "showTurnDuration", false)
	w.Write("~/todo/main.go", program)
	file := w.Path("~/todo/main.go")
	billed := func(reply fakeapi.Reply, read, written, output int) fakeapi.Reply {
		reply.Usage = fakeapi.Usage{Input: 12, CacheRead: read, CacheWrite: written, Output: output}
		return reply
	}
	w.API.Script("How would we",
		billed(harness.Claude.Read(file), 0, 17400, 610),
		billed(fakeapi.Say(plan), 17400, 2300, 1840))
	w.API.Script("Do it",
		billed(fakeapi.Use("Edit", fakeapi.Input{
			"file_path": file, "old_string": "\tflag.Parse()\n",
			"new_string": "\tasJSON := flag.Bool(\"json\", false, \"print JSON\")\n\tflag.Parse()\n\tif *asJSON {\n\t\tencode(load())\n\t\treturn\n\t}\n",
		}), 0, 20900, 260),
		billed(fakeapi.Say("I added the flag, as the plan says."), 20900, 420, 40))

	s := w.TUI(harness.Claude, harness.Options{Dir: "~/todo"})
	s.Resize(columns, rows)
	s.WaitFor("gear medium")
	var frames []frame
	shoot := func(stays time.Duration) {
		if screen := s.WaitIdle(); strings.Contains(screen, w.Root) {
			t.Fatalf("the screen shows a path of this machine")
		}
		frames = append(frames, frame{withoutLogo(parse(s.Colours())), stays})
	}
	shoot(time.Second)
	for _, step := range []struct {
		typed, answer string
		stays         time.Duration
	}{
		{"/agent planner How would we add a --json flag?", "instead of list", 5 * time.Second},
		{"/marcha eco", "gear eco", 3 * time.Second},
		{"/agent build Do it.", "I added the flag", 4 * time.Second},
		{"/marcha stats", "list prices", 7 * time.Second},
	} {
		for word := range strings.SplitAfterSeq(step.typed, " ") {
			s.Type(word)
			shoot(250 * time.Millisecond)
		}
		frames[len(frames)-1].stays = time.Second
		s.Key("Enter")
		s.WaitFor(step.answer)
		shoot(step.stays)
	}
	caption := "A recording of Claude Code. The model's replies and token counts are scripted."
	if err := os.WriteFile(os.Args[1], []byte(animate(frames, caption)), 0o644); err != nil {
		t.Fatalf("%v", err)
	}
}

// withoutLogo cuts the logo from the host's banner, since its blocks fall apart in most fonts.
func withoutLogo(lines [][]cell) [][]cell {
	last := slices.IndexFunc(lines, func(line []cell) bool { return strings.HasSuffix(textOf(line), "~/todo") })
	for i, line := range lines[:last+1] {
		lines[i] = line[min(logoColumns, len(line)):]
	}
	return lines
}
