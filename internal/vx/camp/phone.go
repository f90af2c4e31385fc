package camp

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"marchas/internal/phone"
	"marchas/internal/phone/dial"
	"marchas/internal/phone/local"
	"marchas/internal/sys/console"
	"marchas/internal/vx/task"
)

// phoneLimit bounds a notice, which no command's result depends on.
const phoneLimit = 30 * time.Second

// TellPhone sends a notice under the project's name, if a phone is set up and the project is not muted.
func TellPhone(ctx context.Context, project *task.Project, notice phone.Notice, out console.Console) {
	ctx, cancel := context.WithTimeout(ctx, phoneLimit)
	defer cancel()
	notice.Title = filepath.Base(project.Root) + ": " + notice.Title
	channel, err := dial.Open(dial.Options{Project: local.ProjectDir(project.Root)})
	if err == nil {
		err = channel.Notify(ctx, notice)
	}
	if err != nil && !errors.Is(err, local.ErrNoChannel) && !errors.Is(err, phone.ErrMuted) {
		out.Warn("your phone was not told: %v", err)
	}
}
