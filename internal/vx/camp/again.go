package camp

import (
	"context"
	"slices"
	"strings"

	"marchas/internal/sys/hint"
	"marchas/internal/vx/task"
)

// Reopen locks the task that asked names, so that an agent can be started in its camp again, as after a
// reboot. Another prompt or base means another task, and is refused. The caller releases the task.
func Reopen(ctx context.Context, p *task.Project, asked *task.Task) (*task.Locked, error) {
	t, err := p.Lock(asked.ID, "camp", task.LockWait)
	if err != nil {
		return nil, err
	}
	if err := checkReopening(ctx, t.Task, asked); err != nil {
		t.Release()
		return nil, err
	}
	t.Host, t.Model, t.Effort = asked.Host, asked.Model, asked.Effort
	return t, nil
}

func checkReopening(ctx context.Context, t, asked *task.Task) error {
	_, remoteBase, _ := strings.Cut(asked.Base, "/")
	sameBase := asked.Base == "" || asked.Base == t.Base || remoteBase == t.Base
	switch {
	case asked.Prompt != t.Prompt || !sameBase:
		return t.Exists()
	case t.Pane.Alive(ctx):
		return hint.Add(t.Exists(), "its agent is running; to watch it, run %s", t.Pane.ShowCommand())
	case slices.ContainsFunc(task.Present(), func(at task.Presence) bool { return at.Path == t.Path && at.PID > 0 }):
		return hint.Add(t.Exists(), "a session is open in its camp")
	case t.CampIsGone():
		return t.Gone()
	}
	return nil
}
