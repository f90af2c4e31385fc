package githubtest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const bodyLimit = 65536

func mutation(apply func(input object) (pull any, err error)) resolver {
	return func(args object) (any, error) {
		input, _ := args["input"].(object)
		pull, err := apply(input)
		return object{"pullRequest": pull}, err
	}
}

func stringOf(input object, key string) string {
	s, _ := input[key].(string)
	return s
}

func setText(p *Pull, input object) error {
	body := cmp.Or(stringOf(input, "body"), p.Body)
	if utf8.RuneCountInString(body) > bodyLimit {
		return fmt.Errorf("body is too long (maximum is %d characters)", bodyLimit)
	}
	p.Title, p.Body = cmp.Or(stringOf(input, "title"), p.Title), body
	return nil
}

func (h *Hub) create(input object) (any, error) {
	p := &Pull{State: "OPEN", Branch: stringOf(input, "headRefName"), Base: stringOf(input, "baseRefName"), Draft: input["draft"] == true}
	if commits, _ := h.git("rev-list", "refs/heads/"+p.Base+"..refs/heads/"+p.Branch); commits == "" {
		return nil, fmt.Errorf("no commits between %s and %s", p.Base, p.Branch)
	}
	if slices.ContainsFunc(h.state.Pulls, func(o *Pull) bool {
		return o.State == "OPEN" && o.Fork == "" && o.Branch == p.Branch && o.Base == p.Base
	}) {
		return nil, fmt.Errorf("a pull request already exists for %s:%s", Owner, p.Branch)
	}
	if err := setText(p, input); err != nil {
		return nil, err
	}
	h.state.Pulls = append(h.state.Pulls, p)
	return h.view(len(h.state.Pulls))
}

func (h *Hub) update(input object) (any, error) {
	number := numberOf(input["pullRequestId"])
	p, err := h.pull(number)
	if err != nil {
		return nil, err
	}
	if err := setText(p, input); err != nil {
		return nil, err
	}
	return h.view(number)
}

func (h *Hub) setDraft(draft bool) func(object) (any, error) {
	return func(input object) (any, error) {
		number := numberOf(input["pullRequestId"])
		p, err := h.pull(number)
		if err != nil {
			return nil, err
		}
		p.Draft = draft
		return h.view(number)
	}
}

// pinned returns the pull request that input may merge.
func (h *Hub) pinned(input object) (*Pull, error) {
	p, err := h.pull(numberOf(input["pullRequestId"]))
	switch {
	case err != nil:
		return nil, err
	case cmp.Or(stringOf(input, "expectedHeadOid"), p.Head) != p.Head:
		return nil, errors.New("head branch was modified")
	case p.State != "OPEN" || p.Draft:
		return nil, errors.New("pull request is not mergeable")
	}
	return p, nil
}

func (h *Hub) autoMerge(input object) (any, error) {
	if !h.state.AutoMerge {
		return nil, errors.New("auto merge is not allowed for this repository")
	}
	return h.enqueue(input)
}

func (h *Hub) enqueue(input object) (any, error) {
	p, err := h.pinned(input)
	if err == nil {
		p.Queued = true
	}
	return nil, err
}

func (h *Hub) merge(input object) (any, error) {
	p, err := h.pinned(input)
	if err != nil {
		return nil, err
	}
	method := cmp.Or(stringOf(input, "mergeMethod"), "MERGE")
	if !slices.Contains(h.state.Methods, method) {
		return nil, fmt.Errorf("the %s method is not allowed on this repository", method)
	}
	old := h.tip(p.Base)
	steps := []string{p.Head}
	if method == "REBASE" {
		commits, _ := h.git("rev-list", "--reverse", "--no-merges", old+".."+p.Head)
		steps = strings.Fields(commits)
	}
	tip := old
	for _, step := range steps {
		tree, err := h.git("merge-tree", "--write-tree", old, step)
		if err != nil {
			return nil, errors.New("pull request is not mergeable")
		}
		message := fmt.Sprintf("%s (#%d)", p.Title, numberOf(input["pullRequestId"]))
		parents := []string{"-p", tip}
		switch method {
		case "REBASE":
			message, _ = h.git("log", "-1", "--format=%B", step)
		case "MERGE":
			parents = append(parents, "-p", p.Head)
		}
		if tip, err = h.git(append([]string{"commit-tree", tree, "-m", message}, parents...)...); err != nil {
			return nil, err
		}
	}
	if _, err := h.git("update-ref", "refs/heads/"+p.Base, tip, old); err != nil {
		return nil, err
	}
	p.State, p.MergeCommit, p.MergedBy = "MERGED", tip, method
	p.Queued, p.ClosedAt = false, time.Now()
	return nil, nil
}

func (h *Hub) tip(branch string) string {
	commit, _ := h.git("rev-parse", "-q", "--verify", "refs/heads/"+branch)
	return commit
}

// git is the server's own, so that a fault in the product's client cannot
// cancel out here.
func (h *Hub) git(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"--git-dir", h.origin, "-c", "user.name=Hub", "-c", "user.email=hub@example.invalid"}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(out)), nil
}
