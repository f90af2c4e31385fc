package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
	"marchas/internal/guard/sandbox"
)

// testingWorld starts with the planner, in a project whose test serves on a port of its own and writes a report.
func testingWorld(t *testing.T) *harness.World {
	if sandbox.Support() != sandbox.Full {
		t.Skip("this kernel can't shut signals and sockets")
	}
	w := harness.New(t)
	w.Setenv("MARCHAS_AGENT", "planner")
	w.Write("check", `#!/usr/bin/env node
const fs = require("fs"), temp = require("os").tmpdir();
const server = require("http").createServer((_, response) => response.end("own-port")).listen(0, async () => {
  fs.writeFileSync(temp + "/answer", await (await fetch("http://127.0.0.1:" + server.address().port)).text());
  console.log(fs.readFileSync(temp + "/answer", "utf8"));
  fs.writeFileSync("report.txt", "x");
  process.exit();
});
`)
	return w
}

func TestAPlannerRunsTheTestsAndChangesNothing(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := testingWorld(t)
		w.SetJSON("~/.claude/settings.json", "permissions.allow", []string{"Monitor", "Bash(./check *)"})
		w.SetJSON("~/.pi/agent/settings.json", "shellCommandPrefix", `mine() { ./check; }`)
		s := w.Headless(host, harness.Options{})
		if host == harness.Pi {
			wantText(t, tryTool(t, w, s, host.Bash("mine")).Text, "own-port")
		}
		wantText(t, tryTool(t, w, s, host.Bash("./check")).Text, "own-port", "ran in the read-only sandbox")
		wantText(t, tryTool(t, w, s, host.Bash("touch report.txt")).Text, "refused")
		w.Config("[readonly]\nunknown = \"refuse\"\n")
		wantText(t, tryTool(t, w, s, host.Bash("./check")).Text, "refused")
		w.Config("")
		if host == harness.Claude { // last, since the monitor's end starts a turn of its own
			tryTool(t, w, s, fakeapi.Use("Monitor", fakeapi.Input{"command": "./check watched", "description": "the tests", "timeout_ms": 60000}))
			harness.Eventually(t, "the monitor's end", func() bool {
				_, since, _ := strings.Cut(w.API.Last().Text(), "<task-notification>")
				return strings.Contains(since, "own-port") && strings.Contains(since, "<status>")
			})
		}
		wantNoFile(t, w, "report.txt")
	})
}

func TestTheSandboxWorksInsideClaudeCodesOwn(t *testing.T) {
	harness.Program(t, "socat")
	if exec.Command(harness.Program(t, "bwrap"), "--unshare-all", "--ro-bind", "/", "/", "true").Run() != nil {
		t.Skip("this system forbids the namespaces of Claude Code's sandbox")
	}
	host, w := harness.Claude, testingWorld(t)
	w.SetJSON("~/.claude/settings.json", "sandbox", map[string]bool{"enabled": true, "failIfUnavailable": true})
	s := w.Headless(host, harness.Options{})
	wantText(t, tryTool(t, w, s, host.Bash("seq 200000 | sort -n -S 100k | tail -1")).Text, "200000")
	wantText(t, tryTool(t, w, s, host.Bash("./check")).Text, "own-port", "only $TMPDIR can be written")
	wantNoFile(t, w, "report.txt")
	wantText(t, w.Run("marchas-hook", "doctor").Stdout, "works inside Claude Code's own sandbox")

	w.SetJSON("~/.claude/settings.json", "sandbox.filesystem.denyRead", []string{"~/"})
	s = w.Headless(host, harness.Options{})
	wantText(t, tryTool(t, w, s, host.Bash("cat README.md")).Text, "# A project")
	wantText(t, tryTool(t, w, s, host.Bash("./check")).Text, "refused")
	wantText(t, w.Run("marchas-hook", "doctor").Stdout, "settings.json hides", "allowRead")

	w.SetJSON("~/.claude/settings.json", "sandbox.filesystem.allowRead", []string{"~/.local/state/marchas/sandbox"})
	s = w.Headless(host, harness.Options{})
	wantText(t, tryTool(t, w, s, host.Bash("./check")).Text, "own-port", "only $TMPDIR can be written")
	wantNoFile(t, w, "report.txt")
}
