package e2e

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
	"marchas/internal/vx/github/githubtest"
)

// From one command to a merged pull request: camp, run, draft, red CI, fix, wait, merge, strike.
func TestFromAPromptToAMergedPullRequest(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		y := newShipyard(t, string(host), map[string]string{"value.txt": "start\n", ".marchas.toml": "[verify]\ntest = ['! grep bad value.txt']\n"})
		y.Must("vx", "strike", "t")
		phone := y.Phone()
		loadPluginInPanes(t, y.World)
		tool := func(name, input string) fakeapi.Reply {
			return fakeapi.Use(harness.Pick(host, "mcp__marchas__hwip_", "hwip_")+name, gjson.Parse(input).Value())
		}
		awaitBoard := func(want string) {
			t.Helper()
			harness.Eventually(t, "the board to say "+want, func() bool { return strings.Contains(y.Must("vx", "status"), want) })
		}
		setCheck := func(check githubtest.Check) {
			y.hub.Update(func(s *githubtest.State) { s.Pulls[0].Checks = []githubtest.Check{check} })
		}

		y.API.Script(shipReviewer, y.verdict("fix: mend the value", []string{"value.txt"}))
		y.API.Script("Begin the run",
			tool("start", `{"plan":"look, then fix"}`), tool("unit", `{"title":"mend it"}`), host.Bash("echo good >value.txt"),
			tool("commit", `{"message":"fix: mend the value"}`), tool("finish", `{}`), fakeapi.Say("Finished."))
		y.camp = y.Must("vx", "camp", "fix", "--tmux", "--auto", "4h", "--budget", "$20", "--ship", "--prompt", "Mend the value.\nKeep it short.",
			"--harness", string(host), "--model", harness.Pick(host, "opus", harness.PiModel))
		wantText(t, phone.Question("Start").Get("message").Str, "Mend the value.", "Keep it short.", "4h", "vexillum/fix")
		wantText(t, y.Must("vx", "status"), "waiting for you", " left", "ships as a draft if its run ends green")
		wantText(t, y.Must("vx", "status"), "(run: ", "of $20.00)")
		wantText(t, gjson.Get(y.Must("vx", "status", "--json"), "tasks.0.run|@ugly").Raw, `"budget_usd":20`, harness.Pick(host, `"cost_usd":0.0`, `"cost_usd":null`))
		y.refuses("an autonomous run is at work", "sync", "fix")
		phone.Press("Start")
		phone.Question("Done")
		if len(y.hub.Pulls()) > 0 {
			t.Fatal("it was shipped before the run had ended")
		}
		phone.Press("Done")
		phone.WaitMessage(phone.Topic, githubtest.URL+"/pull/1")
		awaitBoard("idle")

		setCheck(githubtest.Check{Name: "spelling", Result: "FAILURE", Log: "want better, got good\n"})
		wantText(t, y.Must("vx", "status", "--remote"), "shipped", "1 ahead", "open, draft", "spelling")
		y.API.Script("want better, got good", y.read("value.txt"), y.write("value.txt", "better\n"), fakeapi.Say("Mended."))
		y.API.Script(shipReviewer, y.verdict("fix: mend the value", []string{"value.txt"}))
		y.Must("vx", "fix", "fix")

		setCheck(githubtest.Check{Name: "spelling"})
		y.refuses("draft", "land", "fix", "--wait")
		phone.WaitMessage(phone.Topic, "pull request #1 is a draft")
		y.API.Script(shipReviewer, y.verdict("fix: mend the value", []string{"value.txt"}))
		y.Must("vx", "ship", "fix", "--ready")
		waiting := make(chan harness.Result, 1)
		land := y.Command("sh", "-c", `exec "$0" land fix --wait 2>"$HOME/progress"`, harness.Binary(t, "vx"))
		go func() { waiting <- y.Finish(land) }()
		harness.Eventually(t, "the wait to begin", func() bool {
			return y.Exists("~/progress") && strings.Contains(y.Read("~/progress"), "1 check: spelling")
		})
		setCheck(githubtest.Check{Name: "spelling", Result: "SUCCESS"})
		wantText(t, (<-waiting).Stdout, "merged "+githubtest.URL+"/pull/1")
		screen := phone.Screen()
		wantText(t, screen[len(screen)-1].Get("title").Str, "fix is merged")
		y.Git("pull", "--quiet", "--ff-only")
		wantText(t, y.Must("vx", "strike", "fix"), "closed pane", "deleted branch vexillum/fix")
		wantText(t, y.Read("value.txt"), "better")
	})
}
