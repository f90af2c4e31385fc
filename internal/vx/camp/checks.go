package camp

import (
	"context"
	"errors"
	"fmt"

	"marchas/internal/sys/console"
	"marchas/internal/sys/text"
	"marchas/internal/verify"
	"marchas/internal/vx/task"
)

// runChecks runs, in the camp, the checks that the base defines at baseTip. Failures that the base has too pass.
func runChecks(ctx context.Context, t *task.Locked, baseTip string, out console.Console) error {
	base := verify.Base{Name: t.Base, Commit: baseTip}
	plan, err := verify.FindAtBase(ctx, t.Path, base)
	if err != nil {
		return err
	}
	for _, problem := range plan.Problems {
		out.Warn("%s", problem)
	}
	if len(plan.Commands()) == 0 {
		out.Progress("checks: passed, but nothing ran; name them under [verify] in %s's .marchas.toml", t.Base)
		return nil
	}
	known, err := verify.AgainstBase(ctx, verify.Job{
		Dir: t.Path, Commands: plan.Commands(), Limit: plan.Limit(0),
		Starting: func(command string) { out.Progress("checks: %s", command) },
	}, base)
	showOutput(err, out)
	if err != nil {
		return err
	}
	if len(known) > 0 {
		out.Warn("%s has these failures too, so they don't block:%s", t.Base, text.Listed(known, text.Line))
	}
	out.Progress("checks: passed")
	return nil
}

// showOutput prints what a command said, if err is its failure.
func showOutput(err error, out console.Console) {
	if failure, ok := errors.AsType[*verify.Failure](err); ok && failure.Output != "" {
		_, _ = fmt.Fprintln(out.Stderr, failure.Report())
	}
}
