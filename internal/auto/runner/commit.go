package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/originals"
	"marchas/internal/auto/testguard"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
)

type commitInput struct {
	Message string `json:"message"`
}

func (r *Runner) commit(ctx context.Context, in commitInput) (result Result, err error) {
	message := strings.TrimSpace(text.Plain(in.Message))
	err = r.withTree(ctx, 0, func(t *tree) error {
		switch {
		case t.run.Stage != auto.Working:
			return errors.New(t.run.Next(clock.Now()))
		case t.run.OpenUnit() == nil:
			return errors.New("no unit is open. " + t.run.Next(clock.Now()))
		}
		if err := t.checkForm(ctx, message); err != nil {
			return err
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
	if err := overlookedUnchanged(altered); err != nil {
		return nil, err
	}
	hash, red, err := t.verifyUnit(ctx, message)
	if errors.Is(err, errNothing) && len(t.run.Withheld) > 0 {
		return nil, fmt.Errorf("%w. %s", err, t.withheldNote())
	}
	if red != nil || err != nil {
		return red, err
	}
	if refusal, err := t.permitted(ctx, parent, hash, mayAsk); refusal != nil || err != nil {
		return refusal, err
	}
	if err := t.land(ctx, hash, parent, t.message); err != nil {
		return nil, err
	}
	result := Result{"ok": true, "status": "committed", "commit": t.run.Units[len(t.run.Units)-1].Commit}
	t.addVerifierNotes(result)
	if names := pathsOf(altered, originals.Untracked, originals.Ignored, originals.Overlooked); len(names) > 0 {
		result["notCommitted"] = "These files are the person's, from before the run, so their changes are in no commit, and none may rely on them: " + listed(names)
	}
	if len(t.run.Withheld) > 0 {
		result["withheld"] = t.withheldNote()
	}
	return result, nil
}

func (t *tree) withheldNote() string {
	return "These are new, and stay on disk but out of every commit. " + strings.Join(t.run.Withheld, ". ")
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
			Body:     fmt.Sprintf("The unit %q passes, but it:\n- %s", title, strings.Join(found, "\n- ")),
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
		". The person did not approve that. Restore what was weakened and commit again, or give the unit up with hwip_unit's set_aside."}
	if answer.Text != "" {
		refusal["value"] = answer.Text
	}
	return refusal, t.record(func(run *auto.Run, _ time.Time) { run.Skip(action, whyNot(answer)) })
}

func (t *tree) weakenings(ctx context.Context, parent, hash string) ([]string, error) {
	files, err := t.changedTests(ctx, parent, hash)
	if err != nil {
		return nil, err
	}
	found := testguard.Find(files)

	changes, err := t.verifierChanges(ctx, parent, hash)
	return append(found, changes...), err
}

// changedTests returns both versions of each changed file that may hold tests or a test runner's settings.
func (t *tree) changedTests(ctx context.Context, parent, hash string) ([]testguard.File, error) {
	names, err := t.git.Differing(ctx, parent, hash, "ADMT")
	if err != nil {
		return nil, err
	}
	var objects, toRead []string
	names = slices.DeleteFunc(names, func(name string) bool { return !testguard.Concerns(name) || strings.ContainsAny(name, "\r\n") })
	for _, name := range names {
		objects = append(objects, parent+":"+name, hash+":"+name)
	}
	described, err := t.git.DescribeBlobs(ctx, objects...)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if before, after := parent+":"+name, hash+":"+name; testguard.WorthReading(name, max(described[before].Size, described[after].Size)) {
			toRead = append(toRead, before, after)
		}
	}
	blobs, err := t.git.Blobs(ctx, toRead...)
	// For a file that is not read its id stands in, which still tells whether it was moved, emptied or deleted.
	content := func(object string) string {
		if data, read := blobs[object]; read || described[object].Size == 0 {
			return text.Decode(data)
		}
		return described[object].ID
	}
	var files []testguard.File
	for _, name := range names {
		_, read := blobs[hash+":"+name]
		gone := !read && (described[hash+":"+name].ID == "" || slices.Contains(toRead, hash+":"+name)) // or a link that leads nowhere
		files = append(files, testguard.File{Path: name, Before: content(parent + ":" + name), After: content(hash + ":" + name), Deleted: gone})
	}
	return files, err
}
