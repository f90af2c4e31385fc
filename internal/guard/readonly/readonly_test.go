package readonly

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"marchas/internal/host"
	"marchas/internal/host/tool"
)

func TestPolicy(t *testing.T) {
	policy := Policy{
		Dir:   t.TempDir(),
		Allow: []string{"make lint", "Bash(npm test:*)", "./check.sh *", "git push", "sudo", `tool 'a b'`, "uv run pytest", "uv run ruff format", "poetry run", "nice mypy"},
		Deny:  []string{"git push", "git log", "cat .env", "curl", "grep -r"},
	}
	for line, want := range map[string]Class{
		"make lint":                 Reads,
		"make 'lint' V=1 | head":    Reads,
		"timeout 60 npm test -- -u": Reads,
		"./check.sh --all":          Reads,
		`tool "a b" c`:              Reads,
		"git status":                Reads,
		"uv run pytest -q":          Reads,
		"uv run ruff format --fix":  Reads,
		"poetry run mypy":           Reads,
		"nice mypy src":             Reads,
		"frob --client curl":        Unknown,
		"uv run mypy":               Unknown,
		"poetry run rm x":           Writes,
		"poetry run git log":        Writes,
		"frob git log":              Writes,
		"frob -- curl":              Writes,
		"git grep log":              Reads,
		"make linter":               Unknown,
		"make $x":                   Unknown,
		"bin/make lint":             Unknown,
		"PATH=. make lint":          Unknown,
		"make lint > out":           Writes,
		"make lint $(rm x)":         Writes,
		"make lint; rm x":           Writes,
		"sudo rm x":                 Writes,
		"git push":                  Writes,
		"git -C . --no-pager log":   Writes,
		"ls; echo $(/bin/cat .env)": Writes,
		"cat -n .env":               Writes,
		"cat .en?":                  Writes,
		`cat "$f"`:                  Writes,
		"env curl --version":        Writes,
		"grep a -r .":               Writes,
	} {
		if v := Judge(line, policy); v.Class != want {
			t.Errorf("%q is judged %s, want %s: %s", line, v.Class, want, v.Reason())
		}
	}
}

func TestVerdictsThatDependOnFiles(t *testing.T) {
	for _, test := range []struct{ file, line string }{
		{"-i", "sed p *"},
		{"-oout", `for f in *; do sort "$f"; done`},
		{"d/a -i", "find d -type f | xargs sed p"},
		{"d/-i", "cd d && git ls-files | xargs sed p"},
		{"a;rm x", `find . -exec sh -c 'cat {}' \;`},
		{"a|w x", `for f in ./*; do sed "s|^|$f|" "$f"; done`},
		{"d/other", "sqlite3 d/app.db .tables"},
		{"Cargo.toml", "cargo tree"},
		{"pyproject.toml", "uv tree"},
		{"package.json", "npm pack --dry-run"},
		{"json.py", "python3 -c 'import json, sys; json.load(sys.stdin)'"},
		{"re/__init__.py", "python3 -m json.tool a"},
		{"a.json/index.js", `node -p 'require("./a.json")'`},
	} {
		policy := Policy{Dir: t.TempDir()}
		if v := Judge(test.line, policy); v.Class != Reads {
			t.Errorf("%q is refused in an empty folder: %s", test.line, v.Reason())
		}
		path := filepath.Join(policy.Dir, test.file)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(`{"scripts": {"prepack": "make"}}`), 0o600); err != nil {
			t.Fatal(err)
		}
		if Judge(test.line, policy).Class == Reads {
			t.Errorf("%q passes beside the file %q", test.line, test.file)
		}
		if v := Judge("sed -n p -- *; cat *; sort ./*", policy); v.Class != Reads {
			t.Errorf("the file %q refuses a line that it cannot affect: %s", test.file, v.Reason())
		}
	}
}

func TestRefusalNamesThePartTheReasonAndTheWayOut(t *testing.T) {
	for line, want := range map[string]string{
		"ls && sort -o out a":        "`sort -o out a` writes a file with -o",
		"python3 x.py; ls > out":     "`> out` writes to a file",
		"find . -exec rm {} +":       "`rm {}` changes files",
		"git branch new":             "unless it is given -l",
		"PAGER=x git log":            "`PAGER=x` sets PAGER",
		"echo 'a":                    "does not parse: 1:6",
		"frob '\x1b[2J'":             `\x1b[2J`,
		strings.Repeat("ls;", 1<<19): "longer than 1 MiB",
	} {
		got := Judge(line, Policy{}).Refusal("planner")
		if !strings.Contains(got, want) || !strings.Contains(got, "planner") || !strings.Contains(got, "switch agents") || len(got) > 700 {
			t.Errorf("the refusal should mention %q: %s", want, got)
		}
	}
	if !Judge("ls (", Policy{}).Unreadable || Judge("frob", Policy{}).Unreadable {
		t.Error("only a line that cannot be read is Unreadable")
	}
}

func TestJudgeTool(t *testing.T) {
	policy := Policy{
		Allow: []string{"Write", "powershell", "EnterWorktree", "subagent", "mcp__docs", "mcp__db__get_*", "mytool", "WebSearch", "Bash"},
		Deny:  []string{"websearch", "mcp__docs__delete"},
	}
	call := func(name string, args ...string) tool.Call {
		return tool.Call{Name: name, Job: host.JobOf(name), Unguarded: name == "subagent", Input: func(arg string) string {
			if len(args) == 2 && args[0] == arg {
				return args[1]
			}
			return ""
		}}
	}
	passing := []tool.Call{tool.Bash("ls")}
	for name := range strings.FieldsSeq("Read Grep Glob WebFetch AskUserQuestion TodoWrite TaskCreate EnterPlanMode ExitPlanMode Skill ToolSearch " +
		"Agent read grep find ls codemode tool_search read_mcp_resource mcp__docs__search mcp__db__get_row mytool") {
		passing = append(passing, call(name))
	}
	for _, c := range passing {
		if v := JudgeTool(c, policy); v.Class != Reads {
			t.Errorf("%s is refused: %s", c.Name, v.Reason())
		}
	}
	refused := []tool.Call{tool.Bash("rm x"), call("Agent", "isolation", "worktree"), call("Monitor", "ws", "{}")}
	for name := range strings.FieldsSeq("Write Edit MultiEdit NotebookEdit PowerShell edit write EnterWorktree ExitWorktree Workflow CronCreate " +
		"subagent WebSearch mcp__docs__delete mcp__docs2__search mcp__db__drop other") {
		refused = append(refused, call(name))
	}
	for _, c := range refused {
		if v := JudgeTool(c, policy); v.Class != Writes {
			t.Errorf("%s is judged %s", c.Name, v.Class)
		}
	}
}

// A name in two rows, or an option in two lists, would leave one of them dead.
func TestTableIsConsistent(t *testing.T) {
	var check func(parent string, rows []rule)
	check = func(parent string, rows []rule) {
		seen := map[string]bool{}
		for _, row := range rows {
			for name := range strings.FieldsSeq(row.names) {
				if seen[name] {
					t.Errorf("%s %s has two rows", parent, name)
				}
				seen[name] = true
			}
			for name := range strings.FieldsSeq(row.changes) {
				if rowOf(row.sub, name) != nil {
					t.Errorf("%s %s %s both has a row and is said to write", parent, row.names, name)
				}
			}
			spellings := map[string]bool{}
			for entry := range strings.FieldsSeq(row.writes + " " + row.outputs + " " + row.runs + " " + row.unless + " " + row.options) {
				for spelling := range strings.SplitSeq(strings.TrimRight(entry, "=?"), "|") {
					long := len(spelling) > 2 && spelling[1] != '-'
					if spellings[spelling] || spelling[0] != '-' || (long && parent == "" && row.style&singleDash == 0) {
						t.Errorf("%s %s lists %s twice, or in a form that it cannot match", parent, row.names, spelling)
					}
					spellings[spelling] = true
				}
			}
			check(parent+" "+row.names, row.sub)
		}
	}
	var all []rule
	for _, family := range families() {
		all = append(all, family...)
	}
	check("", all)
}

// Halves of two commands, joined, reach corners that random bytes do not.
func TestSplicedCommandsGetAVerdict(t *testing.T) {
	commands := slices.Concat(rows(t, "reads"), rows(t, "writes"), rows(t, "unknown"), rows(t, "refused"))
	random, policy := rand.New(rand.NewPCG(*seed, 0)), Policy{Dir: t.TempDir()}
	for range 20 * *lineCount {
		a, b := commands[random.IntN(len(commands))], commands[random.IntN(len(commands))]
		line := a[:random.IntN(len(a)+1)] + b[random.IntN(len(b)+1):]
		if v := Judge(line, policy); (v.Class == Reads) != (v.Why == "") {
			t.Errorf("%q: %+v", line, v)
		}
	}
}

func FuzzJudge(f *testing.F) {
	for _, class := range []Class{Reads, Unknown, Writes} {
		for _, command := range rows(f, class.String()) {
			f.Add(command)
		}
	}
	policy := Policy{Dir: f.TempDir()}
	f.Fuzz(func(t *testing.T, line string) {
		v := Judge(line, policy)
		if (v.Class == Reads) != (v.Why == "") || strings.ContainsAny(v.Refusal("a"), "\x1b\r\n") {
			t.Errorf("%q: %+v", line, v)
		}
		if v.Class == Reads && Judge("rm x\n"+line, policy).Class == Reads {
			t.Errorf("%q hides the write before it", line)
		}
	})
}
