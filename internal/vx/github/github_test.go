package github

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"marchas/e2e/harness"
	"marchas/internal/sys/testenv"
	"marchas/internal/vx/github/githubtest"
)

// opened returns the real gh's client with pull request 1, two commits long and green.
func opened(t *testing.T) (*Client, *githubtest.Hub, Terms, string) {
	t.Helper()
	t.Setenv("PATH", filepath.Dir(harness.Program(t, "gh"))+string(os.PathListSeparator)+os.Getenv("PATH"))
	testenv.Home(t)
	work, origin := testenv.Repo(t), testenv.Dir(t)
	testenv.Git(t, work, "switch", "-qc", "topic")
	for _, name := range []string{"a", "b"} {
		testenv.Write(t, filepath.Join(work, name), name)
		testenv.Git(t, work, "add", ".")
		testenv.Git(t, work, "commit", "-qm", name)
	}
	testenv.Git(t, work, "clone", "-q", "--bare", ".", origin)
	hub := githubtest.Start(t, origin)
	for _, entry := range hub.Env() {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	client := ForRepo(githubtest.Repo)
	if pr, err := client.Create(t.Context(), "topic", "main", "--title", "body", false); err != nil || pr.Number != 1 {
		t.Fatalf("Create: %+v, %v", pr, err)
	}
	hub.Update(func(s *githubtest.State) {
		s.Pulls[0].Checks = []githubtest.Check{{Name: "ci", Result: "SUCCESS"}, {Name: "deploy", Result: "SUCCESS", Commit: true}}
	})
	return client, hub, Terms{Head: testenv.Git(t, work, "rev-parse", "HEAD"), Base: "main"}, origin
}

func TestMergeMethods(t *testing.T) {
	for _, row := range []struct{ configured, want, commits string }{{"", "SQUASH", "2"}, {"rebase", "REBASE", "3"}, {"merge", "MERGE", "4"}} {
		t.Run(row.want, func(t *testing.T) {
			client, hub, terms, origin := opened(t)
			terms.Method = row.configured
			pr, err := client.Merge(t.Context(), 1, terms)
			if err != nil || pr.State != Merged || pr.MergeCommit != testenv.Git(t, origin, "rev-parse", "main") {
				t.Fatalf("Merge: %+v, %v", pr, err)
			}
			if by, commits := hub.Pulls()[0].MergedBy, testenv.Git(t, origin, "rev-list", "--count", "main"); by != row.want || commits != row.commits {
				t.Errorf("merged by %s, leaving %s commits", by, commits)
			}
		})
	}
}

func TestMergeThatDoesNotHappen(t *testing.T) {
	client, hub, terms, origin := opened(t)
	before := testenv.Git(t, origin, "rev-parse", "main")
	refuses := func(want string) {
		t.Helper()
		if _, err := client.Merge(t.Context(), 1, terms); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	hub.Update(func(s *githubtest.State) { s.Methods, s.Pulls[0].Unknown = []string{"MERGE"}, 1 })
	terms.Method = "squash"
	refuses("does not allow the squash method") // so it outwaited the unknown
	terms.Method = ""

	// The red check is on the second page.
	hub.Update(func(s *githubtest.State) {
		for i := range 100 {
			s.Pulls[0].Checks = append(s.Pulls[0].Checks, githubtest.Check{Name: fmt.Sprint(i), Result: "SUCCESS"})
		}
		s.Pulls[0].Checks[101].Result = "FAILURE"
	})
	refuses("99 (failure)")

	hub.Update(func(s *githubtest.State) { s.Queue, s.Pulls[0].Checks = true, s.Pulls[0].Checks[:1] })
	if pr, err := client.Merge(t.Context(), 1, terms); err != nil || pr.State != Open || !hub.Pulls()[0].Queued {
		t.Errorf("a queued merge: %+v, %v", pr, err)
	}

	// The head moves between the look and the merge.
	hub.Update(func(s *githubtest.State) { s.Queue, s.Pulls[0].Queued = false, false })
	wrap(t, fmt.Sprintf(`[ "$2" != merge ] || git -C %q update-ref refs/heads/topic topic^`, origin))
	refuses("gh pr merge failed")
	if testenv.Git(t, origin, "rev-parse", "main") != before {
		t.Error("main moved")
	}
}

// wrap runs a line of shell before each call of the real gh.
func wrap(t *testing.T, line string) {
	t.Helper()
	dir := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\n%s\nexec %q \"$@\"\n", line, harness.Program(t, "gh"))
	if err := os.WriteFile(filepath.Join(dir, "gh"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func TestFindPrefersOurOpenPullRequest(t *testing.T) {
	_, hub, _, _ := opened(t)
	hub.Update(func(s *githubtest.State) {
		s.Pulls = append(s.Pulls,
			&githubtest.Pull{State: "CLOSED", Branch: "topic", Base: "main"},
			&githubtest.Pull{State: "OPEN", Branch: "topic", Base: "main", Fork: "me"},
			&githubtest.Pull{State: "OPEN", Branch: "topic", Base: "main", Fork: "stranger"})
	})
	t.Setenv("GH_REPO", githubtest.Repo)
	wrap(t, `[ "$3" != github.com/me/widget ] || exec echo '{"isFork":true}'`)
	for origin, want := range map[string]int{
		"/a/local/path":                    1,
		"git@github.com:old-name/widget":   1,
		"https://github.com/me/widget.git": 3,
	} {
		client, err := New(t.Context(), "origin", origin)
		if err != nil {
			t.Fatal(err)
		}
		if pr, err := client.Find(t.Context(), "topic"); err != nil || pr == nil || pr.Number != want {
			t.Errorf("from %s: %+v, %v; want #%d", origin, pr, err, want)
		}
	}
}

// The gh of Debian and Ubuntu fails at pr edit. A log of any size comes back short, whole in its characters, and safe for a terminal.
func TestEditAndLog(t *testing.T) {
	client, hub, _, _ := opened(t)
	wrap(t, `[ "$2" != edit ] || exit 1`)
	pr, err := client.Find(t.Context(), "topic")
	if err != nil {
		t.Fatal(err)
	}
	if err := client.Edit(t.Context(), *pr, "@title", "{owner} $body"); err != nil || hub.Pulls()[0].Title != "@title" || hub.Pulls()[0].Body != "{owner} $body" {
		t.Errorf("Edit: %v, leaving %+v", err, hub.Pulls()[0])
	}

	hub.Update(func(s *githubtest.State) {
		s.Pulls[0].Checks[0] = githubtest.Check{Name: "ci", Result: "FAILURE", Log: strings.Repeat("2026-01-01T00:00:00.0Z größer\n", 200_000) + "##[error]red \x1b]0;x\a\ntidying"}
	})
	viewed, err := client.View(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	log, err := client.Log(t.Context(), viewed.FailingChecks()[0], 1000)
	if err != nil || len(log) > 1000 || len(log) < 990 || !utf8.ValidString(log) || !strings.HasSuffix(log, "\ngrößer\n##[error]red \\x1b]0;x\\a") {
		t.Errorf("Log: %d bytes, %q, %v", len(log), log, err)
	}
}

func TestCommentsOnEveryPage(t *testing.T) {
	client, hub, _, _ := opened(t)
	hub.Update(func(s *githubtest.State) {
		p := s.Pulls[0]
		p.Reviews = []githubtest.Review{{Author: "ana", Writer: true, State: ChangesRequested, Body: "first"}}
		for i := range 120 {
			p.Reviews = append(p.Reviews, githubtest.Review{Author: "bo"})
			p.Threads = append(p.Threads, githubtest.Thread{Path: "a", Line: i + 1, Comments: []githubtest.Review{{Author: "bo", Body: "hm"}}})
		}
		p.Reviews = append(p.Reviews, githubtest.Review{Author: "ana", Writer: true, State: "APPROVED"})
	})
	comments, err := client.Comments(t.Context(), 1)
	if err != nil || len(comments) != 121 {
		t.Fatalf("%d comments, %v", len(comments), err)
	}
	if first, last := comments[0], comments[120]; first != (Comment{Author: "ana", Writer: true, Body: "first", Resolved: true}) || last != (Comment{Author: "bo", Path: "a", Line: 120, Body: "hm"}) {
		t.Errorf("from %+v to %+v", first, last)
	}
}
