package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
	"marchas/internal/vx/github/githubtest"
)

// A reader follows a page of the manual. They run each line of an sh block in
// a shell, type each "> " line of a text block in the host, and expect to see
// every other line of a text block.
type reader struct {
	*harness.World
	t       *testing.T
	host    harness.Host
	dir     string       // where the shell is
	session *harness.TUI // while the host is open
	printed string       // by the latest command of the shell
}

// A step says what goes on around one line of the page.
type step struct {
	before func()
	fails  bool   // the command is meant to fail
	shows  string // the end of its answer
	after  func()
}

// follow goes through the page. Each key of steps must be one of its lines.
func (r *reader) follow(page string, steps map[string]step) {
	other := "\n" + string(harness.Pick(r.host, harness.Pi, harness.Claude)) + "\n"
	for _, block := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		if strings.HasSuffix(block[2], other) {
			continue
		}
		for line := range strings.SplitSeq(strings.TrimSpace(block[2]), "\n") {
			r.take(block[1], line, steps[line])
			delete(steps, line)
		}
	}
	for line := range steps {
		r.t.Errorf("the page no longer has the line %q", line)
	}
}

func (r *reader) take(language, line string, s step) {
	if s.before != nil {
		s.before()
	}
	switch typed, inHost := strings.CutPrefix(line, "> "); {
	case line == string(r.host):
		r.session = r.TUI(r.host, harness.Options{NoPlugin: true, Dir: r.dir, Model: harness.HostDefault, Effort: harness.HostDefault})
	case language == "sh":
		r.run(line, s.fails)
	case typed == "/quit":
		r.session.Type(typed)
		r.session.WaitFor(typed)
		r.session.Key("Enter")
		harness.Eventually(r.t, "the host to end", r.session.Exited)
		r.session = nil
	case inHost:
		r.session.Submit(typed)
	default:
		r.see(line)
	}
	if s.shows != "" {
		r.see(s.shows)
	}
	if s.after != nil {
		s.after()
	}
}

// run runs a line, and keeps its folder and PATH for the next.
func (r *reader) run(line string, fails bool) {
	state := filepath.Join(r.Root, "shell")
	cmd := r.Command("bash", "-c", `exec 2>&1; trap 'printf "%s\n%s" "$PWD" "$PATH" >"$0"' EXIT; `+line, state)
	cmd.Dir = r.dir
	result := r.Finish(cmd)
	if failed := result.Code != 0; failed != fails {
		r.t.Fatalf("%s: %s", line, result)
	}
	dir, path, _ := strings.Cut(r.Read(state), "\n")
	r.Setenv("PATH", path)
	r.dir, r.printed = dir, result.Stdout
}

func (r *reader) see(text string) {
	if r.session == nil {
		wantText(r.t, r.printed, text)
		return
	}
	r.session.WaitFor(text)
	r.session.WaitIdle()
}

const todoBefore = `package main

import "fmt"

func main() { fmt.Println("nothing to do") }
`

// The mistake that the reviewer finds is the nil slice.
const todoAfter = `package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
)

func main() {
	asJSON := flag.Bool("json", false, "print the items as JSON")
	flag.Parse()

	if !*asJSON {
		fmt.Println("nothing to do")
		return
	}

	var items []string
	if err := json.NewEncoder(os.Stdout).Encode(items); err != nil {
		log.Fatal(err)
	}
}
`

// From an empty home to a merged pull request, by the lines of docs/guide.md.
func TestTheGuide(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		y := newShipyard(t, string(host), map[string]string{"go.mod": "module todo\n\ngo 1.21\n", "main.go": todoBefore})
		y.Must("vx", "strike", "t")
		y.Hide(string(harness.Pick(host, harness.Pi, harness.Claude)))
		y.AddGo()
		y.SetJSON(piUserSettings, "defaultProvider", "anthropic")
		y.SetJSON(piUserSettings, "defaultModel", "claude-opus-5-6")
		y.Write("~/src/.keep", "")
		if err := os.Symlink(y.Project, y.Path("~/src/todo")); err != nil {
			t.Fatal(err)
		}
		r := &reader{World: y.World, t: t, host: host, dir: y.Checkout(filepath.Join(y.Root, "marchas"))}
		const title = "feat: add a --json flag"
		finding := func() fakeapi.Reply {
			return y.verdict(title, []string{"main.go"}, fakeapi.Input{
				"file": "main.go", "line": 20, "severity": "error", "action": "auto-fix", "sibling_sites": []string{},
				"description": "An empty list is printed as null.", "failure_scenario": "With no items, a script that loops over the output fails.",
			})
		}
		wantRequest := func(model, effort string) {
			t.Helper()
			if last := y.API.Last(); !strings.Contains(last.Model(), model) || last.Effort() != effort {
				t.Errorf("want %s at %s, got %s", model, effort, last)
			}
		}

		r.follow(y.Read(harness.Source()+"/docs/guide.md"), map[string]step{
			"marchas-hook doctor": {shows: "No problems"},
			string(host):          {shows: "F5 for agent planner, F6 for agent build", after: func() { y.camp = r.dir }},
			"> /marcha budget 5":  {shows: "of $5.00"},
			"> /agent planner How would we add a --json flag?": {
				before: func() {
					y.API.Script("How would we", y.shell("go vet ./... && echo vetted"), y.shell("echo plan >notes.txt"), fakeapi.Say(thePlan))
				},
				shows: "2. Run the tests.",
				after: func() {
					wantText(t, y.API.Last().Results()[0].Text, "vetted")
					wantText(t, strings.Join(strings.Fields(r.session.History()), " "), "marchas refused one of its calls", "type /agent build")
					wantNoFile(t, y.World, y.camp+"/notes.txt")
					wantRequest("opus", "medium")
				},
			},
			"> /marcha eco": {shows: "gear eco"},
			"> /agent build Do it, and commit.": {
				before: func() {
					y.API.Script("Do it", y.read("main.go"), y.write("main.go", todoAfter), y.shell("git commit -qam '"+title+"'"), fakeapi.Say("Built."))
				},
				shows: "Built.",
				after: func() {
					wantRequest("sonnet", "low")
					wantText(t, y.Read("main.go"), todoBefore)
				},
			},
			"> /marcha stats": {shows: "This session: 7 requests, 4 rewritten, $0.0"},
			"vx diff":         {shows: "+\tvar items []string"},
			"vx ship": {
				before: func() { y.API.Script(shipReviewer, finding()) },
				fails:  true,
				after: func() {
					wantText(t, y.API.Last().Text(), "Add a --json flag")
					wantTimes(t, y.Git("ls-remote", "origin"), "json", 0)
				},
			},
			"vx ship --fix": {
				before: func() {
					y.API.Script(shipReviewer, finding())
					y.API.Script(shipFixer, y.read("main.go"),
						y.write("main.go", strings.Replace(todoAfter, "var items []string", "items := []string{}", 1)), fakeapi.Say("Mended."))
					y.API.Script("They are unreviewed", y.verdict(title, []string{"main.go"}))
				},
				shows: githubtest.URL + "/pull/1",
			},
			"vx land --wait": {
				before: func() {
					y.hub.Update(func(s *githubtest.State) { s.Pulls[0].Checks = []githubtest.Check{{Name: "test", Result: "SUCCESS"}} })
				},
				shows: "merged " + githubtest.URL + "/pull/1",
			},
			"vx strike json": {shows: "deleted branch"},
		})

		if got := y.Must("go", "run", ".", "--json"); got != "[]" {
			t.Errorf("the merged program prints %q", got)
		}
		wantText(t, y.Must("vx", "status"), "no tasks")
	})
}
