package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/testguard"
	"marchas/internal/git"
	"marchas/internal/phone"
	"marchas/internal/shell"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/scratch"
	"marchas/internal/sys/text"
	"marchas/internal/verify"
)

const (
	// defaultLimit bounds one run of the verifier; two of them and a question fit in Claude Code's 20 minutes.
	defaultLimit  = 8 * time.Minute
	maxByproducts = 1000
)

type commitInput struct {
	Message string `json:"message"`
}

func (r *Runner) commit(ctx context.Context, in commitInput) (result Result, err error) {
	message := strings.TrimSpace(text.Plain(in.Message))
	if !auto.Conventional(message) {
		return nil, fmt.Errorf(`the message must begin like "fix(parser): accept empty input", with one of the types %s; no attempt was spent`, auto.CommitTypes)
	}
	err = r.holding(ctx, 0, func(t *tree) error {
		switch {
		case t.run.Stage != auto.Working:
			return errors.New(t.run.Next(clock.Now()))
		case t.run.OpenUnit() == nil:
			return errors.New("no unit is open. " + t.run.Next(clock.Now()))
		}
		result, err = t.attempt(ctx, message, true)
		return err
	})
	if err == nil {
		r.heartbeat(ctx)
	}
	return result, err
}

var errNothing = errors.New("nothing has changed since the last commit (files that predate the run are never committed); no attempt was spent")

// attempt verifies the open unit, and commits it, leaves it open or sets it aside.
func (t *tree) attempt(ctx context.Context, message string, mayAsk bool) (Result, error) {
	if err := t.onBranch(ctx); err != nil {
		return nil, err
	}
	parent, err := t.git.CommitOf(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	if err := t.submodulesClean(ctx); err != nil {
		return nil, err
	}
	altered, err := t.keepOriginals(ctx)
	if err != nil {
		return nil, err
	}
	hash, failure, err := t.verified(ctx, message)
	if err != nil {
		return nil, err
	}
	var verdict auto.Verdict
	err = t.record(func(run *auto.Run, _ time.Time) {
		if u := run.OpenUnit(); u != nil {
			verdict = u.Judge(hash, failure == nil)
		}
	})
	if err != nil {
		return nil, err
	}
	if verdict != auto.Green {
		return t.notGreen(ctx, verdict, failure)
	}

	if refusal, err := t.permitted(ctx, parent, hash, mayAsk); refusal != nil || err != nil {
		return refusal, err
	}
	if err := t.land(ctx, hash, parent, message); err != nil {
		return nil, err
	}
	result := Result{"ok": true, "status": "committed", "commit": t.run.Units[len(t.run.Units)-1].Commit}
	if len(t.run.Verifier) == 0 {
		result["note"] = "No verifier ran: make sure yourself that it builds or runs."
	}
	if len(altered) > 0 {
		result["notCommitted"] = "These untracked files predate the run, so their changes are in no commit, and none may rely on them: " + text.Cut(strings.Join(altered, ", "), 500)
	}
	if left := slices.Sorted(maps.Keys(t.run.Byproducts)); len(left) > 0 {
		result["leftOut"] = "The verifier wrote these, so they are not committed; git add any that belong in the next unit: " + text.Cut(strings.Join(left, ", "), 500)
	}
	return result, nil
}

func (t *tree) notGreen(ctx context.Context, verdict auto.Verdict, failure *verify.Failure) (Result, error) {
	u := t.run.OpenUnit()
	if u == nil {
		return nil, errors.New("the unit is no longer open")
	}
	result := Result{"ok": false, "status": verdict, "attempts": len(u.Reds)}
	if failure != nil {
		result["failed"], result["output"] = failure.Error(), failure.Output
	}
	if verdict == auto.Red {
		result["attemptsLeft"] = auto.MaxReds - len(u.Reds)
		return result, nil
	}
	why := "flaky: the verifier both passed and failed on the same tree"
	if verdict == auto.ThirdRed {
		why = "red three times: " + failure.Error()
	}
	ref, err := t.revert(ctx, why)
	if err != nil {
		return nil, err
	}
	result["skipped"], result["ref"] = why, ref
	if verdict == auto.Flaky {
		body := fmt.Sprintf("The verifier both passed and failed on the same tree. The unit %q is set aside at %s.", u.Title, ref)
		_ = t.blocker(ctx, phone.Notice{Title: "Flaky verifier", Body: body, Priority: phone.High}) // an outage is in the ledger
	}
	return result, nil
}

// verified runs the checks and returns the tree that they saw. If they passed
// but changed it, as a formatter does, they run again on what they left.
func (t *tree) verified(ctx context.Context, message string) (hash string, failure *verify.Failure, err error) {
	head, err := t.git.Run(ctx, "rev-parse", "HEAD^{tree}")
	if err != nil {
		return "", nil, err
	}
	var moved []string
	for range 2 {
		err = t.git.OnSnapshot(ctx, t.notWork, func(s git.Snapshot) error {
			if hash = s.Tree; hash == head {
				return errNothing
			}
			return t.check(ctx, s, message)
		})
		var red bool
		if failure, red = errors.AsType[*verify.Failure](err); err != nil && !red {
			return "", nil, err
		}
		if moved, err = t.afterCheck(ctx, hash); err != nil || red || len(moved) == 0 {
			return hash, failure, err
		}
	}
	return "", nil, fmt.Errorf("%s kept changing while the verifier ran, so nothing was committed and no attempt was spent; stop whatever writes there",
		text.Cut(strings.Join(moved, ", "), 300))
}

// check runs the repository's own commit hooks, which a commit made from a tree
// would pass by, and then the verifier.
func (t *tree) check(ctx context.Context, s git.Snapshot, message string) error {
	folder, err := scratch.New()
	if err != nil {
		return err
	}
	defer folder.Remove()
	file := filepath.Join(folder.Path, "COMMIT_EDITMSG")
	if err := os.WriteFile(file, []byte(message+"\n"), 0o600); err != nil {
		return err
	}
	hooksDir, err := t.git.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	if err != nil {
		return err
	}
	var hooks []string
	for _, hook := range [][2]string{{"pre-commit", ""}, {"commit-msg", " " + shell.Quote(file)}} {
		program := filepath.Join(hooksDir, hook[0])
		if info, err := os.Stat(program); err == nil && info.Mode()&0o111 != 0 {
			hooks = append(hooks, shell.Quote(program)+hook[1])
		}
	}

	job := verify.Job{Dir: t.run.Root, Commands: hooks, Env: s.Staged.Env, Limit: t.run.Limit}
	job.Starting = func(command string) { t.Progress("running " + command) }
	if err := verify.Run(ctx, job); err != nil {
		return err
	}
	job.Commands, job.Env = t.run.Verifier, nil
	return verify.Run(ctx, job)
}

// afterCheck notes the new files that the checks wrote, and returns the files of the tree that changed under them.
func (t *tree) afterCheck(ctx context.Context, before string) ([]string, error) {
	after, err := t.work(ctx)
	if err != nil || after == before {
		return nil, err
	}
	written, err := t.git.Differing(ctx, before, after, "A")
	if err != nil {
		return nil, err
	}
	if len(written)+len(t.run.Byproducts) > maxByproducts {
		return nil, fmt.Errorf("the verifier wrote %d files that git does not ignore, such as %s; add them to .gitignore and commit again", len(written), written[0])
	}
	err = t.record(func(run *auto.Run, _ time.Time) {
		if run.Byproducts == nil {
			run.Byproducts = map[string]string{}
		}
		for _, name := range written {
			run.Byproducts[name] = t.stamp(name)
		}
	})
	if err != nil {
		return nil, err
	}
	return t.git.Differing(ctx, before, after, "a")
}

// permitted asks for a tap if the change weakens the tests or the verifier. It returns a result only to refuse.
func (t *tree) permitted(ctx context.Context, parent, hash string, mayAsk bool) (Result, error) {
	found, err := t.weakenings(ctx, parent, hash)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	title, list := t.run.OpenUnit().Title, strings.Join(found, "; ")
	action := fmt.Sprintf("commit %q, which %s", title, list)
	var answer auto.Answer
	if mayAsk {
		answer, err = t.ask(ctx, auto.DefaultWait, asWork, auto.Question{
			Title:    "Commit a change that weakens the checks?",
			Body:     fmt.Sprintf("The unit %q is green, but it:\n- %s", title, strings.Join(found, "\n- ")),
			Choices:  []auto.Choice{{ID: auto.ActApprove, Label: "Approve", Style: "danger"}, {ID: auto.ActSkip, Label: "Skip"}},
			Fallback: auto.ActSkip,
		})
		if err != nil {
			return nil, err
		}
	}
	if answer.Chose(auto.ActApprove) {
		return nil, t.record(func(run *auto.Run, _ time.Time) { run.Approve(action) })
	}
	refusal := Result{"ok": false, "status": "not_approved", "note": "Not committed: this " + list +
		". That needs a tap, and none came. Restore what was weakened and commit again, or give the unit up with hwip_unit's set_aside."}
	if answer.Text != "" {
		refusal["value"] = answer.Text
	}
	return refusal, t.record(func(run *auto.Run, _ time.Time) { run.Skip(action, whyNot(answer)) })
}

func (t *tree) weakenings(ctx context.Context, parent, hash string) ([]string, error) {
	names, err := t.git.Differing(ctx, parent, hash, "ADMT")
	if err != nil {
		return nil, err
	}
	var objects []string
	names = slices.DeleteFunc(names, func(name string) bool { return !testguard.Concerns(name) || strings.ContainsAny(name, "\r\n") })
	for _, name := range names {
		objects = append(objects, parent+":"+name, hash+":"+name)
	}
	blobs, err := t.git.Blobs(ctx, objects...)
	if err != nil {
		return nil, err
	}
	var files []testguard.File
	for _, name := range names {
		after, kept := blobs[hash+":"+name]
		files = append(files, testguard.File{Path: name, Before: text.Decode(blobs[parent+":"+name]), After: text.Decode(after), Deleted: !kept})
	}
	found := testguard.Find(files)

	var unread error
	filesOf := func(tree string) verify.Files {
		read := map[string]map[string][]byte{}
		return func(name string) (string, bool) {
			if read[name] == nil && !strings.HasPrefix(name, "..") && !filepath.IsAbs(name) {
				blobs, err := t.git.Blobs(ctx, tree+":"+name)
				read[name], unread = blobs, errors.Join(unread, err)
			}
			content, ok := read[name][tree+":"+name]
			return text.Decode(content), ok
		}
	}
	for _, what := range verify.Changed(t.run.Verifier, filesOf(parent), filesOf(hash)) {
		found = append(found, "changes the verifier: "+what)
	}
	return found, unread
}
