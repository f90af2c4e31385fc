package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

// heldChildren lists the processes that serve events from one binary.
func heldChildren(binary string) (pids []int) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range lines {
		if line, _ := os.ReadFile(file); string(line) == binary+"\x00serve\x00" {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func theHeldChild(t *testing.T, binary string) int {
	t.Helper()
	pids := heldChildren(binary)
	if len(pids) != 1 {
		t.Fatalf("want one held child, found %v", pids)
	}
	return pids[0]
}

// replaceFile does what an upgrade does: a process that runs the old file goes on.
func replaceFile(t *testing.T, w *harness.World, path, content string) {
	t.Helper()
	if err := os.WriteFile(path+".new", []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
	w.Must("mv", path+".new", path)
}

func TestTheHeldChildKeepsNothingAndEndsWithItsHost(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		plugin := w.Bundle("plugin")
		binary := filepath.Join(plugin, "bin", "marchas-hook")
		s := w.Headless(host, harness.Options{Plugin: plugin})
		s.Send("/marcha lazy")
		wantEffort(t, w, s, "first", "medium")
		first := theHeldChild(t, binary)

		t.Log("the same child obeys a config that was edited, and a shift from a shell")
		w.Config("[gears.lazy]\nmax_effort = \"low\"\n")
		wantEffort(t, w, s, "second", "low")
		w.Pipe(commandEvent(s.ID(), "marcha", "proactive"), "marchas-hook")
		wantEffort(t, w, s, "third", "xhigh")
		if theHeldChild(t, binary) != first {
			t.Error("the child was not held")
		}

		t.Log("one that is killed, or whose binary is upgraded, is replaced unnoticed")
		s.Send("/marcha stats") // waits until the last response is counted
		if err := syscall.Kill(first, syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		wantTimes(t, s.Send("fourth"), "marchas is off", 0)
		second := theHeldChild(t, binary)
		replaceFile(t, w, binary, w.Read(binary)+"newer")
		wantEffort(t, w, s, "fifth", "xhigh")
		if theHeldChild(t, binary) == second {
			t.Error("the old binary still answers")
		}

		s.Close()
		harness.Eventually(t, "the child to end", func() bool { return len(heldChildren(binary)) == 0 })
		wantText(t, w.Must("marchas-hook", "stats", "--json"), `"requests": 5`)
	})
}

func TestPlainCallsStartNoBinaryUntilTheSessionIsRestricted(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		plugin := w.Bundle("plugin")
		counting := fmt.Sprintf("#!/bin/sh\necho >> '%s'\nexec '%s' \"$@\"\n", w.Path("~/starts"), harness.Binary(t, "marchas-hook"))
		replaceFile(t, w, filepath.Join(plugin, "bin", "marchas-hook"), counting)
		s := w.Headless(host, harness.Options{Plugin: plugin})
		s.Send("hello")

		id, starts := s.ID(), make(chan string, 2)
		w.API.On(fakeapi.Rule{When: "work", Func: func(*fakeapi.Request) fakeapi.Reply {
			starts <- w.Read("~/starts")
			return host.Bash("touch first.txt")
		}}, fakeapi.Rule{Func: func(*fakeapi.Request) fakeapi.Reply {
			starts <- w.Read("~/starts")
			w.Pipe(commandEvent(id, "agent", "planner"), "marchas-hook") // after the step, and before its call
			return host.Bash("touch second.txt")
		}})
		s.Send("work")

		if before, after := <-starts, <-starts; before != after || !w.Exists("first.txt") {
			t.Errorf("a plain call started the binary %d times", len(after)-len(before))
		}
		wantText(t, w.API.Last().LastResult().Text, "read-only")
		wantNoFile(t, w, "second.txt")
	})
}

// Claude Code is slower at every tool call once a module has set a variable.
func TestTheModuleSetsAVariableOnlyWhereItMust(t *testing.T) {
	for name, canNote := range map[string]bool{"with a note": true, "without one": false} {
		t.Run(name, func(t *testing.T) {
			w := harness.New(t)
			if !canNote {
				w.Write("~/.local/state/marchas/modules-v1", "a file in the folder's place")
			}
			w.Setenv("MARCHAS_GEAR", "lazy")
			s := w.Headless(harness.Claude, harness.Options{})
			wantTimes(t, s.Send("hello"), "not being rewritten", 0)
			set := tryTool(t, w, s, harness.Claude.Bash("env | grep -e ^MARCHAS_ -e ^CLAUDE_CODE_SHELL_PREFIX | grep -v GEAR; true")).Text
			if isSet := strings.Contains(set, "="); isSet == canNote {
				t.Errorf("the module's variables: %s", set)
			}

			s.Send("/clear")
			wantTimes(t, s.Send("hello again"), "not being rewritten", 0)
		})
	}
}

func TestGuardsStayClosedWhenTheBinaryFails(t *testing.T) {
	for fault, program := range map[string]string{"crashes": "kill -SEGV $$", "hangs": "exec sleep 100"} {
		t.Run(fault, func(t *testing.T) {
			harness.EachHost(t, func(t *testing.T, host harness.Host) {
				w := harness.New(t)
				plugin := w.Bundle("plugin")
				binary := filepath.Join(plugin, "bin", "marchas-hook")
				free, planning := w.Headless(host, harness.Options{Plugin: plugin}), w.Headless(host, harness.Options{Plugin: plugin})
				free.Send("hello")
				planning.Send("/agent planner")

				replaceFile(t, w, binary, fmt.Sprintf("#!/bin/sh\necho started >> '%s'\n%s\n", w.Path("~/starts"), program))
				free.Submit("are you there?") // both wait for a hung binary at the same time
				wantText(t, planning.Send("and you?"), "marchas is off")
				wantText(t, free.Wait(), "marchas is off")
				if fault == "hangs" {
					wantTimes(t, w.Read("~/starts"), "started", 2) // each session has waited for it once
				}

				wantText(t, tryTool(t, w, planning, host.Bash("touch planned.txt")).Text, "can't judge this call")
				wantNoFile(t, w, "planned.txt")
				if result := tryTool(t, w, free, host.Bash("echo still working")); !strings.Contains(result.Text, "still working") {
					t.Errorf("a session with no restriction was held up: %s", result.Text)
				}
			})
		})
	}
}
