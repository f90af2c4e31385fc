package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/git"
	"marchas/internal/shell"
	"marchas/internal/verify"
)

// checkForm refuses a message that is not conventional, unless the repository's hooks would refuse a conventional one.
func (t *tree) checkForm(ctx context.Context, message string) error {
	if git.IsConventional(message) || (message != "" && t.hooksRefuse(ctx, "chore: "+message)) {
		return nil
	}
	return fmt.Errorf(`the message must begin like "fix(parser): accept empty input", with one of the types %s; no attempt was spent`, git.ConventionalTypes)
}

// messageFor makes a unit's title into a message, for a commit that the model did not ask for.
func (t *tree) messageFor(ctx context.Context, title string) string {
	if git.IsConventional(title) || t.hooksRefuse(ctx, "chore: "+title) {
		return title
	}
	return "chore: " + title
}

func (t *tree) hooksRefuse(ctx context.Context, message string) bool {
	err := t.onSnapshot(ctx, t.notWork, func(s git.Snapshot) error {
		_, err := t.throughMessageHooks(ctx, s, message)
		return err
	})
	_, refused := errors.AsType[*verify.Failure](err)
	return refused
}

// runCommitHooks runs the hooks that git commit would run first, and which a commit made from a tree
// would pass by. It leaves their message in t.message. A hook that refuses is a *verify.Failure.
func (t *tree) runCommitHooks(ctx context.Context, s git.Snapshot, message string) (err error) {
	if err := t.runHook(ctx, s, "pre-commit"); err != nil {
		return err
	}
	t.message, err = t.throughMessageHooks(ctx, s, message)
	return err
}

// throughMessageHooks returns the message as prepare-commit-msg and commit-msg leave it.
func (t *tree) throughMessageHooks(ctx context.Context, s git.Snapshot, message string) (string, error) {
	// The usual place, since some hooks look there rather than at their argument.
	file, err := t.git.PathOf(ctx, "COMMIT_EDITMSG")
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(file, []byte(message+"\n"), 0o600); err != nil {
		return "", err
	}
	if err := t.runHook(ctx, s, "prepare-commit-msg", file, "message"); err != nil {
		return "", err
	}
	if err := t.runHook(ctx, s, "commit-msg", file); err != nil {
		return "", err
	}
	left, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	if message, err = t.git.CleanMessage(ctx, string(left)); err == nil && strings.TrimSpace(message) == "" {
		return "", errors.New("the repository's hooks left the message empty, so nothing was committed; no attempt was spent")
	}
	return message, err
}

func (t *tree) runHook(ctx context.Context, s git.Snapshot, name string, args ...string) error {
	folder, err := t.git.PathOf(ctx, "hooks")
	if err != nil {
		return err
	}
	program := filepath.Join(folder, name)
	if !isExecutable(program) {
		return nil
	}
	words := []string{shell.Quote(program)}
	for _, arg := range args {
		words = append(words, shell.Quote(arg))
	}
	line := strings.Join(words, " ")
	// By GIT_EDITOR, git tells a hook that no editor will open.
	job := verify.Job{Dir: t.run.Root, Commands: []string{line}, Env: slices.Concat(s.Staged.Env, []string{"GIT_EDITOR=:"}), Limit: t.run.Limit}
	job.Starting = func(string) { t.Progress("running the " + name + " hook") }
	err = verify.Run(ctx, job)
	if failure, failed := errors.AsType[*verify.Failure](err); failed {
		failure.Command = "the " + name + " hook" // the line is two long paths
	}
	return err
}

func isExecutable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
