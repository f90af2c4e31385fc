package runner

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/hint"
)

// unmarked holds what this process has told where not even a mark could be made.
var unmarked sync.Map

// tellUnsaved lets the phone know, once each, that the disk takes no more and
// that the run has stopped all the same. It writes nothing to the ledger.
func (r *Runner) tellUnsaved(cause error) {
	run, err := r.load()
	if err != nil {
		return
	}
	once := func(mark ledger.Mark, title, body string) {
		err := mark.Set(run)
		if errors.Is(err, fs.ErrExist) {
			return
		}
		if _, told := unmarked.LoadOrStore(run.ID+string(mark), true); err == nil || !told {
			_ = r.send(context.Background(), phone.Notice{Title: titled(run, title), Body: body, Priority: phone.High, NoStop: !run.Stopped.IsZero()})
		}
	}
	once(ledger.ToldOfDisk, "blocked by the disk", "Nothing can be committed or asked, because "+withHints(cause)+". Stop still works.")
	if run.Timed() && !run.Stopped.IsZero() {
		once(ledger.ToldOfStop, "run stopped, "+run.Score(), stoppedUnsaved+"\n\n"+run.Report(clock.Now(), false))
	}
}

const stoppedUnsaved = "The run is stopped: the agent can only read, and your files stay as they are. It ends once its state can be saved again."

// unsavedTool answers a tool while the ledger can't be written. Only a notice needs no disk.
func (r *Runner) unsavedTool(ctx context.Context, name string, input []byte, cause error) (Result, error) {
	if name == "hwip_notify" {
		return r.dispatch(ctx, name, input)
	}
	if name == "hwip_finish" {
		_, _ = r.change(func(run *auto.Run, now time.Time) { run.Stop(now, "the agent finished") }) // a stop holds without the ledger
	}
	if run, err := r.load(); err == nil && run.WrappingUp(clock.Now()) {
		return nil, hint.Add(cause, "the run is stopped and the person knows: change nothing more, and end your turn")
	}
	return nil, hint.Add(cause, "the person has been told; end your turn, and you will be woken when it is mended")
}

// tellOfFullDisk makes a blocker of a tool that git could not serve, because the project's disk takes no more.
func (r *Runner) tellOfFullDisk(ctx context.Context, failure error) {
	const title = "The project's disk takes no more"
	said := strings.ToLower(failure.Error())
	if !strings.Contains(said, "no space left") && !strings.Contains(said, "read-only file system") && !strings.Contains(said, "disk quota exceeded") {
		return
	}
	if run, err := r.load(); err == nil && !strings.Contains(strings.Join(run.Blockers, "\n"), title) {
		_ = r.blocker(ctx, phone.Notice{Title: title, Body: failure.Error(), Priority: phone.High})
	}
}

func withHints(err error) string {
	return strings.Join(append([]string{err.Error()}, hint.All(err)...), "; ")
}
