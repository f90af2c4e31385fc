package github

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"marchas/internal/sys/hint"
)

func TestObstacle(t *testing.T) {
	run := func(name, conclusion string, day int) Check {
		return Check{Name: name, Status: "COMPLETED", Conclusion: conclusion, Started: time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC)}
	}
	checks := func(all ...Check) func(*PullRequest, *Terms) {
		return func(pr *PullRequest, _ *Terms) { pr.Checks, pr.MergeState = all, "UNSTABLE" }
	}
	otherWorkflow := run("test", "SUCCESS", 2)
	otherWorkflow.Workflow = "Nightly"
	onPush := run("test", "FAILURE", 1)
	onPush.Event = "push"
	for name, row := range map[string]struct {
		change func(*PullRequest, *Terms)
		want   string
	}{
		"green":                    {func(*PullRequest, *Terms) {}, ""},
		"merged":                   {func(pr *PullRequest, _ *Terms) { pr.State = Merged }, "already merged"},
		"closed":                   {func(pr *PullRequest, _ *Terms) { pr.State = Closed }, "closed"},
		"draft":                    {func(pr *PullRequest, _ *Terms) { pr.Draft = true }, "draft"},
		"moved":                    {func(pr *PullRequest, _ *Terms) { pr.Head = "def" }, "head at def"},
		"no pin":                   {func(pr *PullRequest, terms *Terms) { pr.Head, terms.Head = "", "" }, "pushed nothing"},
		"retargeted":               {func(pr *PullRequest, _ *Terms) { pr.Base = "release" }, "targets release"},
		"conflict":                 {func(pr *PullRequest, _ *Terms) { pr.Mergeable = "CONFLICTING" }, "conflicts"},
		"unknown":                  {func(pr *PullRequest, _ *Terms) { pr.Mergeable = "UNKNOWN" }, "not known"},
		"blocked":                  {func(pr *PullRequest, _ *Terms) { pr.MergeState = "BLOCKED" }, "blocked"},
		"behind":                   {func(pr *PullRequest, _ *Terms) { pr.MergeState = "BEHIND" }, "behind"},
		"new merge state":          {func(pr *PullRequest, _ *Terms) { pr.MergeState = "NOVEL" }, "NOVEL"},
		"no checks":                {checks(), "no checks"},
		"no CI":                    {func(pr *PullRequest, terms *Terms) { pr.Checks, terms.NoCI = nil, true }, ""},
		"no CI, yet red":           {func(pr *PullRequest, terms *Terms) { pr.Checks[0].Conclusion, terms.NoCI = "FAILURE", true }, "failing"},
		"skipped, neutral":         {checks(run("a", "SKIPPED", 1), run("b", "NEUTRAL", 1)), ""},
		"cancelled":                {checks(run("a", "CANCELLED", 1)), "a (cancelled)"},
		"new conclusion":           {checks(run("a", "NOVEL", 1)), "failing"},
		"rerun to green":           {checks(run("a", "SUCCESS", 2), run("a", "FAILURE", 1)), ""},
		"rerun to red":             {checks(run("a", "SUCCESS", 1), run("a", "FAILURE", 2)), "failing"},
		"rerun still queued":       {checks(run("a", "SUCCESS", 1), Check{Name: "a", Status: "QUEUED"}), "pending checks: a (queued)"},
		"a tie":                    {checks(run("a", "FAILURE", 1), run("a", "SUCCESS", 1)), "failing"},
		"another workflow":         {checks(run("test", "FAILURE", 1), otherWorkflow), "failing"},
		"skipped on another event": {checks(onPush, run("test", "SKIPPED", 2)), "test (failure)"},
		"a stale run never ended":  {checks(Check{Name: "a", Status: "IN_PROGRESS", Started: onPush.Started}, run("a", "SUCCESS", 2)), ""},
		"red while undecided":      {func(pr *PullRequest, _ *Terms) { pr.Mergeable, pr.Checks[0] = "UNKNOWN", onPush }, "failing"},
		"changes requested":        {func(pr *PullRequest, _ *Terms) { pr.ReviewDecision = ChangesRequested }, "changes requested"},
		"behind, with a queue":     {func(pr *PullRequest, _ *Terms) { pr.MergeState, pr.HasQueue = "BEHIND", true }, ""},
		"hidden, no summary":       {func(pr *PullRequest, terms *Terms) { pr.ChecksHidden, pr.Checks, terms.NoCI = true, nil, true }, "may not read"},
		"hidden, unstable":         {func(pr *PullRequest, _ *Terms) { pr.ChecksHidden, pr.MergeState = true, "UNSTABLE" }, "may not read"},
		"status green":             {checks(Check{Context: "deploy", State: "SUCCESS"}), ""},
		"status expected":          {checks(Check{Context: "deploy", State: "EXPECTED"}), "pending"},
		"status error":             {checks(Check{Context: "deploy", State: "ERROR"}), "deploy (error)"},
	} {
		pr := PullRequest{Number: 1, State: Open, Base: "main", Head: "abc", Mergeable: "MERGEABLE", MergeState: "CLEAN", Checks: []Check{run("a", "SUCCESS", 1)}}
		terms := Terms{Head: "abc", Base: "main"}
		row.change(&pr, &terms)
		err := pr.Obstacle(terms)
		if (err == nil) != (row.want == "") || (err != nil && (!strings.Contains(err.Error(), row.want) || len(hint.All(err)) == 0)) {
			t.Errorf("%s: got %v, want %q and a hint", name, err, row.want)
		}
	}
}

func TestParseRemote(t *testing.T) {
	servers := map[string]string{
		"work": "github.com", "Port443": "ssh.github.com", "github-office": "code.example.invalid",
		"near.example.invalid": "192.0.2.1", "far.example.invalid": "ssh.far.example.invalid", "github.com": "gateway",
	}
	for remote, want := range map[string]string{
		"git@work:acme/widget.git":                   "github.com/acme/widget",
		"ssh://Port443/acme/widget":                  "github.com/acme/widget",
		"https://work/acme/widget":                   "work/acme/widget",
		"github-office:acme/widget":                  "code.example.invalid/acme/widget",
		"near.example.invalid:acme/widget":           "near.example.invalid/acme/widget",
		"far.example.invalid:acme/widget":            "far.example.invalid/acme/widget",
		"https://github.com/acme/widget.git":         "github.com/acme/widget",
		"https://me:token@GitHub.com/acme/widget/":   "github.com/acme/widget",
		"git@github.com:acme/widget.js.git":          "github.com/acme/widget.js",
		"ssh://git@ssh.github.com:443/acme/widget":   "github.com/acme/widget",
		"git@github-work:acme/widget":                "github.com/acme/widget",
		"git@github.example.invalid:acme/widget.git": "github.example.invalid/acme/widget",
		"/srv/acme/widget.git":                       "",
		"../a:acme/widget":                           "",
		"C:/acme/widget":                             "",
		"file://host/acme/widget":                    "",
		"https://github.com/acme":                    "",
		"https://github.com/a/b/c":                   "",
		"gh:widget":                                  "",
	} {
		if got, ok := ParseRemote(remote, func(alias string) string { return cmp.Or(servers[alias], alias) }); got != want || ok != (want != "") {
			t.Errorf("ParseRemote(%q) = %q, want %q", remote, got, want)
		}
	}
}
