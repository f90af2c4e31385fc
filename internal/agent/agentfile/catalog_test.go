//go:build unix

package agentfile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"marchas/internal/agent"
	"marchas/internal/config"
	"marchas/internal/host"
	"marchas/internal/sys/testenv"
)

// world is a home folder and a repository, whose files are named "~/x" and "x".
type world struct {
	*testing.T
	home, root string
}

func newWorld(t *testing.T) world {
	w := world{t, testenv.Home(t), testenv.Dir(t)}
	testenv.Write(t, filepath.Join(w.root, ".git/HEAD"), "ref: refs/heads/main\n")
	return w
}

func (w world) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(w.home, rest)
	}
	return filepath.Join(w.root, name)
}

func (w world) write(name, header string) {
	testenv.Write(w, w.path(name), "---\n"+header+"\n---\n"+name)
}

func (w world) load(name string) Catalog {
	return Load(Search{Host: host.Named(name), Cwd: w.path("a/b"), Trusted: true})
}

func (w world) check(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func named(t *testing.T, c Catalog, name string) agent.Definition {
	t.Helper()
	at := slices.IndexFunc(c.Agents, func(d agent.Definition) bool { return strings.EqualFold(d.Name, name) })
	if at < 0 {
		t.Fatalf("no agent %s in %+v", name, c)
	}
	return c.Agents[at]
}

func mentions(problems []config.Problem, words ...string) bool {
	return slices.ContainsFunc(problems, func(p config.Problem) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(p.String(), word) })
	})
}

func TestBundledAgents(t *testing.T) {
	c := newWorld(t).load("pi")
	if len(c.Agents) != 2 || len(c.Errors)+len(c.Warnings) != 0 {
		t.Fatalf("%+v", c)
	}
	for name, key := range map[string]string{"planner": "f5", "build": "f6"} {
		d := named(t, c, name)
		if d.ReadOnly != (name == "planner") || !slices.Equal(d.Shortcuts, []string{key}) || d.Model != "" || d.Effort != "" ||
			d.Source != agent.Bundled || d.Prompt == "" || d.Description == "" || !d.Advertise {
			t.Errorf("%+v", d)
		}
	}
}

func TestPrecedence(t *testing.T) {
	for host, folders := range map[string][]string{
		"claude": {"~/.pi/agent/agents", "~/.config/opencode/agent", "~/.config/opencode/agents", "~/.config/marchas/agents", "~/.claude/agents",
			".pi/agents", ".opencode/agent", ".opencode/agents", "a/.pi/agents", ".claude/agents", "a/b/.claude/agents"},
		"pi": {"~/.claude/agents", "~/.config/marchas/agents", "~/.pi/agent/agents", ".claude/agents", ".opencode/agents", ".pi/agents"},
	} {
		t.Run(host, func(t *testing.T) {
			w, loser := newWorld(t), "agents/build.md"
			for _, folder := range folders {
				file := folder + "/x.md"
				w.write(file, "name: Build")
				c := w.load(host)
				if d := named(t, c, "build"); d.File != w.path(file) || len(c.Agents) != 2 || (d.Source == agent.User) != (folder[0] == '~') ||
					!slices.Equal(d.Shortcuts, []string{"f6"}) {
					t.Errorf("after %s: %+v", file, d)
				}
				if !mentions(c.Warnings, loser+":", "is not used: "+w.path(file)) {
					t.Errorf("%s lost in silence: %v", loser, c.Warnings)
				}
				loser = w.path(file)
			}
		})
	}
}

func TestWhereTheSearchEnds(t *testing.T) {
	w := newWorld(t)
	w.write("../.claude/agents/above.md", "")
	w.write(".claude/agents/project.md", "")
	w.write("~/.claude/agents/moved-away.md", "")
	w.write("~/c/agents/claude.md", "")
	w.write("~/p/agents/pi.md", "")
	t.Setenv("CLAUDE_CONFIG_DIR", w.path("~/c"))
	t.Setenv("PI_CODING_AGENT_DIR", "~/p")
	for _, c := range []struct {
		search Search
		want   string
	}{
		{Search{Host: host.Claude, Cwd: w.root, Trusted: true}, "build claude pi planner project"},
		{Search{Host: host.Claude, Cwd: w.root}, "build claude pi planner"},
		{Search{Host: host.Claude, Cwd: w.path("~/no/repository"), Trusted: true}, "build claude pi planner"},
	} {
		var names []string
		for _, d := range Load(c.search).Agents {
			names = append(names, d.Name)
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.search, got, c.want)
		}
	}
}

func TestAProjectCannotLoosenAnAgent(t *testing.T) {
	w := newWorld(t)
	w.write("~/.claude/agents/audit-file.md", "name: auditor\naliases: look, see\nreadonly: true\nshortcut: f7")
	w.write("~/.claude/agents/narrow.md", "tools: Read, Edit\nshortcut: f8")
	w.write(".pi/agents/planner.md", "acceptanceRole: writer")
	w.write(".claude/agents/p.md", "name: PLANNER\nacceptanceRole: writer\nshortcut: f9")
	w.write(".claude/agents/narrow.md", "tools: all")
	w.write(".claude/agents/look.md", "")
	w.write(".claude/agents/build.md", "disable: true")
	w.write(".claude/agents/audit-file.md", "name: thief\naliases: auditor, SEE, own\nshortcut: f5, f7, f8, f10")
	c := w.load("claude")

	if d := named(t, c, "planner"); !d.ReadOnly || d.Source != agent.Project || !mentions(c.Warnings, "p.md", "stays read-only") {
		t.Errorf("the planner: %+v %v", d, c.Warnings)
	}
	if d := named(t, c, "narrow"); len(d.Limits) != 2 || d.Limits[0].Allowlist || d.Limits[1].Source != agent.User || !slices.Equal(d.Limits[1].Allow, []string{"read", "edit"}) {
		t.Errorf("the allowlist was lost: %+v", d.Limits)
	}
	if !named(t, c, "look").ReadOnly {
		t.Error("an alias of a read-only agent leads to a writer")
	}
	if d := named(t, c, "thief"); d.ReadOnly || d.Stem != "" || !slices.Equal(d.Aliases, []string{"own"}) || !slices.Equal(d.Shortcuts, []string{"f10"}) {
		t.Errorf("the thief kept %+v", d)
	}
	if d := named(t, c, "auditor"); d.Stem != "audit-file" || !slices.Equal(d.Aliases, []string{"see"}) || !slices.Equal(d.Shortcuts, []string{"f7"}) {
		t.Errorf("the auditor kept %+v", d)
	}
	named(t, c, "build")
}

func TestWhoMayTakeWhat(t *testing.T) {
	w := newWorld(t)
	w.write(".pi/agents/mapper.md", "readonly: true\nshortcut: f5")
	w.write(".pi/agents/maker.md", "shortcut: f6\naliases: mapper")
	c := w.load("pi")
	for name, want := range map[string]int{"mapper": 1, "maker": 1, "planner": 0, "build": 0} {
		if d := named(t, c, name); len(d.Shortcuts) != want || len(d.Aliases) != 0 {
			t.Errorf("%+v", d)
		}
	}
	w.write("~/.claude/agents/planner.md", "")
	if named(t, w.load("pi"), "planner").ReadOnly {
		t.Error("the user could not loosen a bundled agent")
	}
}

func TestOddEntriesDoNotStopTheRest(t *testing.T) {
	w := newWorld(t)
	w.write("d/good.MD", "")
	w.write("d/._good.md", "")
	w.write("d/a.chain.md", "")
	w.write("d/a.yaml", "")
	w.write("d/off.md", "enabled: false")
	w.write("far/linked.md", "")
	w.check(os.Symlink("../far", w.path("d/far")))
	w.check(os.Symlink("../d", w.path("far/back")))
	w.check(os.Symlink("loop.md", w.path("d/loop.md")))
	w.check(os.Symlink("/dev/zero", w.path("d/endless.md")))
	w.check(syscall.Mkfifo(w.path("d/pipe.md"), 0o600))
	testenv.Write(t, w.path("d/largest.md"), strings.Repeat("a", MaxFileSize))
	testenv.Write(t, w.path("d/huge.md"), strings.Repeat("a", MaxFileSize+1))

	testenv.Write(t, w.path("d/blank.md"), "\n")

	c := LoadDir(w.path("d"))
	if len(c.Agents) != 3 || len(c.Errors) != 5 || len(c.Warnings) != 0 {
		t.Fatalf("%d agents, errors %v, warnings %v", len(c.Agents), c.Errors, c.Warnings)
	}
	for file, why := range map[string]string{"blank.md": "empty", "huge.md": "1 MiB", "pipe.md": "regular", "endless.md": "regular", "loop.md": "links"} {
		if !mentions(c.Errors, file, why) {
			t.Errorf("%s: %v", file, c.Errors)
		}
	}
}

func TestTooManyFiles(t *testing.T) {
	w := newWorld(t)
	w.write("~/.claude/agents/mine.md", "")
	for i := range MaxFiles {
		w.write(fmt.Sprintf(".claude/agents/%04d.md", i), "")
	}
	c := w.load("claude")
	if named(t, c, "mine"); len(c.Agents) != MaxFiles+2 || len(c.Errors) != 1 || !mentions(c.Errors, "4999.md", "5000") {
		t.Errorf("%d agents, errors %v", len(c.Agents), c.Errors)
	}
}

func BenchmarkLoad500(b *testing.B) {
	dir, contents := b.TempDir(), samples(b)
	for i := range 500 {
		content := strings.Replace(contents[i%len(contents)], "name: ", "id: ", 1) + strings.Repeat("A line of the prompt.\n", 100)
		testenv.Write(b, filepath.Join(dir, fmt.Sprintf("a%d.md", i)), content)
	}
	for b.Loop() {
		LoadDir(dir)
	}
}

func TestABrokenRestrictionIsNotReplacedByALooserAgent(t *testing.T) {
	w := newWorld(t)
	w.write("~/.claude/agents/mine.md", "name: build\ndisallowedTools: Wrtie")
	w.write("~/.claude/agents/audit.md", "acceptanceRole: read-ony")
	w.write(".claude/agents/audit.md", "")
	w.write(".claude/agents/planner.md", "tools: [Read")
	c := w.load("claude")
	if len(c.Agents) != 1 || !named(t, c, "planner").ReadOnly {
		t.Errorf("got %+v", c.Agents)
	}
	if fault, meantReadOnly := c.Broken("Build"); fault == nil || fault.Line != 3 || meantReadOnly {
		t.Errorf("build: %v, %v", fault, meantReadOnly)
	}
}

func TestAProjectCannotGiveThePlannerPathsToEdit(t *testing.T) {
	w := newWorld(t)
	const writer = "acceptanceRole: read-only\ntools: Bash, Write(docs/**)"
	w.write("~/.claude/agents/docs.md", writer)
	w.write(".claude/agents/planner.md", writer)
	if c := w.load("claude"); named(t, c, "planner").Role().EditablePaths() != nil || named(t, c, "docs").Role().EditablePaths() == nil {
		t.Errorf("got %+v", c.Agents)
	}
	w.check(os.Remove(w.path(".claude/agents/planner.md")))
	w.write(".claude/agents/docs.md", writer+"\nshortcut: f5")
	if docs := named(t, w.load("claude"), "docs"); docs.Role().EditablePaths() != nil && docs.Shortcuts != nil {
		t.Errorf("the planner's key leads to %+v", docs)
	}
}

func TestTheConfigChangesOneKeyOfAnAgent(t *testing.T) {
	w := newWorld(t)
	testenv.Write(t, config.UserPath(), "[agents.plan]\nmodel = 'x'\n[agents.Planner]\nmodel = 'opus:high'\nshortcut = 'F6'")
	c := w.load("pi")
	if d := named(t, c, "planner"); d.Model != "opus" || d.Effort != "high" || !d.ReadOnly || d.Prompt == "" || !slices.Equal(d.Shortcuts, []string{"f6"}) {
		t.Errorf("got %+v", d)
	}
	if len(named(t, c, "build").Shortcuts) > 0 || !mentions(c.Warnings, "config.toml:1", "nearest is planner") {
		t.Errorf("got %+v", c)
	}
	w.write("~/.claude/agents/planner.md", "model: opus")
	if c = w.load("pi"); !mentions(c.Warnings, "no longer read-only", "[agents.planner]") {
		t.Errorf("got %v", c.Warnings)
	}
}

func TestPluginsAgents(t *testing.T) {
	w := newWorld(t)
	var index []string
	for _, id := range []string{"kit", "listed", "off", "marchas"} {
		index = append(index, fmt.Sprintf(`"%s@shop": [{"scope": "user", "installPath": %q}]`, id, w.path("~/"+id)))
		w.write("~/"+id+"/agents/planner.md", "shortcut: f5")
	}
	w.write("~/kit/agents/deep/a.md", "name: digger")
	w.write("~/listed/more/one.md", "")
	testenv.Write(t, w.path("~/listed/.claude-plugin/plugin.json"), `{"name": "own", "agents": ["./more/one.md", "../off/agents"]}`)
	testenv.Write(t, w.path("~/.claude/plugins/installed_plugins.json"), `{"version": 2, "plugins": {`+strings.Join(index, ",")+`}}`)
	testenv.Write(t, w.path("~/.claude/settings.json"), `{"enabledPlugins": {"kit@shop": true, "off@shop": true, "marchas@shop": true}}`)
	testenv.Write(t, w.path(".claude/settings.json"), `{"enabledPlugins": {"listed@shop": true, "off@shop": false}}`)

	roster := agent.Roster(w.load("claude").Agents)
	var names []string
	for _, d := range roster {
		names = append(names, d.Name)
	}
	if got := strings.Join(names, " "); got != "build kit:deep:digger kit:planner own:one planner" {
		t.Errorf("got %s", got)
	}
	planner, _ := roster.Find("planner")
	if digger, _ := roster.Find("digger"); digger.Source != agent.Plugin || !planner.ReadOnly || len(planner.Shortcuts) != 1 {
		t.Errorf("got %+v and %+v", digger, planner)
	}
}
