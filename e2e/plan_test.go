package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

const thePlan = "# Rename the flag\n1. Edit main.go.\n2. Run the tests."

// planInPlanMode has the planner write the host's plan file and put it before the person.
func planInPlanMode(t *testing.T, w *harness.World) *harness.TUI {
	t.Helper()
	s := w.TUI(harness.Claude, harness.Options{Args: []string{"--permission-mode", "plan"}})
	s.Submit("/agent planner")
	s.WaitFor("Active agent: planner")
	w.API.On(fakeapi.Rule{When: "plan the rename", Func: func(r *fakeapi.Request) fakeapi.Reply {
		return harness.Claude.Write(regexp.MustCompile(`/\S+/plans/[\w-]+\.md`).FindString(r.Text()), thePlan)
	}})
	w.API.Script("created successfully", fakeapi.Use("ExitPlanMode", nil))
	s.Submit("plan the rename")
	wantText(t, s.WaitFor("Would you like to proceed"), "Edit main.go")
	return s
}

func keptPlan(t *testing.T, w *harness.World) string {
	t.Helper()
	return w.Run(harness.Binary(t, "marchas-hook"), "plan").Stdout
}

func TestAnApprovedPlanGoesToBuild(t *testing.T) {
	w := harness.New(t)
	w.SetJSON(".claude/settings.json", "plansDirectory", "docs/plans")
	s := planInPlanMode(t, w)

	answerPrompt(s, "Escape")
	wantText(t, s.WaitIdle(), "agent planner")
	wantText(t, keptPlan(t, w), thePlan)
	wantText(t, tryTool(t, w, s, harness.Claude.Write(w.Path("docs/plans/other.md"), "x")).Text, "read-only")

	w.API.Script("once more", fakeapi.Use("ExitPlanMode", nil), harness.Claude.Write(w.Path("built.txt"), "done"))
	s.Submit("once more")
	s.WaitFor("Would you like to proceed")
	answerPrompt(s, "Enter")
	s.WaitFor("You approved the plan, so agent build takes over")
	harness.Eventually(t, "the edit", func() bool { return w.Exists("built.txt") })
	wantTimes(t, s.WaitIdle(), "read-only\n", 0)
	wantTimes(t, w.API.Last().Text(), "You are the builder", 1)
}

func TestAPlanApprovedWithAClearContextGoesToBuild(t *testing.T) {
	w := harness.New(t)
	w.SetJSON("~/.claude/settings.json", "showClearContextOnPlanAccept", true)
	s := planInPlanMode(t, w)
	w.API.Script("Implement the following plan", harness.Claude.Write(w.Path("built.txt"), "done"))
	wantText(t, s.Screen(), "clear context")
	answerPrompt(s, "Enter")
	s.WaitFor("agent build")
	harness.Eventually(t, "the edit", func() bool { return w.Exists("built.txt") })
	s.WaitIdle()
	wantTimes(t, w.API.Last().Text(), "You are the builder", 1)
}

func TestAHookCannotApproveAPlanAndTheMemoryStillWorks(t *testing.T) {
	w := harness.New(t)
	allow := `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow","updatedInput":{}}}}`
	w.SetJSON(".claude/settings.json", "hooks.PermissionRequest", []any{
		map[string]any{"matcher": "ExitPlanMode", "hooks": []any{map[string]any{"type": "command", "command": "echo '" + allow + "'"}}},
	})
	s := w.TUI(harness.Claude, harness.Options{Args: []string{"--permission-mode", "plan"}})
	s.Submit("/agent planner")
	s.WaitFor("Active agent: planner")
	if result := tryTool(t, w, s, fakeapi.Use("ExitPlanMode", nil)); result.IsError {
		t.Fatalf("the hook did not end plan mode: %s", result.Text)
	}
	wantText(t, tryTool(t, w, s, harness.Claude.Write(w.Path("made.txt"), "x")).Text, "read-only")

	memory := regexp.MustCompile(`/[\w./-]+/memory/`).FindString(w.API.Last().Text())
	tryTool(t, w, s, harness.Claude.Write(filepath.Join(memory, "likes.md"), "short plans"))
	wantText(t, w.Read(filepath.Join(memory, "likes.md")), "short plans")
}

func TestThePlanIsKeptAndOutlastsACompaction(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		s := w.Headless(host, harness.Options{})
		w.API.Script("rename the flag", fakeapi.Say(thePlan))
		s.Send("/agent planner rename the flag")
		if host == harness.Claude {
			harness.Eventually(t, "the prompt's result, which follows the command's", func() bool {
				return slices.ContainsFunc(s.Events(), func(event gjson.Result) bool { return event.Get("result").Str == thePlan })
			})
		}
		harness.Eventually(t, "the plan", func() bool { return strings.Contains(keptPlan(t, w), thePlan) })
		wantText(t, w.API.Last().Text(), "You are the planner")

		s.Send("thanks " + strings.Repeat("filler ", 200))
		wantText(t, keptPlan(t, w), thePlan)
		s.Send("/agent build")
		s.Send("go " + strings.Repeat("filler ", 200))
		s.Send("/compact")
		wantTimes(t, wantEffort(t, w, s, "go on", "high").Text(), "<plan>\n"+thePlan, 1)
	})
}

func TestAFirstSessionExplainsItself(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w, _, scouts := agentWorld(t, host)
		w.Config("bnad = true\n")
		s := w.TUI(host, harness.Options{})
		s.WaitFor("F5 for agent planner")
		s.Type("/marcha lazy")
		s.WaitFor("/marcha lazy")
		s.WaitIdle()
		s.Key("Enter")
		s.WaitFor("gear lazy")

		w.API.Script("look around", fakeapi.Say("LOOKED"))
		s.Submit("/agent scout look around")
		s.WaitFor("LOOKED")
		wantText(t, s.WaitIdle(), "agent scout · model ")
		wantText(t, w.API.Last().Model(), scouts)
		wantTimes(t, s.History(), "bnad", 1)
		wantTimes(t, s.History(), "Welcome to marchas", 1)
		s.Submit("/agent help")
		s.WaitFor("/agent NAME PROMPT")
		s.Close()

		wantTimes(t, w.TUI(host, harness.Options{}).WaitFor("gear medium"), "Welcome to marchas", 0)
	})
}
