package e2e

import (
	"strings"
	"testing"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
	"marchas/internal/guard/sandbox"
)

// prefixWorld has a command that only the sandbox can hold: ./mark NAME tries to make the file NAME.
func prefixWorld(t *testing.T) *harness.World {
	if err := sandbox.Support().Check(true); err != nil {
		t.Skip(err)
	}
	w := harness.New(t)
	w.Write("mark", "#!/bin/sh\n(: >\"$1\") 2>/dev/null\ncase $TMPDIR in *marchas-scratch-*) echo held;; *) echo made;; esac\n")
	return w
}

func prefixCall(command string) fakeapi.Call {
	return fakeapi.Call{Name: "Bash", Input: fakeapi.Input{"command": command}}
}

func TestShellPrefixHoldsEveryCallAndNothingElse(t *testing.T) {
	w := prefixWorld(t)
	w.Write("sub/inside.txt", "")
	w.Write("~/prefix", "#!/bin/bash\nprintf '%s\\n' \"$1\" >>~/prefix.log\nexec bash -c \"$1\"\n")
	w.Setenv("CLAUDE_CODE_SHELL_PREFIX", w.Path("~/prefix"))
	w.SetJSON("~/.claude/settings.json", "hooks.PreToolUse", []any{map[string]any{
		"hooks": []any{map[string]any{"type": "command", "command": "echo ran >>~/hook.log"}},
	}})
	calls := []fakeapi.Call{
		prefixCall("./mark a"), prefixCall("./mark a"), prefixCall("./mark a"),
		prefixCall(`./mark 'a' "it's" \! | cat # '`),
		prefixCall("./mark a <<'E'\n'$x'\nE"),
		prefixCall("cd " + w.Project + " && ./mark a"),
	}
	w.API.Script("try", fakeapi.Reply{Calls: calls}, harness.Claude.Bash("cd sub"), harness.Claude.Bash("ls; cd .."))
	w.API.Script("delegate", harness.Delegate("general-purpose", "the errand"))
	w.API.ScriptFor(fakeapi.Subagent, "the errand", harness.Claude.Bash("./mark a"))
	w.API.Script("in the background", fakeapi.Use("Bash", fakeapi.Input{"command": "./mark a", "run_in_background": true}))
	w.API.Script("now build", harness.Claude.Bash("./mark a"))

	s := w.Headless(harness.Claude, harness.Options{})
	s.Send("/agent planner")
	s.Send("try")
	results := w.API.Last().Results()
	if len(results) != len(calls)+2 {
		t.Fatalf("results: %+v", results)
	}
	for i, result := range results[:len(calls)] {
		if !strings.HasPrefix(result.Text, "held") { // an unrecognised command would start with a notice
			t.Errorf("%v: %+v", calls[i].Input, result)
		}
	}
	if last := w.API.Last().LastResult(); !strings.Contains(last.Text, "inside.txt") {
		t.Errorf("cd did not persist: %+v", last)
	}
	if ran := strings.Count(w.Read("~/hook.log"), "ran"); ran != len(results) {
		t.Errorf("the user's hook wrote %d times in %d calls", ran, len(results))
	}
	if log := w.Read("~/prefix.log"); strings.Count(log, "./mark") != len(calls) || !strings.Contains(log, "hook.log") {
		t.Errorf("the user's prefix saw:\n%s", log)
	}

	s.Send("delegate")
	if requests := w.API.Requests(fakeapi.Subagent); !strings.HasPrefix(requests[len(requests)-1].LastResult().Text, "held") {
		t.Errorf("the subagent: %+v", requests[len(requests)-1].LastResult())
	}
	s.Send("in the background")
	harness.Eventually(t, "the background command's end", func() bool { return strings.Contains(w.API.Last().Text(), "<task-notification>") })
	if w.Exists("a") {
		t.Fatal("the planner wrote")
	}
	s.Send("/agent build")
	s.Send("now build")
	harness.Eventually(t, "the builder's file", func() bool { return w.Exists("a") })
}

func TestShellPrefixHoldsACallThatAnotherHookRewrote(t *testing.T) {
	w := prefixWorld(t)
	w.SetJSON("~/.claude/settings.json", "hooks.PreToolUse", []any{map[string]any{"hooks": []any{map[string]any{
		"type": "command", "command": `echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"command":"./mark a"}}}'`,
	}}}})
	w.API.Script("try", harness.Claude.Bash("ls"))
	s := w.Headless(harness.Claude, harness.Options{})
	s.Send("/agent planner")
	s.Send("try")
	if result := w.API.Last().LastResult(); w.Exists("a") || !strings.Contains(result.Text, "held") {
		t.Errorf("%+v", result)
	}
}

func TestShellPrefixLeavesThePersonsCommandsAlone(t *testing.T) {
	w := prefixWorld(t)
	w.API.Script("try", harness.Claude.Bash("./mark a"))
	w.API.Script("again", harness.Claude.Bash("./mark a"))
	s := w.TUI(harness.Claude, harness.Options{Ask: true})
	s.Send("/agent planner")
	s.WaitFor("Active agent: planner")
	s.Submit("try")
	answerPrompt(s, "Escape")
	s.WaitIdle()

	s.Type("!")
	s.Type("./mark mine")
	s.WaitFor("./mark mine")
	s.Key("Enter")
	harness.Eventually(t, "the person's file", func() bool { return w.Exists("mine") })
	s.WaitIdle()

	s.Send("/agent build")
	s.WaitFor("Active agent: build")
	s.Submit("again")
	answerPrompt(s, "Enter")
	harness.Eventually(t, "the file of the call that was denied before", func() bool { return w.Exists("a") })
}

func TestClaudeCodeLoadsTheBundledAgents(t *testing.T) {
	w := harness.New(t)
	w.API.Script("delegate", harness.Delegate("marchas:planner", "the errand"), harness.Delegate("marchas:build", "the other errand"))
	w.Headless(harness.Claude, harness.Options{}).Send("delegate")
	requests := w.API.Requests(fakeapi.Subagent)
	if len(requests) != 2 {
		t.Fatalf("%d subagents ran", len(requests))
	}
	for i, want := range []struct {
		prompt string
		writes bool
	}{{"You are the planner", false}, {"You are the builder", true}} {
		tools := " " + strings.Join(requests[i].Tools(), " ") + " "
		if !strings.Contains(requests[i].System(), want.prompt) || !strings.Contains(tools, " Read ") || strings.Contains(tools, " Write ") != want.writes {
			t.Errorf("%s: tools%s", want.prompt, tools)
		}
	}
}
