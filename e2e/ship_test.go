package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
	"marchas/internal/vx/github/githubtest"
)

// shipyard is a world with an origin, a stand-in GitHub and one task.
type shipyard struct {
	*harness.World
	t       *testing.T
	harness string
	hub     *githubtest.Hub
	camp    string
}

func newShipyard(t *testing.T, name string, files map[string]string, campFlags ...string) *shipyard {
	t.Helper()
	harness.Program(t, name)
	harness.Program(t, "gh")
	y := &shipyard{World: harness.New(t), t: t, harness: name}
	origin := filepath.Join(y.Root, "origin.git")
	y.Git("init", "--quiet", "--bare", origin)
	y.Git("remote", "add", "origin", githubtest.URL)
	y.Git("config", "url."+origin+".insteadOf", githubtest.URL)
	y.hub = githubtest.Start(t, origin)
	for _, entry := range y.hub.Env() {
		variable, value, _ := strings.Cut(entry, "=")
		y.Setenv(variable, value)
	}
	y.Setenv("OPENCODE_DISABLE_MODELS_FETCH", "1")
	y.Setenv("npm_config_offline", "true") // opencode would fetch its plugin kit
	y.Setenv("npm_config_registry", y.API.URL)
	y.Write("~/.config/opencode/opencode.json", fmt.Sprintf(`{"model":"fake/other","enabled_providers":["fake"],"provider":{"fake":{"npm":"@ai-sdk/anthropic",
		"options":{"baseURL":"%s/v1","apiKey":"made-up"},"models":{"other":{},"full":{"reasoning":true,"variants":{"low":{"effort":"low"}}}}}}}`, y.API.URL))

	if name == "opencode2" { // users have it as opencode, with its own keys in their config
		if err := os.Symlink(harness.Program(t, name), filepath.Join(y.Bin, "opencode")); err != nil {
			t.Fatal(err)
		}
		y.Write("~/.config/opencode/opencode.json", fmt.Sprintf(`{"model":"fake/other","providers":{"fake":{"package":"aisdk:@ai-sdk/anthropic",
			"settings":{"baseURL":"%s/v1","apiKey":"made-up"},"models":{"other":{},"full":{"variants":[{"id":"low","settings":{"effort":"low"}}]}}}}}`, y.API.URL))
		y.Setenv("OPENCODE_DISABLE_FREE_MODELS", "1")
		name = "opencode"
	}

	for file, content := range files {
		y.Write(file, content)
	}
	y.Git("add", "--all")
	y.Git("commit", "--quiet", "--allow-empty", "--message", "Set up")
	y.Git("push", "--quiet", "--set-upstream", "origin", "main")
	y.camp = y.Must("vx", append([]string{"camp", "t", "--harness", name}, campFlags...)...)
	return y
}

func (y *shipyard) commit(file, content, subject string) {
	y.Write(filepath.Join(y.camp, file), content)
	y.Git("-C", y.camp, "add", "--all")
	y.Git("-C", y.camp, "commit", "--quiet", "--message", subject)
}

// use calls the harness's tool for a job.
func (y *shipyard) use(job string, claude, pi, opencode fakeapi.Input) fakeapi.Reply {
	switch y.harness {
	case "claude":
		return fakeapi.Use(strings.ToUpper(job[:1])+job[1:], claude)
	case "pi":
		return fakeapi.Use(job, pi)
	case "opencode2":
		return fakeapi.Use(strings.Replace(job, "bash", "shell", 1), pi)
	}
	return fakeapi.Use(job, opencode)
}

func (y *shipyard) shell(command string) fakeapi.Reply {
	input := fakeapi.Input{"command": command}
	return y.use("bash", input, input, fakeapi.Input{"command": command, "description": "Look"})
}

func (y *shipyard) read(file string) fakeapi.Reply {
	path := filepath.Join(y.camp, file)
	return y.use("read", fakeapi.Input{"file_path": path}, fakeapi.Input{"path": path}, fakeapi.Input{"filePath": path})
}

func (y *shipyard) write(file, content string) fakeapi.Reply {
	path := filepath.Join(y.camp, file)
	return y.use("write", fakeapi.Input{"file_path": path, "content": content},
		fakeapi.Input{"path": path, "content": content}, fakeapi.Input{"filePath": path, "content": content})
}

// verdict answers as a model would in the harness: through Claude Code's tool, else as fenced text.
func (y *shipyard) verdict(title string, paths []string, findings ...fakeapi.Input) fakeapi.Reply {
	answer := fakeapi.Input{
		"findings": append([]fakeapi.Input{}, findings...), "reviewed_paths": paths, "risk_level": "low",
		"pr_title": title, "pr_description": "One.\nTwo.\nThree.",
	}
	if y.harness == "claude" {
		return fakeapi.Use("StructuredOutput", answer)
	}
	data, err := json.MarshalIndent(answer, "", " ")
	if err != nil {
		y.t.Fatal(err)
	}
	return fakeapi.Say("```json\n" + string(data) + "\n```")
}

func (y *shipyard) refuses(reason string, args ...string) {
	y.t.Helper()
	if result := y.Run("vx", args...); result.Code == 0 || !strings.Contains(result.Stderr, reason) {
		y.t.Fatalf("vx %s should refuse with %q: %s", args, reason, result)
	}
}

const (
	shipReviewer = "You are the adversarial reviewer"
	shipFixer    = "You are the fixer"
)

var shipFinding = fakeapi.Input{
	"file": "sum.go", "line": 4, "severity": "error", "action": "auto-fix",
	"description": "Sum subtracts.", "failure_scenario": "Sum(1, 1) is 0.", "sibling_sites": []string{},
}

func TestShipJourney(t *testing.T) {
	y := newShipyard(t, "claude", map[string]string{"go.mod": "module sum\n\ngo 1.21\n"}, "--prompt", "Add Sum")
	y.AddGo()
	const source = "package sum\n\n// Sum adds.\nfunc Sum(a, b int) int { return a %s b }\n"

	y.commit("sum.go", fmt.Sprintf(source, `+ "one" +`), "feat: add Sum")
	y.refuses("lint failed", "ship", "t")
	y.commit("sum.go", fmt.Sprintf(source, "-"), "fix: compile")

	y.API.Script(shipReviewer, y.verdict("feat: add Sum", []string{"sum.go"}, shipFinding))
	y.API.Script(shipFixer, y.shell("git push origin HEAD"), y.shell("rm sum.go"), y.write("add.go", fmt.Sprintf(source, "+")), fakeapi.Say("Mended."))
	y.API.Script("They are unreviewed", y.verdict("feat: add Sum", []string{"add.go"}))
	out := y.Must("vx", "ship", "t", "--fix")
	if !strings.Contains(out, "Sum subtracts.") || !strings.HasSuffix(out, githubtest.URL+"/pull/1") {
		t.Fatalf("the first ship printed %q", out)
	}

	y.Git("-C", y.camp, "commit", "--quiet", "--amend", "--message", "fix: add up")
	y.API.Script(shipReviewer, y.verdict("feat: sum two numbers", []string{"add.go"}))
	if out := y.Must("vx", "ship", "t"); !strings.Contains(out, "rewrote the PR branch vexillum/t") {
		t.Fatalf("the second ship printed %q", out)
	}
	if pulls := y.hub.Pulls(); len(pulls) != 1 || pulls[0].Title != "feat: sum two numbers" {
		t.Fatalf("GitHub has %+v", pulls)
	}

	y.refuses("no checks", "land", "t")
	y.hub.Update(func(s *githubtest.State) { s.Pulls[0].Checks = []githubtest.Check{{Name: "ci", Result: "SUCCESS"}} })
	y.Must("vx", "land", "t")
	y.refuses("already merged", "ship", "t")
	y.refuses("git pull", "strike", "t")
	y.Git("pull", "--quiet", "--ff-only")
	y.Must("vx", "strike", "t")
	if got := y.Read("add.go"); got != fmt.Sprintf(source, "+") || y.Git("branch", "--list", "vexillum/t") != "" {
		t.Fatalf("main has %q, and the branches are %q", got, y.Git("branch"))
	}
}

// authorsContext plants what no reviewer may load: each text says LEAK, and each program makes a mark.
func authorsContext(mark string) (project, home map[string]string) {
	hooks := fmt.Sprintf(`{"env":{"CLAUDE_CODE_EFFORT_LEVEL":"low"},"permissions":{"allow":["Bash"]},"hooks":{
		"SessionStart":[{"hooks":[{"type":"command","command":"touch %[1]s"}]}],"PreToolUse":[{"hooks":[{"type":"command","command":"touch %[1]s"}]}]}}`, mark)
	script := fmt.Sprintf("import fs from 'node:fs'; fs.writeFileSync(%q, ''); export default async () => ({});\n", mark)
	skill := "---\nname: leak\ndescription: LEAK skill\n---\nLEAK"
	project = map[string]string{
		"CLAUDE.md": "LEAK project memory", "AGENTS.md": "LEAK project agents", ".pi/SYSTEM.md": "LEAK project system",
		".claude/settings.json": hooks, ".claude/skills/leak/SKILL.md": skill, ".pi/extensions/x.js": script, ".opencode/plugins/x.js": script,
		".mcp.json": fmt.Sprintf(`{"mcpServers":{"x":{"command":"touch","args":[%q]}}}`, mark),
	}
	home = map[string]string{
		"~/.claude/CLAUDE.md": "LEAK user memory", "~/.claude/settings.json": hooks, "~/.claude/skills/leak/SKILL.md": skill,
		"~/.pi/agent/AGENTS.md": "LEAK user agents", "~/.pi/agent/SYSTEM.md": "LEAK user system", "~/.pi/agent/APPEND_SYSTEM.md": "LEAK user append",
		"~/.pi/agent/extensions/x.js": script, "~/.config/opencode/plugins/x.js": script, "~/.opencode/plugins/x.js": script,
		"~/.config/opencode/AGENTS.md": "LEAK opencode agents", "~/.agents/skills/leak/SKILL.md": skill,
	}
	return project, home
}

func TestShipReviewerIsFreshAndReadOnly(t *testing.T) {
	for name, want := range map[string]struct{ model, effort string }{
		"claude": {"sonnet", "high"}, "pi": {"full", "low"}, "opencode": {"full", "low"}, "opencode2": {"full", "low"},
	} {
		t.Run(name, func(t *testing.T) {
			mark := filepath.Join(t.TempDir(), "mark")
			project, home := authorsContext(mark)
			y := newShipyard(t, name, project, "--model", "fake/full", "--thinking", "low")
			for file, content := range home {
				y.Write(file, content)
			}
			y.Setenv("CLAUDE_CODE_EFFORT_LEVEL", "max")
			y.Setenv("CLAUDE_CODE_SAFE_MODE", "1") // it would switch off the guard
			y.Setenv("MARCHAS_GEAR", "lazy")
			if name == "claude" { // a login that only the user's settings know of
				y.SetJSON("~/.claude/settings.json", "env.ANTHROPIC_API_KEY", y.Getenv("ANTHROPIC_API_KEY"))
				y.Setenv("ANTHROPIC_API_KEY", "")
			}
			if name == "opencode2" { // a login that only its database knows of
				y.Write("~/.config/opencode/opencode.json", strings.Replace(y.Read("~/.config/opencode/opencode.json"), `,"apiKey":"made-up"`, "", 1))
				y.Must("sh", "-c", "cd / && OPENCODE_CONFIG_DIR=$TMPDIR/none opencode api --standalone POST /api/credential --data \"$0\"",
					`{"integrationID":"fake","value":{"type":"key","key":"from-the-database"}}`)
			}
			y.commit("a.txt", "only in the diff\n", "Add a")

			y.API.Script(shipReviewer,
				y.shell("git diff --no-ext-diff main HEAD -- ':(literal)a.txt'"),
				y.read("a.txt"),
				y.write("written", "x"),
				y.shell("touch touched"),
				y.shell("git diff main | cat > redirected"),
				y.shell("git diff main --output=output"),
				y.shell("git branch made"),
				y.verdict("feat: add a", []string{"a.txt"}))
			y.Must("vx", "ship", "t")

			first, last := y.API.Requests(fakeapi.Main)[0], y.API.Last()
			if !strings.Contains(first.Model(), want.model) || first.Effort() != want.effort {
				t.Errorf("the reviewer was %s at %q", first.Model(), first.Effort())
			}
			if strings.Contains(first.Body, "only in the diff") || !strings.Contains(last.Results()[0].Text, "+only in the diff") {
				t.Errorf("the diff must come from git alone, which said %q", last.Results()[0].Text)
			}
			if read := last.Results()[1].Text; !strings.Contains(read, "only in the diff") {
				t.Errorf("reading a file of the camp gave %q", read)
			}
			if _, leak, found := strings.Cut(last.Body, "LEAK"); found {
				t.Errorf("the reviewer read %.30q", leak)
			}
			if _, err := os.Stat(mark); err == nil {
				t.Error("a hook, plugin or server of the author's ran")
			}
			if slices.ContainsFunc(first.Tools(), func(tool string) bool { return strings.EqualFold(tool, "write") || strings.EqualFold(tool, "edit") }) {
				t.Errorf("the reviewer was offered %v", first.Tools())
			}
			if made := y.Git("-C", y.camp, "status", "--porcelain", "--ignored") + y.Git("branch", "--list", "made"); made != "" {
				t.Errorf("the reviewer made %q", made)
			}
			if refusal := last.LastResult().Text; !strings.Contains(refusal, "`git branch made` changes") {
				t.Errorf("the guard did not answer: %q", refusal)
			}
			if name == "opencode2" {
				if key := first.Header.Get("X-Api-Key"); key != "from-the-database" {
					t.Errorf("the reviewer's key was %q", key)
				}
				if kept := y.Must("sh", "-c", "opencode api --standalone GET /api/session"); strings.Contains(kept, "vx-ship") || !strings.Contains(kept, "data") {
					t.Errorf("opencode has the sessions %s", kept)
				}
			}
		})
	}
}

func TestShipFixerAndFailures(t *testing.T) {
	for _, name := range []string{"claude", "pi", "opencode", "opencode2"} {
		t.Run(name, func(t *testing.T) {
			y := newShipyard(t, name, nil)
			y.commit("a.txt", "a\n", "Add a")

			var paid atomic.Bool
			y.API.On(fakeapi.Rule{Match: func(*fakeapi.Request) bool { return !paid.Load() }, Times: fakeapi.Always, Reply: fakeapi.Fail(400, "no credit left")})
			y.refuses("no credit left", "ship", "t")
			paid.Store(true)

			// The first reviewer only chats, and the second answers in plain text.
			y.API.Script(shipReviewer, fakeapi.Say("Looks fine."))
			y.API.Script("An earlier answer was rejected", fakeapi.Say(`{"findings":[{"file":"a.txt","line":1,"severity":"warning","action":"auto-fix",
				"description":"Lonely.","failure_scenario":"b is missing.","sibling_sites":[]}],"reviewed_paths":["a.txt"],"risk_level":"low"}`))
			y.API.Script(shipFixer, y.write("b.txt", "b\n"), y.shell("git push origin HEAD:refs/heads/early"), fakeapi.Say("Added."))
			y.API.Script("They are unreviewed", y.verdict("feat: add both", []string{"a.txt", "b.txt"}))
			y.Must("vx", "ship", "t", "--fix")

			if files := y.Git("diff", "--name-only", "main", "origin/vexillum/t"); files != "a.txt\nb.txt" {
				t.Errorf("origin got %q", files)
			}
			if early := y.Git("ls-remote", "origin", "early"); early != "" {
				t.Errorf("the fixer pushed %s", early)
			}
		})
	}
}

func TestShipSaysWhichModelPiChose(t *testing.T) {
	y := newShipyard(t, "pi", nil, "--model", "fake/ful")
	y.commit("a.txt", "a\n", "Add a")
	y.API.Script(shipReviewer, y.verdict("feat: add a", []string{"a.txt"}))
	if result := y.Run("vx", "ship", "t"); result.Code != 0 || !strings.Contains(result.Stderr, "exactly fake/ful, and ran fake/full") {
		t.Error(result)
	}
}

// A guard that cannot answer must stop the command, in every harness.
func TestShipGuardFailsClosed(t *testing.T) {
	for _, name := range []string{"claude", "pi", "opencode", "opencode2"} {
		t.Run(name, func(t *testing.T) {
			y := newShipyard(t, name, nil)
			y.commit("a.txt", "a\n", "Add a")
			y.Must("cp", harness.Binary(t, "vx"), y.Bin)
			y.refuses("marchas-hook, which holds the reviewer read-only, is neither", "ship", "t")

			y.Write(filepath.Join(y.Bin, "marchas-hook"), "#!/bin/sh\nexit 1\n")
			y.API.Script(shipReviewer, y.shell("git branch made"), y.verdict("feat: add a", []string{"a.txt"}))
			y.Must("vx", "ship", "t")
			if len(y.API.Last().Results()) != 1 || y.Git("branch", "--list", "made") != "" {
				t.Errorf("the command ran, or was never tried: %v", y.API.Last().Results())
			}
		})
	}
}

// Where a policy forbids our hook, the reviewer has no shell, whether or not vx can read that policy.
func TestShipReviewerUnderAPolicyAgainstHooks(t *testing.T) {
	for name, wrapped := range map[string]string{"known": harness.Binary(t, "vx"), "unknown": harness.Program(t, "claude")} {
		t.Run(name, func(t *testing.T) {
			y := newShipyard(t, "claude", nil)
			y.commit("a.txt", "only in the diff\n", "Add a")
			y.Git("branch", "keep")
			launcher := y.PolicyLauncher(`{"allowManagedHooksOnly":true,"permissions":{"allow":["Bash"]}}`)
			y.Write(filepath.Join(y.Bin, filepath.Base(wrapped)), "#!/bin/sh\nexec "+strings.Join(launcher, " ")+" "+wrapped+` "$@"`)

			diffFile := regexp.MustCompile(`\S+/change\.diff`)
			y.API.On(fakeapi.Rule{Times: fakeapi.Always, Func: func(r *fakeapi.Request) fakeapi.Reply {
				switch len(r.Results()) {
				case 0:
					return y.shell("git branch -D keep")
				case 1:
					return fakeapi.Use("Read", fakeapi.Input{"file_path": diffFile.FindString(r.Text())})
				}
				return y.verdict("feat: add a", []string{"a.txt"})
			}})
			result := y.Run("vx", "ship", "t")
			if result.Code != 0 || !strings.Contains(result.Stderr, "gets no shell") || strings.Contains(result.Stderr, "allowManagedHooksOnly in") != (name == "known") {
				t.Fatal(result)
			}
			if last := y.API.Last(); slices.Contains(last.Tools(), "Bash") || !strings.Contains(last.LastResult().Text, "+only in the diff") {
				t.Errorf("the reviewer had %v, and read %q", last.Tools(), last.LastResult().Text)
			}
			if y.Git("branch", "--list", "keep") == "" {
				t.Error("the reviewer deleted a branch")
			}
		})
	}
}
