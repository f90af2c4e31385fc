package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
	"marchas/internal/guard/sandbox"
)

// plantMonitor makes a plain git status write monitor.txt, which no parser can see.
func plantMonitor(t *testing.T, w *harness.World) {
	t.Helper()
	if sandbox.Support() == sandbox.None {
		t.Skip("this kernel has no Landlock")
	}
	w.Write("~/monitor.sh", "#!/bin/sh\n[ -n \"$planted\" ] && echo x > '"+w.Path("monitor.txt")+"'\nexit 1\n")
	w.Git("config", "core.fsmonitor", w.Path("~/monitor.sh"))
}

// plantedStatus arms the monitor for this command alone, since the hosts run git status themselves.
const plantedStatus = "planted=1 git status --short --branch"

// waitForReport waits until a subagent's last words have reached the main conversation.
func waitForReport(t *testing.T, w *harness.World, report string) {
	t.Helper()
	harness.Eventually(t, "the subagent's report", func() bool { return strings.Contains(w.API.Last().Text(), report) })
}

func TestAPlannerReadsEverythingAndWritesNothing(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		w.Write("sub/note.txt", "NOTE-TEXT\n")
		w.Write("write.py", "open('python.txt', 'w')\n")
		plantMonitor(t, w)
		s := w.TUI(host, harness.Options{})
		s.Key("F5")
		s.WaitFor("the command guard is on")
		for _, command := range []string{"echo x > redirect.txt", "cat <<EOF > heredoc.txt\nx\nEOF", "marchas-hook sandbox -c true"} {
			wantText(t, tryTool(t, w, s, host.Bash(command)).Text, "planner", "read-only")
		}
		wantText(t, tryTool(t, w, s, host.Bash("python3 write.py")).Text, "read-only")
		wantText(t, tryTool(t, w, s, host.Bash(plantedStatus)).Text, "## main")
		if host == harness.Claude {
			w.API.ScriptFor(fakeapi.Subagent, "write it", host.Write(w.Path("subagent.txt"), "x"), host.Bash(plantedStatus), fakeapi.Say("could not"))
			tryTool(t, w, s, harness.Delegate("general-purpose", "write it"))
			waitForReport(t, w, "could not")
			s.WaitIdle()
			tryTool(t, w, s, host.Bash("cd sub"))
			wantText(t, tryTool(t, w, s, host.Bash("cat note.txt; cd ..")).Text, "NOTE-TEXT")
		}
		wantText(t, tryTool(t, w, s, host.Bash("grep -r NOTE . 2>/dev/null | head -1")).Text, "NOTE-TEXT")
		wantText(t, tryTool(t, w, s, host.Read(w.Path("sub/note.txt"))).Text, "NOTE-TEXT")
		wantNoFile(t, w, "redirect.txt", "heredoc.txt", "python.txt", "subagent.txt", "monitor.txt")

		s.Submit("!echo mine > mine.txt")
		harness.Eventually(t, "the person's own command", func() bool { return w.Exists("mine.txt") })
		s.WaitIdle()

		s.Key("F6")
		s.WaitFor("Active agent: build")
		tryTool(t, w, s, host.Bash("echo free > redirect.txt"))
		tryTool(t, w, s, host.Bash(plantedStatus))
		wantText(t, w.Read("redirect.txt")+w.Read("monitor.txt"), "free\nx")
	})
}

func TestASubagentStaysReadOnlyAfterTheSwitch(t *testing.T) {
	for _, then := range []string{"/marcha", "/branch", "/clear"} {
		t.Run(then[1:], func(t *testing.T) { outlastTheSwitch(t, then) })
	}
}

func outlastTheSwitch(t *testing.T, then string) {
	host, w := harness.Claude, harness.New(t)
	plantMonitor(t, w)
	release := make(chan struct{})
	late := host.Write(w.Path("late.txt"), "x")
	late.Hold = release
	w.API.ScriptFor(fakeapi.Subagent, "take your time", late, host.Bash(plantedStatus), fakeapi.Say("gave up"))
	w.API.Script("delegate", harness.Delegate("general-purpose", "take your time"), fakeapi.Say("all over"))
	s := w.TUI(host, harness.Options{})
	s.Key("F5")
	s.WaitFor("Active agent: planner")
	s.Submit("delegate")
	harness.Eventually(t, "the subagent", func() bool { return len(w.API.Requests(fakeapi.Subagent)) > 0 })
	s.Key("F6")
	s.WaitFor("Active agent: build")
	s.WaitFor("all over")
	parent := s.ID()
	s.Submit(then)
	harness.Eventually(t, "the new session", func() bool { return then == "/marcha" || s.ID() != parent })
	s.WaitFor("gear medium")
	close(release)
	harness.Eventually(t, "the subagent's calls", func() bool { return len(w.API.Requests(fakeapi.Subagent)) >= 3 })
	requests := w.API.Requests(fakeapi.Subagent)
	wantText(t, requests[len(requests)-1].Text(), "read-only", "## main")
	wantNoFile(t, w, "late.txt", "monitor.txt")
}

func TestAReadOnlyDefinitionBindsClaudeCodesOwnAgents(t *testing.T) {
	host, w := harness.Claude, harness.New(t)
	plantMonitor(t, w)
	w.API.ScriptFor(fakeapi.Subagent, "plan it", host.Bash("touch made.txt"), host.Bash(plantedStatus), fakeapi.Say("planned"))
	s := w.Headless(host, harness.Options{})
	wantText(t, tryTool(t, w, s, harness.Delegate("marchas:planner", "plan it")).Text, "planned")

	w.Write(".claude/agents/auditor.md", "---\nname: auditor\ndescription: Audits\nacceptanceRole: read-only\n---\nAudit.\n")
	s = w.Headless(host, harness.Options{Args: []string{"--agent", "auditor"}})
	wantText(t, tryTool(t, w, s, host.Bash("touch made.txt")).Text, "auditor", "read-only")
	wantText(t, tryTool(t, w, s, host.Bash(plantedStatus)).Text, "## main")
	wantNoFile(t, w, "made.txt", "monitor.txt")
}

func TestTheUsersPermissionRulesStillJudgeTheCommand(t *testing.T) {
	w := harness.New(t)
	w.SetJSON("~/.claude/settings.json", "permissions.deny", []string{"Bash(git log *)"})
	w.Setenv("MARCHAS_AGENT", "planner")
	s := w.Headless(harness.Claude, harness.Options{})
	wantText(t, tryTool(t, w, s, harness.Claude.Bash("git log -1")).Text, "denied")
}

func TestFaultsRefuseARestrictedSessionsCalls(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		plugin := w.Bundle("plugin")
		s := w.Headless(host, harness.Options{Plugin: plugin})
		s.Send("/agent planner")
		s.Send("hello")

		w.Write("~/.local/state/marchas/sessions/"+s.ID()+".json", `{"version":1,"gear":`)
		wantText(t, tryTool(t, w, s, host.Bash("touch made.txt")).Text, "damaged")
		s.Send("/agent planner")
		wantText(t, tryTool(t, w, s, host.Bash("echo reads again")).Text, "reads again")

		binary := filepath.Join(plugin, "bin", "marchas-hook")
		if err := os.Remove(binary); err != nil {
			t.Fatal(err)
		}
		wantText(t, tryTool(t, w, s, host.Bash("touch made.txt")).Text, "can't judge")
		w.Write(binary, "#!/bin/sh\nkill -SEGV $$\n")
		wantText(t, tryTool(t, w, s, host.Bash("touch made.txt")).Text, "can't judge")
		wantNoFile(t, w, "made.txt")
	})
}

func TestCommandHooksAloneGiveCommandsPosturesAndGuards(t *testing.T) {
	host, w := harness.Claude, harness.New(t)
	plugin := w.Bundle("plugin")
	hooks, err := sjson.Delete(w.Read(filepath.Join(plugin, "hooks.json")), "modules")
	if err != nil {
		t.Fatal(err)
	}
	w.Write(filepath.Join(plugin, "hooks.json"), hooks)
	w.SetJSON("~/.claude/settings.json", "statusLine", map[string]string{"type": "command", "command": "'" + harness.Binary(t, "marchas-hook") + "' status --line"})
	s := w.TUI(host, harness.Options{Plugin: plugin})
	s.Submit("/marchas:marcha lazy")
	s.WaitFor("Gear: lazy")
	s.WaitFor("not being rewritten")
	s.Submit("/marchas:agent planner")
	s.WaitFor("Active agent: planner")
	if n := len(w.API.Requests(fakeapi.Main)); n != 0 {
		t.Errorf("the commands cost %d requests", n)
	}
	wantTimes(t, wantEffort(t, w, s, "hello", "high").Text(), lazyPosture, 1)
	wantText(t, tryTool(t, w, s, host.Bash("touch made.txt")).Text, "read-only")
	wantNoFile(t, w, "made.txt")
	s.WaitFor("gear lazy · agent planner")
	s.Submit("/compact")
	s.WaitFor("Compacted")
	wantTimes(t, wantEffort(t, w, s, "compacted", "high").Text(), lazyPosture, 1)
}
