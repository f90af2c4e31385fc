package consent

import (
	"slices"
	"strings"
	"testing"

	"marchas/internal/host"
	"marchas/internal/host/tool"
)

var lines = map[string][]string{
	Lands: {
		`vx land fix`, `vx land`, `/usr/local/bin/vx land fix`, `./bin/vx land fix`, `"$HOME/bin/vx" land fix`, `VX land fix`,
		`v'x' l"an"d fix`, `\vx la\nd fix`, `$'\x76x' land fix`, "v\\\nx la\\\nnd fix", `{vx,land,fix}`, `a=v; ${a}x land fix`,
		`cd .. && vx land fix`, `true || vx land fix`, `echo $(vx land fix)`, `f() { vx land fix; }; f`, `(vx land fix) &`,
		`env A=1 nice -n 5 timeout 9 vx land fix`, `sudo -u me vx land fix`, `bash -lc 'vx land fix'`, `eval "vx land fix"`,
		`echo fix | xargs vx land`, `find . -exec vx land {} \;`, `echo 'vx land fix' | sh`, "bash <<EOF\nvx land fix\nEOF",
		`$(which vx) land fix`, `"$VX" land fix`, `vx land -- --help`, "vx land fix\n'", `echo 'vx land fix' >s.sh; sh s.sh`,
	},
	Ships: {
		`vx ship fix --fix`, `vx ship --title --help`, `direnv exec . vx ship fix`, `mise exec -- vx ship`, `go run ./cmd/vx ship fix`,
		`tmux new-window 'vx ship fix'`, `python3 -c 'import subprocess; subprocess.run(["vx","ship","fix"])'`,
		"node <<EOF\nexecSync('vx ship fix')\nEOF", `git rebase --exec 'vx ship fix' main`, `git -c alias.s='!vx ship' s`,
		`script -qc "vx ship fix" /dev/null`, `flock lock -c 'vx ship'`, `echo 'vx ship; ls -h' | bash`,
	},
	Runs:         {`vx camp a --tmux --auto 4h --prompt "$task"`, `vx camp -auto=4h -tmux`},
	RunsAndShips: {`vx camp a --tmux --auto 4h --ship`, `cd "$(vx camp -ship=true -auto 1h -tmux)"`, `vx camp a --tmux --auto 4h "$flag"`},
	Discards:     {`vx strike fix --discard`, `vx strike -discard fix`, `vx strike --discard=true`, `vx strike fix $FLAGS`, `f=--discard; vx strike x $f`},
	Yolo:         {`vx yolo on`, `vx yolo ON`, `vx yolo -- on`, `vx yolo "$1"`},
	Unknown:      {`vx camp a $FLAGS`, `vx "$verb" fix`, `for v in done land; do vx $v fix; done`, `echo land fix | xargs vx`, `$'\x76x' $'\x6cand'$n fix`},
	Merges: {
		`gh pr merge 7 --squash`, `gh pr merge --auto`, `gh -R a/b pr merge 7`, `gh pr --repo a/b merge`, `gh pr merge -b --help`, `gh pr $verb 7`,
		`gh api -X PUT repos/a/b/pulls/7/merge`, `gh api repos/a/b/pulls/$n/merge --method=put`, `gh api -XPUT "$url"`, `gh alias set m 'pr merge'`,
		`gh api graphql -f query='mutation { mergePullRequest(input: {}) { x } }'`, `gh api graphql -F query=@q.gql`, `gh api graphql --input -`,
		`gh api graphql -f query="$q"`, `curl -X PUT https://host.invalid/repos/a/b/pulls/7/merge`, `$GH pr merge 7`, `op run -- gh pr merge 7`,
	},
	"": {
		`ls -la`, `go test ./...`, `vx`, `vx status --json`, `vx camp ship`, `vx done land`, `vx strike fix`, `vx strike -- --discard`, `vx yolo`, `vx yolo off`,
		`vx camp "$name" --tmux --prompt --ship`, `for n in a b; do vx camp $n; done`, `vx sync --all --fix`, `vx diff ship`,
		`vx land --help`, `vx ship -h`, `vx help ship`, `vx prompt fix "then vx ship it"`, `for t in a b; do vx strike $t; done`,
		`echo vx land fix`, `grep -rn "vx ship" docs`, `git commit -m "Explain vx land and gh pr merge"`, "cat >notes.md <<EOF\nvx ship\nEOF",
		`# vx land fix`, `command -v vx`, `git merge main`, `go build ./cmd/vx`, `install vx "$dir"`, `$EDITOR $file ship.go`, `sed -i 's/vx land/vx ship/' README.md`,
		`gh pr view 7 --json mergeable`, `gh pr list --search merge`, `gh pr merge --help`, `gh pr create --title merge --body "gh pr merge"`,
		`gh api repos/a/b/pulls/7/merge`, `gh api -X PUT repos/a/b/topics`, `gh api graphql -f query='{ viewer { login } }'`, `gh alias list`,
	},
}

func TestNeeded(t *testing.T) {
	for want, commands := range lines {
		for _, command := range commands {
			needs := Needed(tool.Bash(command))
			if (want == "" && len(needs) > 0) || (want != "" && !slices.ContainsFunc(needs, func(n Need) bool { return n.What == want })) {
				t.Errorf("%s: got %v, want %q", command, needs, want)
			}
		}
	}
}

func TestOtherTools(t *testing.T) {
	for _, test := range []struct {
		name, command string
		asks          bool
	}{
		{"mcp__github__merge_pull_request", "", true},
		{"mcp__github__get_pull_request", "", false},
		{"PowerShell", `& C:\bin\vx.exe ship fix`, true},
		{"PowerShell", `vx status`, false},
		{"Write", `vx ship fix`, false},
	} {
		if needs := Needed(tool.Call{Name: test.name, Job: host.JobOf(test.name), Command: test.command}); len(needs) > 0 != test.asks {
			t.Errorf("%s %s: got %v", test.name, test.command, needs)
		}
	}
}

// Yolo may cover only a landing whose task is beyond doubt.
func TestLanding(t *testing.T) {
	for command, want := range map[string]*Landing{
		`vx land fix`:                     {".", "fix"},
		`cd /p && vx land 2>&1 | tail -3`: {"/p", ""},
		`vx land "$id"`:                   nil,
		`cd "$d" && vx land fix`:          nil,
		`HOME=/other vx land fix`:         nil,
		`direnv exec /p vx land fix`:      nil,
		`"$program" land fix`:             nil,
	} {
		got := Needed(tool.Bash(command))[0].Landing
		if (got == nil) != (want == nil) || (got != nil && *got != *want) {
			t.Errorf("%s: got %v, want %v", command, got, want)
		}
	}
}

func TestHugeLines(t *testing.T) {
	for line, want := range map[string]string{
		strings.Repeat("echo ship >a;", 50_000) + "vx ship": Ships,
		strings.Repeat("ship ", 300_000):                    TooLong,
	} {
		if needs := Needed(tool.Bash(line)); len(needs) != 1 || needs[0].What != want {
			t.Errorf("got %v, want %q", needs, want)
		}
	}
}

func TestOrdinaryLineIsNotParsed(t *testing.T) {
	call := tool.Bash(`go test ./... && git commit -m "Fix the parser"`)
	if allocations := testing.AllocsPerRun(10, func() { Needed(call) }); allocations > 2 {
		t.Errorf("%v allocations", allocations)
	}
}

// Whatever follows it, a first line that ships is seen.
func FuzzNeeded(f *testing.F) {
	for _, commands := range lines {
		f.Add(strings.Join(commands, "\n"))
		f.Add(commands[0])
	}
	f.Fuzz(func(t *testing.T, rest string) {
		if len(Needed(tool.Bash("vx ship fix\n"+rest))) == 0 {
			t.Error("the ship went unseen")
		}
	})
}
