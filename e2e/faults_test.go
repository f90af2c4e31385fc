package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"marchas/e2e/harness"
)

const sessionsFolder = "~/.local/state/marchas/sessions"

func commandEvent(session, command, args string) string {
	return fmt.Sprintf(`{"hook_event_name":"Command","session_id":%q,"command":%q,"args":%q}`, session, command, args)
}

func stepEvent(session, effort string) string {
	return fmt.Sprintf(`{"hook_event_name":"TurnStep","session_id":%q,"model":"m","effort":%q}`, session, effort)
}

func writeEvent(session string) string {
	return fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":%q,"tool_name":"Write","tool_input":{"file_path":"a"}}`, session)
}

func wantWholeRecords(t *testing.T, w *harness.World) {
	t.Helper()
	names, _ := filepath.Glob(w.Path(sessionsFolder) + "/*.json*")
	for _, name := range names {
		if content := w.Read(name); !strings.HasSuffix(name, ".json") || !json.Valid([]byte(content)) {
			t.Fatalf("%s is torn: %q", name, content)
		}
	}
}

func TestTwoHundredHooksAtOnce(t *testing.T) {
	w := harness.New(t)
	for n := range 300 {
		w.Write(fmt.Sprintf("%s/old%d.json", sessionsFolder, n), `{"version":1,"gear":"lazy","shifted_at":"2001-01-01T00:00:00Z"}`)
	}
	var events []string
	for n := range 40 {
		events = append(events,
			commandEvent(fmt.Sprint("old", n), "marcha", "proactive"), // while pruning reaches for it
			fmt.Sprintf(`{"hook_event_name":"SessionStart","session_id":"new%d","source":"startup"}`, n),
			stepEvent("one", []string{"high", "xhigh", "max"}[n%3]),
			stepEvent("one", []string{"max", "high"}[n%2]),
			fmt.Sprintf(`{"hook_event_name":"SubagentStart","session_id":"one","agent_id":"a%d"}`, n))
	}
	events[102], events[108] = commandEvent("one", "marcha", "lazy"), commandEvent("one", "agent", "planner")

	var group sync.WaitGroup
	for _, event := range events {
		group.Go(func() {
			result := w.Pipe(event, "marchas-hook")
			// On a machine too loaded to pass the lock on in time, a command says so and the person repeats it.
			for strings.Contains(result.Stdout, "Try again") && strings.Contains(event, `"Command"`) {
				result = w.Pipe(event, "marchas-hook")
			}
			if result.Code != 0 {
				t.Errorf("%s: %v", event, result)
			}
		})
	}
	group.Wait()

	wantWholeRecords(t, w)
	wantText(t, w.Pipe(stepEvent("one", "high"), "marchas-hook").Stdout, "medium")
	wantText(t, w.Pipe(writeEvent("one"), "marchas-hook").Stdout, "planner")
	for n := range 40 {
		wantText(t, w.Pipe(stepEvent(fmt.Sprint("old", n), "low"), "marchas-hook").Stdout, "xhigh")
	}
	wantNoFile(t, w, sessionsFolder+"/old299.json")
}

func TestAKillDuringASwitchLeavesOneStateOrTheOther(t *testing.T) {
	w := harness.New(t)
	w.Pipe(commandEvent("s", "marcha", "lazy"), "marchas-hook")
	started := time.Now()
	w.Pipe(commandEvent("s", "agent", "off"), "marchas-hook")
	life, random := time.Since(started), rand.New(rand.NewPCG(1, 2))
	for n := range 150 {
		cmd := w.Command("marchas-hook")
		cmd.Stdin = strings.NewReader(commandEvent("s", "agent", []string{"planner", "off"}[n%2]))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.Int64N(int64(life))))
		_, _ = cmd.Process.Kill(), cmd.Wait() // it may have ended already
		wantWholeRecords(t, w)
		if strings.Contains(w.Read(sessionsFolder+"/s.json"), `"read_only":true`) && !w.Exists(sessionsFolder+"/s.restricted") {
			t.Fatal("a restriction has no marker")
		}
	}
	wantText(t, w.Pipe(stepEvent("s", "high"), "marchas-hook").Stdout, "medium")
}

func TestAFullDiskLosesNoState(t *testing.T) {
	w := harness.New(t)
	w.Pipe(commandEvent("s", "marcha", "lazy"), "marchas-hook")
	w.Pipe(commandEvent("s", "agent", "planner"), "marchas-hook")
	before := w.Read(sessionsFolder + "/s.json")
	full := func(event string) string {
		result := w.Pipe(event, "sh", "-c", `ulimit -f 0; exec "$0"`, harness.Binary(t, "marchas-hook"))
		if result.Code != 0 {
			t.Fatal(result)
		}
		return result.Stdout
	}
	wantText(t, full(commandEvent("s", "agent", "off")), "Nothing changed")
	wantText(t, full(stepEvent("s", "max")), "medium")
	wantText(t, full(writeEvent("s")), "deny")

	t.Log("a switch that fails in a new session leaves it as it was, now and once there is room")
	read := `{"hook_event_name":"PreToolUse","session_id":"new","tool_name":"Read","tool_input":{"file_path":"a"}}`
	wantText(t, full(commandEvent("new", "agent", "planner")), "Nothing changed")
	for _, answer := range []string{full(read), w.Pipe(read, "marchas-hook").Stdout, w.Pipe(writeEvent("new"), "marchas-hook").Stdout} {
		wantTimes(t, answer, "deny", 0)
	}
	if strays, _ := filepath.Glob(w.Path(sessionsFolder) + "/.tmp-*"); w.Read(sessionsFolder+"/s.json") != before || len(strays) > 0 {
		t.Errorf("the record changed, or files were left: %v", strays)
	}
}

func TestAReadOnlyStateFolderKeepsWhatItHolds(t *testing.T) {
	w := harness.New(t)
	w.DropRoot()
	w.Pipe(commandEvent("s", "marcha", "lazy"), "marchas-hook")
	w.Pipe(commandEvent("s", "agent", "planner"), "marchas-hook")
	if err := os.Chmod(w.Path(sessionsFolder), 0o500); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Chmod(w.Path(sessionsFolder), 0o700) })
	wantText(t, w.Pipe(commandEvent("s", "agent", "off"), "marchas-hook").Stdout, "Nothing changed", "writable")
	wantText(t, w.Pipe(stepEvent("s", "max"), "marchas-hook").Stdout, "medium")
	wantText(t, w.Pipe(writeEvent("s"), "marchas-hook").Stdout, "deny")
	if result := w.Pipe(writeEvent("other"), "marchas-hook"); result.Code != 0 || result.Stdout != "" {
		t.Error(result)
	}
}

// Exit status 2 would block the person's prompt in Claude Code.
func TestBadInputAndBadUsageExitWithOne(t *testing.T) {
	w := harness.New(t)
	for _, result := range []harness.Result{
		w.Pipe("", "marchas-hook"), w.Pipe("{", "marchas-hook"), w.Pipe(stepEvent("../x", "high"), "marchas-hook"),
		w.Run("marchas-hook", "stauts"), w.Run("marchas-hook", "status", "--nope"), w.Run("marchas-hook", "check"),
	} {
		if result.Code != 1 || result.Stdout != "" || !strings.Contains(result.Stderr, "marchas-hook: hint: ") {
			t.Error(result)
		}
	}
	if result := w.Pipe(`{"hook_event_name":"FromTheFuture","session_id":"s"}`, "marchas-hook"); result != (harness.Result{}) {
		t.Error(result)
	}
	w.Setenv("MARCHAS_DEBUG", "1")
	w.Pipe(commandEvent("s", "marcha", "lazy"), "marchas-hook")
	wantText(t, w.Pipe(stepEvent("s", "high"), "marchas-hook").Stderr, "lazy caps at medium")
	wantText(t, w.Must("marchas-hook", "status", "--json"), `"gear": "lazy"`, "sent medium")
}
