package hook

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"marchas/internal/auto"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

// commandHook is Claude Code's hook.sh in a plugin whose binary only repeats its input.
type commandHook struct {
	s      *sitting
	script string
}

// newCommandHook is the script as it finds things once a turn has started.
func newCommandHook(s *sitting) commandHook {
	root := testenv.Dir(s.t)
	h := commandHook{s, filepath.Join(root, "hosts", "claude", "hook.sh")}
	testenv.Write(s.t, filepath.Join(root, "bin", "marchas-hook"), "#!/bin/sh\nexec /bin/cat\n")
	const install = `mkdir -p "${1%/*}" && cp ../../hosts/claude/hook.sh "$1" && chmod +x "$2/bin/marchas-hook"`
	if out, err := exec.CommandContext(s.t.Context(), "sh", "-c", install, "sh", h.script, root).CombinedOutput(); err != nil {
		s.t.Fatalf("%v: %s", err, out)
	}
	s.inRunningHost()
	s.t.Setenv("CLAUDE_CODE_SESSION_ID", s.id)
	s.send("TurnStart", fields{"adapter": true})
	return h
}

// asks reports whether the script, run by the given shell, hands a call to the binary.
func (h commandHook) asks(shell, before, tool string, input fields) bool {
	h.s.t.Helper()
	var arguments strings.Builder
	encoder := json.NewEncoder(&arguments)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(input); err != nil {
		h.s.t.Fatal(err)
	}
	event := fmt.Sprintf(`{"session_id":"s","cwd":"/marchas/fix/ñā",%s"hook_event_name":"PreToolUse","tool_name":%q,"tool_input":%s,"tool_use_id":"t"}`,
		before, tool, strings.TrimSpace(arguments.String()))
	cmd := exec.CommandContext(h.s.t.Context(), shell, h.script, "PreToolUse")
	cmd.Stdin = strings.NewReader(event)
	out, err := cmd.Output()
	if err != nil || (len(out) > 0 && string(out) != event) {
		h.s.t.Fatalf("%v: the binary got %s for %s", err, out, event)
	}
	return len(out) > 0
}

func TestTheCommandHookPassesOnlyPlainCallsByItself(t *testing.T) {
	s := newSitting(t)
	s.start("startup")
	h := newCommandHook(s)
	for _, shell := range []string{"sh", "bash"} {
		for _, c := range []struct {
			before, tool string
			input        fields
			asks         bool
		}{
			{"", "Bash", fields{"command": "go test ./... 2>&1 | tail -20"}, false},
			{"", "Read", fields{"file_path": "/a/año.go"}, false},
			{"", "Bash", fields{"command": "vx ship"}, true},
			{"", "Bash", fields{"command": `v"x" s"hip"`}, true},
			{"", "Bash", fields{"command": `v'x' s'hip'`}, true},
			{"", "Bash", fields{"command": `v\x s\hip`}, true},
			{"", "Bash", fields{"command": "gh pr merge 3"}, true},
			{"", "Bash", fields{"command": "rm ~/.config/marchas/config.toml"}, true},
			{"", "Write", fields{"file_path": "a"}, true},
			{"", "Bash", fields{"command": "echo " + strings.Repeat("long ", 200_000)}, true},
			{`"agent_id":"a",`, "Read", fields{"file_path": "a"}, true},
			{`"agent_type":"a",`, "Read", fields{"file_path": "a"}, true},
			{"", "mcp__x__y", fields{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": fields{}}, true},
		} {
			if got := h.asks(shell, c.before, c.tool, c.input); got != c.asks {
				t.Errorf("%s: %s%s %.80v: the binary is asked: %v", shell, c.before, c.tool, c.input, got)
			}
		}
	}
}

func TestTheCommandHookAsksAgainAsSoonAsTheSessionIsRestricted(t *testing.T) {
	for name, restrict := range map[string]func(*sitting){
		"an agent":            func(s *sitting) { s.typed("agent planner") },
		"a run":               func(s *sitting) { s.beginRun(auto.Working) },
		"a host started here": func(s *sitting) { s.t.Setenv("CLAUDE_PID", "1") },
		"another session":     func(s *sitting) { s.t.Setenv("CLAUDE_CODE_SESSION_ID", "other") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSitting(t)
			s.start("startup")
			h, call := newCommandHook(s), fields{"command": "touch a"}
			before := h.asks("sh", "", "Bash", call)
			restrict(s)
			if after := h.asks("sh", "", "Bash", call); before || !after {
				t.Errorf("asked before: %v, and after: %v", before, after)
			}
		})
	}
}

func TestPassesAreWithdrawnFromARestrictedSession(t *testing.T) {
	s := newSitting(t)
	s.start("startup")
	h := newCommandHook(s)
	s.send("Command", fields{"adapter": true, "command": "agent", "args": "planner"})
	if err := os.Remove(paths.State("sessions", s.id+".restricted")); err != nil {
		t.Fatal(err)
	}
	if s.send("TurnStart", fields{"adapter": true}); !h.asks("sh", "", "Bash", fields{"command": "rm a"}) {
		t.Error("only the restriction file held the call")
	}
}

func TestTheCommandHookRunsNoProgramFromThePath(t *testing.T) {
	s := newSitting(t)
	s.start("startup")
	h := newCommandHook(s)
	t.Setenv("PATH", testenv.Dir(t))
	if !h.asks("/bin/sh", "", "Bash", fields{"command": "vx ship"}) || h.asks("/bin/sh", "", "Bash", fields{"command": "ls"}) {
		t.Error("the script depends on PATH")
	}
}

func TestDamagedPassesPassNothingAndAreMended(t *testing.T) {
	s := newSitting(t)
	s.start("startup")
	h, call := newCommandHook(s), fields{"command": "ls"}
	for _, damage := range []string{"", "\n-*\"agent", "\x00\x00\x00", "\nexit 0\n+$(exit)\n"} {
		for _, note := range moduleNotes(t, "*.passes") {
			testenv.Write(t, note, damage)
		}
		if !h.asks("sh", "", "Bash", call) || !h.asks("bash", "", "Bash", call) {
			t.Errorf("%q passes a call", damage)
		}
		if s.send("TurnStart", fields{"adapter": true}); h.asks("sh", "", "Bash", call) {
			t.Errorf("%q outlasts the start of a turn", damage)
		}
	}
}

func TestWhatTheCommandHookPassesTheBinaryWouldPassToo(t *testing.T) {
	s := newSitting(t)
	s.config("[budget]\nsession = 5\n")
	s.start("startup")
	h := newCommandHook(s)
	testenv.SeedRapid(t)
	words := rapid.SampledFrom(strings.Split(`vx|v"x"|v\x|$v|gh|g''h|pr|merge|land|l"and"|ship|camp --auto 1h|api -X PUT|`+
		`;|&&|sh -c|eval|env|rm|echo|>|a|~/.config/marchas/config.toml|$'\166x'|git|test`, "|"))
	rapid.Check(t, func(t *rapid.T) {
		call := fields{"command": strings.Join(rapid.SliceOfN(words, 1, 4).Draw(t, "words"), " ")}
		if h.asks("sh", "", "Bash", call) {
			return
		}
		if answer := s.send("PreToolUse", fields{"tool_name": "Bash", "tool_input": call}); answer.Exists() {
			t.Fatalf("the script passes %v, and the binary says %s", call, answer)
		}
	})
}
