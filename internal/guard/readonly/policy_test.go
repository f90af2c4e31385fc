package readonly

import (
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"marchas/internal/host"
	"marchas/internal/host/tool"
)

func TestADenyEntryHoldsHoweverItIsWritten(t *testing.T) {
	for line, entries := range map[string][]string{
		"git -C . log -3": {
			"git log*", "git log *", "git log:*", "git log **", "Bash(git log*)", "Bash( git log:* )", "git *", "git*", "git lo?", "git * log",
			"*git log*", "Git Log", "git  log", "git\u00a0log", "$ git log", "!git log", "/usr/bin/git log", `"git log"`, "'git log'", "`git log`",
			"^git log", "^git log.*$", `^git\s+log\b`, "/git log/", "git log ...", "git log <args>", "git log [options]", "git log:",
			"git (show|log)", "git {show,log}", "git show|log", "git show | git log", "PAGER=cat git log", "*",
		},
		"cat README.md ./.env.local": {"cat .env*", "cat *.local", "cat .ENV.local", "cat .env.local", "*.env*", `cat .*\.env.*`},
		"cat $HOME/.ssh/id":          {"cat ~/.ssh/id", "cat ~/.ssh/*", "cat $HOME/.ssh/*"},
		"grep -rn a .":               {"grep -r"},
	} {
		for _, entry := range entries {
			if v := Judge(line, Policy{Deny: []string{entry}}); v.DeniedBy != entry || v.Class != Writes || v.Setting != "" {
				t.Errorf("%q does not deny %q: %+v", entry, line, v)
			}
		}
	}
	for _, entry := range []string{"git log*", "git (show|log)", "^git log.*$", "git log <args>", "cat .env*", "*.env", "grep -R", "WebFetch", "Web*", "mcp__db"} {
		if v := Judge("git status; cat README.md; grep -r log .", Policy{Deny: []string{entry}}); v.Class != Reads {
			t.Errorf("%q denies too much: %s", entry, v.Reason())
		}
	}
}

func TestADeniedToolIsFoundUnderItsOtherNames(t *testing.T) {
	for name, entries := range map[string][]string{
		"WebFetch":                {"webfetch", "web_fetch", "Web Fetch", "Web*", "*Fetch", "Web.*", "WebSearch|WebFetch"},
		"web_fetch":               {"WebFetch"},
		"Bash":                    {"bash", "shell", "Bash(*)"},
		"mcp__my-db__delete_rows": {"mcp__my-db", "mcp__my-db__", "mcp__my_db__*", "mcp:my-db", "mcp__*__delete*", "delete_rows", "my-db/delete_rows", "mcp"},
	} {
		call := tool.Call{Name: name, Job: host.JobOf(name), Command: "ls"}
		for _, entry := range entries {
			if v := JudgeTool(call, Policy{Allow: []string{name}, Deny: []string{entry}}); v.DeniedBy != entry {
				t.Errorf("%q does not deny %s: %+v", entry, name, v)
			}
		}
		if v := JudgeTool(call, Policy{Allow: []string{name}, Deny: []string{"git log*", "mcp__db", "WebSearch", "rm *", "*.env"}}); v.Class != Reads {
			t.Errorf("%s is denied by another's entry: %s", name, v.Reason())
		}
	}
}

func TestARefusalCarriesTheSettingThatAllowsIt(t *testing.T) {
	for line, want := range map[string]string{
		"make lint V=1 | head":              "make lint",
		"timeout 9 go test ./... -run A":    "go test",
		"uv run pytest -q":                  "uv run pytest",
		"uv run --no-sync pytest":           "uv run --no-sync pytest",
		"python3 -m pytest tests/a.py":      "python3 -m pytest",
		"bash scripts/check.sh --all":       "bash scripts/check.sh",
		"npm run lint && ./a.sh 'b c'":      "npm run lint, ./a.sh",
		`git branch "it's" >/dev/null`:      `git branch 'it'\''s'`,
		"docker compose exec app make test": "docker compose exec app make test",
		"make lint > log":                   "",
		"PAGER=a git log":                   "",
		"echo 'a":                           "",
	} {
		policy := Policy{Dir: t.TempDir(), Allow: []string{"mine"}}
		setting := Judge(line, policy).Setting
		if _, err := toml.Decode(setting, &policy); err != nil {
			t.Fatalf("%s: %v", setting, err)
		}
		if got := strings.Join(policy.Allow[1:], ", "); got != want || policy.Allow[0] != "mine" {
			t.Errorf("%q: got %s, want the entries %s", line, setting, want)
		}
		if passes := Judge(line, policy).Class == Reads; passes != (want != "") {
			t.Errorf("%q passes with %s: %v", line, setting, passes)
		}
	}
	if got := JudgeTool(tool.Call{Name: "mcp__a__b", Job: tool.External}, Policy{}).Setting; got != `allow = ["mcp__a__b"]` {
		t.Errorf("a tool's setting is %s", got)
	}
}

func TestTemporaryFilesAreLeftToTheSandbox(t *testing.T) {
	type outcome struct {
		class       Class
		onlyScratch bool
	}
	for want, lines := range map[outcome][]string{
		{Unknown, true}: {
			"gh pr diff 3 > /tmp/d && wc -l /tmp/d", `git diff | tee "$TMPDIR/d"`, `f=$(mktemp); sort -o "$f" a; rm "$f"`,
			"mkdir -p /tmp/a && curl -o /tmp/a/b https://example.com", "d=/tmp/a; cp a $d/b", `ls > "${TMPDIR:-/tmp}/a"`,
		},
		{Unknown, false}: {
			"go test ./... > /tmp/log", "go build -o /tmp/a .", "cd /tmp/a && touch b", "cp -r . /tmp/a; git -C /tmp/a status", `cd "$(mktemp -d)" && ls > a`,
		},
		{Writes, false}: {
			"ls > /tmp/work/project/a", "ls > /tmp/work/b", "ls > /tmp/../etc/a", "ls > /tmp/./work/a", "ls > /tmp//work/a", "ls > /tmp/a > b", "mv a /tmp/a", "cp /tmp/a b",
			"cp -t . /tmp/a", "rm -rf /tmp/*", `rm -rf "$TMPDIR"`, "tee /tmp/a b", "cd /tmp/a; git push", `f=$(mktemp); f=a; ls > "$f"`, "mktemp -p .",
		},
	} {
		for _, line := range lines {
			if v := Judge(line, Policy{Dir: "/tmp/work/project", Allow: []string{"uv run"}}); (outcome{v.Class, v.OnlyScratch}) != want {
				t.Errorf("%q: got %+v, want %+v", line, v, want)
			}
		}
	}
	if Judge("uv run touch /tmp/a", Policy{Allow: []string{"uv run"}}).Class == Reads {
		t.Error("an allowed launcher lets a temporary file be written with no sandbox")
	}
}

// In zsh 5.9 each of these lines runs the touch or writes the file.
func TestWhatOnlyZshWouldRunIsRefusedThere(t *testing.T) {
	const code = `'path[$(touch made)]'`
	zsh := Policy{Dir: t.TempDir(), Shell: "/bin/zsh"}
	for _, line := range []string{
		`path=bin; ls "$path"`, "printf %d " + code, "printf '%s %*s' a " + code + " b", "test -t " + code, "exit " + code, "read -t " + code + " a",
		"x=" + code + `; echo "$HOME[x]"`, "x=" + code + "; printf %d x", "COLUMNS=" + code, `x='*(e:touch made:)'; echo $~x`,
		`x='p ;w made'; sed -n $x f`, `x=a/-omade; sort $x:t f`, `eval 'echo $~x'`,
	} {
		if Judge(line, Policy{Dir: zsh.Dir}).Class != Reads || Judge(line, zsh).Class != Unknown {
			t.Errorf("%q should be refused in zsh, and only there", line)
		}
	}
	for _, line := range []string{
		`for f in *.go; do printf '%5d %s\n' "$(wc -l < "$f")" "$f"; done`, `grep -n 'a$[b]' f || exit 1`, `echo "${f}[1] $f: $f:$n \$x[1]"`,
		`x='a b'; grep "$x" f`, `[ "$(wc -l < f)" -gt 3 ]`, `grep "a$\|^b" f`,
	} {
		if v := Judge(line, zsh); v.Class != Reads {
			t.Errorf("%q is refused in zsh: %s", line, v.Reason())
		}
	}
}
