package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"marchas/e2e/harness"
)

// A run in the main checkout and one in a camp, each with its watcher, on one real ntfy topic.
func TestAutoShellTwoRunsShareAPhone(t *testing.T) {
	w := startedAutoShell(t)
	camp := strings.TrimSpace(w.Must("vx", "camp", "login"))
	w.event("Command", autoFields{"session_id": "c", "cwd": camp, "command": "hwip-auto", "args": "2h redo the form"})
	for _, session := range []string{"s", "c"} {
		w.background("", "hwip-auto", "watch", session)
	}
	started := w.background(`{"session_id":"c","input":{"plan":"p"}}`, "hwip-auto", "tool", "start")
	wantText(t, w.phone.Question("Start").Get("title").Str, "project/login · redo the form")
	w.phone.Say("yes")
	wantText(t, started().Raw, `"status":"started"`)
	wantText(t, w.Must("hwip-auto", "status"), "fix the value", "In the camp login", "redo the form")

	t.Log("words that name the other run leave a question open")
	asked := w.later("ask", `{"title":"Which store?","actions":["SQLite"]}`)
	wantText(t, w.phone.Question("SQLite").Get("title").Str, "project · fix the value: Which store?")
	w.phone.Say("login: use tabs")
	wantText(t, w.phone.WaitMessage(w.phone.Topic, "Passed on to the agent: use tabs").Get("title").Str, "redo the form")
	w.phone.Say("plain files")
	wantText(t, asked().Raw, `"value":"plain files"`)

	t.Log("much later, buttons ask")
	w.clockAt(40 * time.Minute)
	w.phone.Say("be brief")
	w.phone.Press("project · fix the value")
	w.phone.WaitMessage(w.phone.Topic, "Passed on to the agent: be brief")
	inCamp := w.event("PreToolUse", autoFields{"session_id": "c", "cwd": camp, "tool_name": "Read", "tool_input": autoFields{"file_path": "README.md"}}).Raw
	if inMain := w.edit(""); !strings.Contains(inCamp, `:\nuse tabs"`) || !strings.Contains(inMain, `:\nbe brief"`) {
		t.Errorf("the camp read %s\nand the main checkout %s", inCamp, inMain)
	}

	w.phone.Say("stop all")
	harness.Eventually(t, "both stop", func() bool { return strings.Count(w.Must("hwip-auto", "status"), "wrapping up") == 2 })
}

// The real server counts every post, tap, outcome and cancellation.
func TestAutoShellAChattyModelLeavesMessagesForStopAndTheReport(t *testing.T) {
	w := newAutoShell(t)
	w.phone = w.Phone("visitor-request-limit-burst: 1000", "visitor-message-daily-limit: 24")
	wantText(t, w.slash("8h fix the value").Raw, "may not last: 24 are left")
	started := w.later("start", `{"plan":"p"}`)
	w.phone.Press("Start")
	started()
	for i := range 10 {
		w.call("notify", fmt.Sprintf(`{"title":"Blocker %d"}`, i))
	}
	approval := w.later("ask", `{"approve":"git push origin HEAD"}`)
	w.phone.Press("Approve")
	wantText(t, approval().Raw, `"granted":true`)

	w.phone.Press("Stop")
	finished := w.later("finish", `{}`)
	wantText(t, w.phone.Press("Done").Get("message").Str, "stopped it from the phone", "Blocker 9")
	wantText(t, finished().Raw, `"status":"done"`)
}
