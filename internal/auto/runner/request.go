package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
)

// Serve does what the hook can't. A refused command is an outcome, not an error.
func (r *Runner) Serve(ctx context.Context, e auto.Request) (out auto.Outcome, err error) {
	switch e.Kind {
	case auto.OnCommand:
		if out, err = r.command(ctx, e); err != nil {
			refusal := "hwip-auto: " + withHints(err)
			out = auto.Outcome{ToUser: strings.TrimSpace(out.ToUser + "\n" + text.Plain(refusal))}
		}
		return out, nil
	case auto.OnTurnEnd:
		out, err = r.turnEnd(ctx, e.Background)
	case auto.OnAPIError:
		err = r.apiError(ctx, e.Text)
	case auto.OnPermission:
		out, err = r.relay(ctx, e)
	case auto.OnOverdue:
		out, err = r.ended(ctx, overdue())
	default:
		err = fmt.Errorf("unknown request %q; marchas-hook and hwip-auto must be of the same release", e.Kind)
	}
	switch {
	case errors.Is(err, ledger.ErrNoRun):
		return out, nil
	case errors.Is(err, ledger.ErrUnsaved): // the turn ends, and a prompt is denied
		return auto.Outcome{ToUser: "hwip-auto: " + withHints(err)}, nil
	}
	return out, err
}

// ended wraps up, and gives the person the report, through the watcher if there is one.
func (r *Runner) ended(ctx context.Context, how ending) (auto.Outcome, error) {
	how.tell = ledger.Watching(r.Session)
	report, err := r.wrapUp(ctx, how)
	if errors.Is(err, errBusy) {
		return auto.Outcome{}, nil
	}
	if lines := strings.Split(report, "\n"); how.tell && len(lines) > 1 {
		report = "hwip-auto: " + lines[1] // why it ended; a host that leaves now shows at least that
	}
	return auto.Outcome{ToUser: report}, err
}

func (r *Runner) turnEnd(ctx context.Context, background bool) (out auto.Outcome, err error) {
	r.catchUp(ctx)
	var state string
	if t, err := r.tree(); err == nil {
		state, _ = t.work(ctx) // a tree that can't be read has made no progress
	}
	var next auto.TurnEnd
	_, err = r.change(func(run *auto.Run, now time.Time) {
		if next = run.EndTurn(now, state, background); next == auto.SendBack {
			out.ToModel = run.Nudge(now)
		}
	})
	if err != nil || next != auto.WrapUp {
		return out, err
	}
	return r.ended(ctx, ending{})
}

func (r *Runner) apiError(ctx context.Context, words string) error {
	words = text.Cut(text.Line(words), 1000)
	var news bool
	run, err := r.change(func(run *auto.Run, now time.Time) { news = run.FailTurn(now, words) })
	if err == nil && news {
		body := fmt.Sprintf("%s\n\nNo attempt was spent. The run keeps trying; %s left.", words, auto.Span(run.Left(clock.Now())))
		_ = r.notify(ctx, phone.Notice{Title: titled(run, "API error"), Body: body, Priority: phone.High})
	}
	return err
}

// relay puts a permission prompt of the host to the phone. Only a tap allows it.
func (r *Runner) relay(ctx context.Context, e auto.Request) (auto.Outcome, error) {
	run, err := r.load()
	if err != nil {
		return auto.Outcome{}, err
	}
	answer, err := r.ask(ctx, auto.DefaultWait, asApproval, auto.Question{
		Title:    titled(run, "allow "+text.Line(e.Tool)+"?"),
		Body:     e.Text,
		Note:     "↑ The host asks for permission for that.",
		Choices:  []phone.Action{{ID: auto.ActApprove, Label: "Allow"}, {ID: auto.ActSkip, Label: "Deny"}},
		Fallback: auto.ActSkip, Prompt: true, Agent: e.Agent,
	})
	switch {
	case errors.Is(err, phone.ErrTooLong):
		return auto.Outcome{ToModel: auto.Tag + " This needs the person's permission, and is too long to show on their phone. Make it shorter, or skip it."}, nil
	case err != nil:
		return auto.Outcome{ToModel: auto.Tag + " Permission was not given: " + err.Error()}, nil
	}
	var last bool
	_, err = r.change(func(run *auto.Run, now time.Time) {
		if last = run.Prompted(now, answer.Answered()); !answer.Chose(auto.ActApprove) {
			run.Skip(e.Text, "permission prompt: "+whyNot(answer))
		}
	})
	if err != nil || answer.Chose(auto.ActApprove) {
		return auto.Outcome{Allow: err == nil}, err
	}
	out := auto.Outcome{ToModel: auto.Tag + " Permission was not given (" + whyNot(answer) + "). Do without it; do not work around it."}
	if last {
		out, err = r.ended(ctx, ending{halt: true})
		out.ToModel = auto.Tag + " Three permission prompts in a row went unanswered, so the run has ended. Change nothing more, and end your turn."
	}
	return out, err
}
