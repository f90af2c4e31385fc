package runner

import (
	"context"
	"errors"
	"fmt"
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

type commitInput struct {
	Message string `json:"message"`
}

func (r *Runner) commit(ctx context.Context, in commitInput) (result Result, err error) {
	message := strings.TrimSpace(text.Plain(in.Message))
	if !git.IsConventional(message) {
		return nil, fmt.Errorf(`the message must begin like "fix(parser): accept empty input", with one of the types %s; no attempt was spent`, git.ConventionalTypes)
	}
	err = r.withTree(ctx, 0, func(t *tree) error {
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
	hash, red, err := t.verifyUnit(ctx, message)
	if red != nil || err != nil {
		return red, err
	}
	if refusal, err := t.permitted(ctx, parent, hash, mayAsk); refusal != nil || err != nil {
		return refusal, err
	}
	if err := t.land(ctx, hash, parent, message); err != nil {
		return nil, err
	}
	result := Result{"ok": true, "status": "committed", "commit": t.run.Units[len(t.run.Units)-1].Commit}
	t.addVerifierNotes(result)
	if len(altered) > 0 {
		result["notCommitted"] = "These untracked files predate the run, so their changes are in no commit, and none may rely on them: " + text.Cut(strings.Join(altered, ", "), 500)
	}
	return result, nil
}

// runCommitHooks runs the repository's own commit hooks, which a commit made from
// a tree would pass by. A hook that refuses is a *verify.Failure.
func (t *tree) runCommitHooks(ctx context.Context, s git.Snapshot, message string) error {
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
	return verify.Run(ctx, job)
}

// permitted asks for a tap if the change weakens the tests or the verifier. It returns a result only to refuse.
func (t *tree) permitted(ctx context.Context, parent, hash string, mayAsk bool) (Result, error) {
	found, err := t.weakenings(ctx, parent, hash)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	title, list := t.run.OpenUnit().Title, strings.Join(found, "; ")
	action := fmt.Sprintf("commit %q, which %s", title, list)
	var answer phone.Answer
	if mayAsk {
		answer, err = t.ask(ctx, auto.DefaultWait, asWork, auto.Question{
			Title:    "Commit a change that weakens the checks?",
			Body:     fmt.Sprintf("The unit %q is green, but it:\n- %s", title, strings.Join(found, "\n- ")),
			Choices:  []phone.Action{{ID: auto.ActApprove, Label: "Approve", Style: "danger"}, {ID: auto.ActSkip, Label: "Skip"}},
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

	changes, err := t.verifierChanges(ctx, parent, hash)
	return append(found, changes...), err
}
