package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"marchas/internal/guard/readonly"
	"marchas/internal/host"
	"marchas/internal/host/tool"
	"marchas/internal/sys/testenv"
)

// project has secrets, a link to one and a link that leads out of it.
func project(t *testing.T) Place {
	t.Helper()
	top := testenv.Dir(t)
	root := filepath.Join(top, "repo")
	for _, name := range []string{".env", "src/a.go", "secrets/key", "docs/a.md", "../outside/a.md"} {
		testenv.Write(t, filepath.Join(root, name), "x")
	}
	for link, to := range map[string]string{"alias": ".env", "docs/out": "../../outside", "docs/new.md": "../src/new.go"} {
		if err := os.Symlink(to, filepath.Join(root, link)); err != nil {
			t.Skip(err)
		}
	}
	return Place{Root: root, Home: top, SearchesInShell: true, OnlyReads: func(line string) bool {
		return readonly.Judge(line, readonly.Policy{Dir: root}).Class == readonly.Reads
	}}
}

// typedCall reads "$ COMMAND", or "TOOL PATH GLOB".
func typedCall(written string, place Place) tool.Call {
	if line, ok := strings.CutPrefix(written, "$ "); ok {
		call := tool.Bash(line)
		call.Cwd = place.Root
		return call
	}
	words := append(strings.Fields(written), "", "")
	call := host.Claude.Call(words[0], place.Root)
	call.Path, call.Input = words[1], func(name string) string { return map[string]string{"glob": words[2], "skill": words[1]}[name] }
	return call
}

func TestWhatAListMeans(t *testing.T) {
	place := project(t)
	list := func(allow string, deny ...string) Limits {
		return Limits{Allowlist: true, Allow: strings.Split(allow, ", "), Deny: deny}
	}
	for _, row := range []struct {
		limits         Limits
		passes, refuse []string
	}{
		{
			list("read, grep, glob"),
			[]string{
				"$ grep -rn foo .", "$ rg -n foo | head -20", "$ find . -name '*.go' | sort", "$ ls -la src 2>/dev/null", "$ cd src && rg --files | wc -l",
				"$ git grep foo", "$ find . -name '*.go' | xargs grep -l foo", "$ head -5 src/a.go", "AskUserQuestion", "ExitPlanMode", "Skill review",
				"$ sed -n 1,20p a", "$ grep -rn a . | awk -F: '{print $1}' | sed 's|^./||g'", "$ [ -d src ] && du -sh src/*", "$ stat -c %s a", "$ jq -r .name a",
			},
			[]string{
				"$ find . -delete", "$ grep a b > c", "$ rg --pre ./x a", "$ ls; rm a", "$ ls $(touch a)", "$ ls | tee a", "$ ls | sort -o a", "$ ./grep a",
				"$ find . -exec rm {} +", "$ curl localhost", "$ git log", "$ ls | uniq - a", "$ PATH=. ls", "Write a",
				"$ sed -i s/a/b/ a", "$ sed 's/a/b/w c' a", "$ sed s/a/b/e a", `$ awk '{print > "b"}' a`,
			},
		},
		{list("read"), []string{"Read a"}, []string{"$ ls", "$ grep a b", "$ cat a"}},
		{list("glob"), []string{"$ ls | grep a", "$ rg --files"}, []string{"$ grep a b", "$ cat a", "$ cat <a", "$ rg a"}},
		{list("grep, skill(review)", "bash", "askuserquestion"), []string{"Skill review"}, []string{"$ grep a b", "AskUserQuestion", "Skill deploy"}},
		{
			list("read, grep, glob", "read(.env)", "read(secrets/**)"),
			[]string{
				"Grep src", "Grep . *.go", "Grep . **/*.{go,md}", "Glob .", "$ grep -r .env src", "$ grep -r --include='*.go' a .", "$ ls -a", "$ grep a src/*",
				"$ rg -g '!secrets' a", "$ grep -r --exclude=.env --exclude-dir=secrets a",
			},
			[]string{
				"Grep .env", "Grep alias", "Read alias", "Grep secrets", "Glob secrets", "Grep", "Grep . .e*", "$ grep a .env", "$ grep -e a .env", "$ grep -r a",
				"$ grep a .e*", "$ cd src && grep a ../.env", "$ grep a < .env", "$ grep -f .env src/a.go", "$ rg a", "$ rg --hidden -g '!secrets' a", "$ cat ~/repo/.env",
				"$ find . | xargs grep a", "$ find . -exec cat {} +", "$ grep a $f", "$ ls secrets", "$ git grep a",
				"$ sed -n 1p .env", "$ ls | sed 'r .env'", "$ ls | sed 's/a/b/;r .env'", "$ ls | sed -e p -e 'r .env'", "$ awk -F= '{print $2}' .env", "$ du -a secrets",
				`$ awk 'BEGIN {getline x < ".env"; print x}'`, "$ jq --rawfile a .env -n '$a'", "$ du --files0-from .env", "$ ls | xargs sed -n p",
			},
		},
		{
			Limits{Deny: []string{"read(.env)"}},
			[]string{"$ rg a", "$ ls .env", "$ cat $f", "$ make", "Grep . !.env"},
			[]string{"$ cat .env", "$ sed -n 1p .env", "$ grep -rn a ."},
		},
		{
			Limits{Rules: []Rule{{"*", "", tool.Deny}, {"read", "", tool.Pass}, {"grep", "", tool.Pass}, {"read", "*.en?", tool.Deny}}},
			[]string{"$ grep -r a src", "ExitPlanMode"},
			[]string{"Grep .env", "$ grep a .env", "$ ls", "$ make"},
		},
		{
			list("bash(pytest:*)"),
			[]string{"$ pytest | tail", "$ pytest -q 2>&1 | grep -v ok | sort | uniq -c | head -n 5", "$ pytest | sed -n 1,5p | jq .", "$ cd " + place.Root + " && pytest"},
			[]string{
				"$ tail", "$ pytest | tail .env", "$ pytest; tail < .env", "$ pytest | tee a", "$ pytest | sort -o a", "$ pytest | grep -r a", "$ pytest | sh", "$ ls | tail",
				"$ pytest | sed 'r .env'", "$ cd docs && pytest", "$ cd " + place.Root + "/docs && pytest",
			},
		},
		{
			list("write(*.md), write(~/notes/**)"),
			[]string{"Write a.md", "Write docs/deep/b.md", "Write ~/notes/a"},
			[]string{"Write ../a.md", "Write /etc/a.md", "Write ~/a.md", "Write docs/out/a.md", "Write docs/new.md", "Write a.go"},
		},
		{Limits{Deny: []string{"edit(secrets)"}}, []string{"Write a"}, []string{"Write secrets/key"}},
	} {
		role := Role{Name: "scout", Limits: []Limits{row.limits}}
		for want, calls := range map[tool.Decision][]string{tool.Pass: row.passes, tool.Deny: row.refuse} {
			for _, call := range calls {
				if got := role.Permit(typedCall(call, place), place); got.Decision != want {
					t.Errorf("%+v: %s: got %+v", row.limits, call, got)
				}
			}
		}
	}

	place.SearchesInShell = false
	if got := (Role{Limits: []Limits{list("grep")}}).Permit(typedCall("$ grep a b", place), place); got.Decision != tool.Deny {
		t.Error("the shell searches on a host that has a tool for it")
	}
}

func TestARefusalNamesWhatIsNoSearch(t *testing.T) {
	place := project(t)
	role := Role{Limits: []Limits{{Allowlist: true, Allow: []string{"read", "grep"}}}}
	for line, want := range map[string]string{"$ grep -r a . | python3 x.py": "`python3 x.py`", "$ grep -r a . >out": "`>out`"} {
		if got := role.Permit(typedCall(line, place), place).Reason; !strings.Contains(got, want) {
			t.Errorf("%s: want %s in %q", line, want, got)
		}
	}
}

func TestAReadOnlyAgentEditsOnlyItsPaths(t *testing.T) {
	place := project(t)
	role := Role{ReadOnly: true, Limits: []Limits{{Allowlist: true, Allow: []string{"write", "edit(*.md)"}, EditsPaths: true}}}
	for call, want := range map[string]bool{
		"Edit docs/a.md": true, "Write a.go": false, "Edit ../a.md": false, "Edit docs/out/a.md": false, "Edit .claude/agents/docs.md": false, "Read a.md": false,
	} {
		if role.MayEdit(typedCall(call, place), place) != want {
			t.Errorf("%s: want %v", call, want)
		}
	}
}

func TestTheLongContextIsAnotherRequest(t *testing.T) {
	if Serves("claude-sonnet-4-6", "claude-sonnet-4-6[1m]") || !Serves("claude-sonnet-4-6[1m]", "sonnet") || !Serves("claude-opus-5[1m]", "opus[1m]") {
		t.Error("[1m] is not told apart")
	}
}
