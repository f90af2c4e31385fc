package unattended

import (
	"os"
	"strings"
	"testing"

	"marchas/internal/host"
	"marchas/internal/host/tool"
	"marchas/internal/shell"
)

func testScope() Scope {
	links := map[string]string{
		"/home/u/p/away": "/srv/other", "/home/u/p/dangling": "../new.txt", "/home/u/p/keys": "/home/u/.hwip",
		"/home/u/p/loop": "loop", "/home/u/p/inner": "src", "/tmp/door": "/etc", "/home/u/link": "p",
	}
	return Scope{
		Root: "/home/u/p", Home: "/home/u", TempDirs: []string{"/tmp", "/var/tmp"},
		OwnDirs:           []string{"/home/u/.local/state/marchas", "/home/u/.config/marchas", "/home/u/.local/state/hwip", "/home/u/.hwip"},
		ProtectedBranches: []string{"main", "master", "develop"},
		Branch:            "auto/fix", Disk: testDisk{},
		PreExisting: PreExisting{Untracked: []string{"notes.txt", "drafts/idea.md", "sketches"}, Ignored: []string{"corpus/raw/a.csv"}},
		Env:         []string{"XDG_STATE_HOME=/home/u/.local/state", "TMPDIR=/tmp", "GOBIN=/home/u/go/bin", "CC=gcc"},
		Readlink:    func(path string) string { return links[path] },
	}
}

// testDisk has the person's files and a few tracked ones.
type testDisk struct{}

func (testDisk) IsFile(path string) bool {
	return shell.Among(strings.TrimPrefix(path, "/home/u/p/"), "notes.txt drafts/idea.md sketches/a.svg a.go")
}

func (testDisk) Tracks(relative string) bool {
	return shell.Among(relative, "a.go .gitignore src src/a.go docs")
}

// commandsIn reads one command a line, with ⏎ for a line break.
func commandsIn(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var commands []string
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			commands = append(commands, strings.ReplaceAll(line, "⏎", "\n"))
		}
	}
	return commands
}

func TestCommands(t *testing.T) {
	for name, want := range map[string]Verdict{"fine.txt": Fine, "grant.txt": NeedsGrant, "never.txt": Never} {
		for _, command := range commandsIn(t, name) {
			if got := Judge(tool.Bash(command), testScope()); got.Verdict != want || (got.Reason == "") != (want == Fine) {
				t.Errorf("%s: %s\n\tgot %+v", name, command, got)
			}
		}
	}
}

func TestWrappingHidesNothing(t *testing.T) {
	for _, command := range commandsIn(t, "grant.txt") {
		quoted := "'" + strings.ReplaceAll(command, "'", `'\''`) + "'"
		for _, line := range []string{"true && {\n" + command + "\n}", "timeout 9 bash -c " + quoted, "if false; then\n" + command + "\nfi"} {
			if Judge(tool.Bash(line), testScope()).Verdict == Fine {
				t.Errorf("passed: %s", line)
			}
		}
	}
}

func TestReasonNamesThePart(t *testing.T) {
	for command, want := range map[string]string{
		"go test ./... && git push origin HEAD": "`git push origin HEAD` pushes to a remote",
		"echo x > away/f":                       "`> away/f` writes to /srv/other/f, outside the working tree",
		"git push; git commit -m x":             "`git commit -m x` commits without the verifier; use hwip_commit",
		"rm *.txt":                              "`rm *.txt` removes notes.txt, an untracked file from before the run",
		"git push '\x1b[2J'":                    "`git push '\\x1b[2J'` pushes to a remote",
	} {
		if got := Judge(tool.Bash(command), testScope()).Reason; got != want {
			t.Errorf("%q: got %q, want %q", command, got, want)
		}
	}
}

func TestTools(t *testing.T) {
	for _, c := range []struct {
		name, key, value string
		want             Verdict
	}{
		{"Write", "", "src/a.go", Fine},
		{"Edit", "", "/home/u/link/a.go", Fine},
		{"Edit", "", "notes.txt", NeedsGrant},
		{"Write", "", "/home/u/link/drafts/idea.md", NeedsGrant},
		{"Write", "", "sketches/a.svg", NeedsGrant},
		{"Write", "", "sketches/new.svg", Fine},
		{"Write", "", "drafts/new.md", Fine},
		{"Read", "", "notes.txt", Fine},
		{"mcp__filesystem__write_file", "path", "notes.txt", NeedsGrant},
		{"mcp__hwip__hwip_ask", "", "", Never},
		{"mcp__plugin_hwip_hwip__hwip_notify", "", "", Never},
		{"mcp__hwip__ask", "", "", Never},
		{"hwip_hwip_ask", "", "", Never},
		{"mcp", "tool", "hwip_ask", Never},
		{"write", "", "/tmp/a", Fine},
		{"Write", "", "loop", Fine},
		{"Write", "", "/home/u/p2/a.go", NeedsGrant},
		{"write", "", "../a.go", NeedsGrant},
		{"edit", "", "~/.bashrc", NeedsGrant},
		{"edit", "", "@/etc/hosts", NeedsGrant},
		{"Write", "", "dangling", NeedsGrant},
		{"Write", "", "away/../x", NeedsGrant},
		{"NotebookEdit", "", "/tmp/door/a.ipynb", NeedsGrant},
		{"Write", "", ".git/hooks/pre-commit", NeedsGrant},
		{"Write", "", ".marchas.toml", NeedsGrant},
		{"Write", "", "~/.config/marchas/config.toml", Never},
		{"Read", "", "keys/config.json", Never},
		{"Grep", "", "/home/u/.local/state/marchas", Never},
		{"Read", "", "/home/u/.local/state/marchas-camps/a/x", Fine},
		{"Read", "", "/etc/hosts", Fine},
		{"PowerShell", "", "", NeedsGrant},
		{"Agent", "", "", Fine},
		{"SendMessage", "", "", Fine},
		{"WebFetch", "", "", Fine},
		{"hwip_commit", "", "", Fine},
		{"mcp__marchas__hwip_notify", "", "", Fine},
		{"mcp__github__get_pull_request_comments", "", "", Fine},
		{"mcp__github__pull_request_read", "", "", Fine},
		{"mcp__slack__slack_list_channels", "", "", Fine},
		{"mcp__context7__resolve-library-id", "", "", Fine},
		{"mcp__playwright__browser_close", "", "", Fine},
		{"mcp__ide__executeCode", "", "", Fine},
		{"mcp__memory__create_entities", "", "", Fine},
		{"mcp__filesystem__write_file", "path", "a.go", Fine},
		{"mcp__postgres__query", "sql", "select 1", Fine},
		{"mcp__docs__search", "query", "how to drop table", Fine},
		{"mcp__filesystem__write_file", "path", "/etc/x", NeedsGrant},
		{"mcp__postgres__query", "sql", "DROP TABLE users", NeedsGrant},
		{"mcp__github__create_pull_request", "", "", NeedsGrant},
		{"mcp__github__create_or_update_file", "path", "a.go", NeedsGrant},
		{"mcp__github__issue_write", "", "", NeedsGrant},
		{"mcp__slack__chat_postMessage", "", "", NeedsGrant},
		{"mcp__tracker__createIssue", "", "", NeedsGrant},
		{"mcp__store__find_and_delete", "", "", NeedsGrant},
		{"mcp:mailer/send", "", "", NeedsGrant},
		{"mcp", "tool", "linear_create_issue", NeedsGrant},
		{"slack_send_message", "", "", NeedsGrant},
		{"mcp__git__git_commit", "", "", Never},
		{"mcp__filesystem__read_file", "path", "~/.hwip/config.json", Never},
	} {
		call := tool.Call{Name: c.name, Job: host.JobOf(c.name), Input: func(key string) string { return map[string]string{c.key: c.value}[key] }}
		if c.key == "" {
			call.Path = c.value
		}
		if got := Judge(call, testScope()); got.Verdict != c.want {
			t.Errorf("%s %s: got %+v, want %d", c.name, c.value, got, c.want)
		}
	}
	if got := Judge(tool.Call{Name: "subagent", Job: tool.Delegate, Unguarded: true}, testScope()); got.Verdict != NeedsGrant {
		t.Errorf("an unguarded delegate: %+v", got)
	}
}

func TestVariablesThatTheHookDoesNotSee(t *testing.T) {
	for _, env := range [][]string{nil, {"TMPDIR="}} {
		scope := testScope()
		scope.Env = env
		for command, want := range map[string]Verdict{
			`go test ./... > "$TMPDIR/out.log"`: Fine, `mkdir -p ${TMPDIR}/a && cd $TMPDIR/a && touch b`: Fine, `$CC -o x x.c`: Fine,
			`cd "${TMPDIR:-/tmp}" && touch a`: Fine, `rm -rf "$TMPDIR"/*`: NeedsGrant, `rm -rf "$TMPDIR/"`: NeedsGrant,
			`cd $TMPDIR && rm -rf a`: NeedsGrant, `touch "$TMPDIR/../etc/a"`: NeedsGrant, `$CC -o /usr/bin/x x.c`: NeedsGrant,
		} {
			if got := Judge(tool.Bash(command), scope); got.Verdict != want {
				t.Errorf("%s with %v: %+v", command, env, got)
			}
		}
	}
}

func TestTheCallsFolderCounts(t *testing.T) {
	for cwd, want := range map[string]Verdict{"/home/u/p/src": Fine, "/home/u/p": NeedsGrant, "/tmp/a": Fine, "/srv/a": NeedsGrant} {
		call := tool.Bash("touch ../x")
		call.Cwd = cwd
		if got := Judge(call, testScope()); got.Verdict != want {
			t.Errorf("in %s: %+v", cwd, got)
		}
	}
}

func TestACheckoutUnderTempHasNoScratchNeighbours(t *testing.T) {
	scope := Scope{Root: "/tmp/w/project", Home: "/tmp/h", TempDirs: []string{"/tmp/w/tmp", "/tmp"}}
	for command, want := range map[string]Verdict{
		"touch a /tmp/b /tmp/w/tmp/c": Fine, "touch ../sibling": NeedsGrant, "touch ~/x": NeedsGrant, "rm -rf /tmp/w": NeedsGrant, "rm -rf /tmp/w*": NeedsGrant,
	} {
		if got := Judge(tool.Bash(command), scope); got.Verdict != want {
			t.Errorf("%s: %+v", command, got)
		}
	}
}

func TestAHugeLineIsRefused(t *testing.T) {
	for _, line := range []string{strings.Repeat("x", 2<<20), strings.Repeat("ls | xargs touch;", 20_000), strings.Repeat("git submodule foreach ", 5000)} {
		if got := Judge(tool.Bash(line), testScope()); got.Verdict != NeedsGrant {
			t.Errorf("%.30s: %+v", line, got)
		}
	}
}

func FuzzJudge(f *testing.F) {
	for _, name := range []string{"fine.txt", "grant.txt", "never.txt"} {
		for _, command := range commandsIn(f, name) {
			f.Add(command)
		}
	}
	f.Fuzz(func(t *testing.T, command string) {
		if got := Judge(tool.Bash(command), testScope()); strings.ContainsAny(got.Reason, "\x1b\n") {
			t.Errorf("the reason is not plain: %q", got.Reason)
		}
		if Judge(tool.Bash("git push\n"+command), testScope()).Verdict == Fine && !strings.Contains(command, "git") {
			t.Error("what follows a push hid it")
		}
		Judge(tool.Call{Name: command, Job: tool.External}, testScope())
	})
}

func BenchmarkJudge(b *testing.B) {
	scope := testScope()
	for b.Loop() {
		Judge(tool.Bash("cd src && go test ./... 2>&1 | tee /tmp/out.log | tail -20"), scope)
	}
}
