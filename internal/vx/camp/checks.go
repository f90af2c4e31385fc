package camp

import (
	"context"
	"errors"

	"marchas/internal/config"
	"marchas/internal/sys/console"
	"marchas/internal/verify"
	"marchas/internal/vx/task"
)

// runChecks runs the project's checks in the camp, as the commit base defines them.
func runChecks(ctx context.Context, t *task.Locked, base string, out console.Console) error {
	name := base + ":" + config.ProjectFile
	blobs, err := t.Git().Blobs(ctx, name)
	if err != nil {
		return err
	}
	project, problems := config.ParseProject(t.Base+":"+config.ProjectFile, blobs[name])
	if len(problems) > 0 {
		return errors.New(problems[0].String())
	}
	commands := verify.Find(project.Verify, verify.Folder(t.Path))
	if len(commands) == 0 {
		out.Progress("checks: passed, but nothing ran")
	}
	err = verify.Run(ctx, verify.Job{Dir: t.Path, Commands: commands, Starting: func(command string) { out.Progress("checks: %s", command) }})
	if failure, ok := errors.AsType[*verify.Failure](err); ok && failure.Output != "" {
		out.Progress("%s", failure.Output)
	}
	return err
}
