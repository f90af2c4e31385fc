package runner

import (
	"context"
	"errors"
	"os/exec"
	"strings"

	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
)

// stayAwake keeps the machine from sleeping until ctx ends, if it has a program for that.
func (r *Runner) stayAwake(ctx context.Context) {
	for _, line := range [][]string{
		{"caffeinate", "-i", "-s"},
		{"systemd-inhibit", "--what=idle:sleep", "--who=hwip-auto", "--why=An autonomous run is on", "sleep", "infinity"},
	} {
		var complaint strings.Builder
		cmd := proc.Command(ctx, line[0], line[1:]...)
		cmd.Dir, cmd.Stderr = "/", &complaint // in the checkout it would count as someone at work there
		err := proc.Run(ctx, cmd)
		if errors.Is(err, exec.ErrNotFound) {
			continue
		}
		if err != nil && ctx.Err() == nil {
			_ = r.show("The machine may fall asleep during the run, because " + line[0] + " failed: " + text.Cut(text.Line(complaint.String()), 200))
		}
		return
	}
}
