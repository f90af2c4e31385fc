package camp

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"marchas/internal/config"
	"marchas/internal/git"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/text"
	"marchas/internal/verify"
	"marchas/internal/vx/task"
)

// installCommands pairs each lock file with the command that installs what it pins. Of those for one
// language, the first that is present counts.
var installCommands = [][]struct{ lockFile, command string }{
	{
		{"pnpm-lock.yaml", "pnpm install --frozen-lockfile"}, {"yarn.lock", "yarn install"},
		{"bun.lock", "bun install --frozen-lockfile"}, {"bun.lockb", "bun install --frozen-lockfile"},
		{"package-lock.json", "npm ci"}, {"npm-shrinkwrap.json", "npm ci"}, {"deno.lock", "deno install"},
	},
	{{"uv.lock", "uv sync"}, {"poetry.lock", "poetry install"}, {"pdm.lock", "pdm sync"}, {"Pipfile.lock", "pipenv sync"}},
	{{"Gemfile.lock", "bundle install"}},
	{{"composer.lock", "composer install"}},
	{{"mix.lock", "mix deps.get"}},
	{{"pubspec.lock", "dart pub get"}},
	{{"Cargo.lock", "cargo fetch"}},
	{{"go.sum", "go mod download"}},
}

// Prepare makes a new camp ready to work in: it gets submodules, git hooks and the user's
// untracked files, and then their setup commands run there. A failure is recorded on the task.
func Prepare(ctx context.Context, t *task.Locked, settings config.Preparation, out console.Console) error {
	err := prepare(ctx, t, settings, out)
	showOutput(err, out)
	if err != nil {
		if ctx.Err() == nil {
			t.Preparing.Failure = text.Cut(text.Line(err.Error()), 200)
			_ = t.Save() // without it, the set-up shows as killed
		}
		return hint.Add(fmt.Errorf("the camp of %s is made, but not prepared: %w", t.ID, err),
			"mend the cause, or [camp] in %s, and run this again; or finish by hand in %s; or clear it with vx strike %s", config.UserPath(), t.Path, t.ID)
	}
	if settings.Setup == nil {
		suggestInstall(t, out)
	}
	if len(settings.Copy)+len(settings.Setup) == 0 {
		return nil
	}
	if changes, _ := (git.Client{Dir: t.Path}).Changes(ctx); len(changes) > 0 {
		out.Warn("[camp] copy and setup left files that git does not ignore, so the agent may commit them: %s", task.DescribeChanges(changes))
	}
	return nil
}

func prepare(ctx context.Context, t *task.Locked, settings config.Preparation, out console.Console) error {
	// Many projects have a submodule that not everyone can reach, and work without it.
	if err := (submoduleUpdate{dir: t.Path, donor: t.Project.Root, all: true}).run(ctx); err != nil {
		out.Warn("%v; git submodule update --init --recursive in the camp tries again", err)
	}
	if err := bringHooks(ctx, t); err != nil {
		return fmt.Errorf("cannot bring the git hooks: %w", err)
	}
	if !t.Preparing.Copied && len(settings.Copy) > 0 {
		if err := copyMatches(ctx, t, settings.Copy, out); err != nil {
			return err
		}
		t.Preparing.Copied = true
		if err := t.Save(); err != nil {
			return err
		}
	}
	err := verify.Run(ctx, verify.Job{
		Dir: t.Path, Commands: settings.Setup,
		Env:      []string{"VX_TASK=" + t.ID, "VX_PROJECT=" + t.Project.Root},
		Starting: func(command string) { out.Progress("setup: %s", command) },
	})
	return cmp.Or(err, ctx.Err())
}

func suggestInstall(t *task.Locked, out console.Console) {
	var commands, quoted []string
	for _, language := range installCommands {
		for _, manager := range language {
			if !paths.Missing(filepath.Join(t.Path, manager.lockFile)) {
				commands, quoted = append(commands, manager.command), append(quoted, strconv.Quote(manager.command))
				break
			}
		}
	}
	if len(commands) > 0 {
		out.Progress("no setup is configured; to install the dependencies, run %s in the camp", strings.Join(commands, " && "))
		out.Progress("to have that done for each camp, add to %s:\n  [camp.projects.%q]\n  setup = [%s]", config.UserPath(), t.Project.Root, strings.Join(quoted, ", "))
	}
}
