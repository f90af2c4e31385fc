package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/git/checkout"
	"marchas/internal/phone/local"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/scratch"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

func (r *Runner) command(ctx context.Context, e auto.Request) (auto.Outcome, error) {
	req, err := auto.ParseCommand(e.Text, clock.Now())
	switch {
	case err != nil:
		return auto.Outcome{}, err
	case req.Verb == auto.Help:
		return auto.Outcome{ToUser: auto.Usage}, nil
	case req.Verb == auto.Start:
		return r.begin(ctx, e, req)
	}
	if _, err := r.load(); req.Verb == auto.StopRun && store.IsDamaged(err) {
		aside, err := ledger.Discard(r.Session, e.Project)
		return auto.Outcome{ToUser: "The run's state was damaged, and is set aside as " + aside + ". The run is over; your files were not touched."}, err
	}
	said, err := r.Control(ctx, e.Cwd, req)
	return auto.Outcome{ToUser: said}, err
}

// begin makes every refusal, then writes the ledger and auto-HASH. It changes no file of the project.
func (r *Runner) begin(ctx context.Context, e auto.Request, req auto.Command) (auto.Outcome, error) {
	var none auto.Outcome
	quotaWarning, err := r.checkPhone(ctx, e.Project, req)
	if err != nil {
		return none, hint.Add(err, "or start with /hwip-auto --no-phone, which asks at this terminal")
	}
	if e.ReadOnly != "" {
		return none, hint.Add(fmt.Errorf("the agent %s is read-only", e.ReadOnly), "switch to one that may edit, with /agent build")
	}
	root, checkout, ok := checkoutOf(e.Cwd)
	if !ok {
		return none, hint.Add(fmt.Errorf("%s is not in a git repository", e.Cwd), "run git init and make a first commit")
	}
	release, err := ledger.LockStart()
	if err != nil {
		return none, err
	}
	defer release()
	notes, err := r.clearDead(ctx, root)
	if err != nil {
		return none, err
	}

	run := auto.New(rand.Text(), r.Session, e.Project, root, clock.Now(), req.Budget)
	run.Task, run.Mode, run.Protected = req.Task, e.Mode, protected(ctx, checkout)
	run.NoPhone, run.Escalate = req.NoPhone, req.Escalate
	run.SetBudget(req.Dollars)
	r.noteCamp(&run, checkout)
	scratch.Sweep()
	preExisting, err := inspect(ctx, &run, checkout)
	if err == nil {
		err = findVerifier(&run, e.Cwd)
	}
	if err == nil {
		err = ledger.Create(run, preExisting)
	}
	if err != nil {
		return auto.Outcome{ToUser: strings.Join(notes, "\n")}, err
	}
	where := "goes to your phone"
	if run.NoPhone {
		where = "shows here"
	}
	notes = append(notes, req.Notice,
		fmt.Sprintf("Autonomous run of %s, until %s: %s", auto.Span(req.Budget), run.Deadline.Local().Format("15:04"), run.Name()),
		"Verifier: "+run.Gate(),
		run.BudgetNote(),
		run.EscalationNote(),
		"The opening question "+where+" next. Escape pauses; /hwip-auto stop ends the run.",
		quotaWarning,
		auto.PermissionWarning(e.Mode))
	notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" })
	return auto.Outcome{ToUser: text.Plain(strings.Join(notes, "\n")), ToModel: run.Summary(clock.Now()), Started: true}, nil
}

// checkPhone refuses a run whose questions would reach nobody, and warns if the day's messages may run out.
func (r *Runner) checkPhone(ctx context.Context, project string, req auto.Command) (warning string, err error) {
	if req.NoPhone {
		return "", nil
	}
	if _, err := local.Configured(); err != nil {
		return "", err
	}
	if local.Muted(project) {
		return "", hint.Add(errors.New("notifications are muted for this project, so no question would reach you"), "run hwip-auto unmute")
	}
	channel, err := r.Dial(&auto.Run{Project: project})
	if err != nil {
		return "", err
	}
	left, limited := channel.Remaining(ctx)
	switch {
	case !limited:
		return "", nil
	case left < int(auto.ForOpening):
		return "", hint.Add(errors.New("the day's quota of phone messages is spent, so no question would reach you"), "wait until it is renewed, by default at 00:00 UTC")
	}
	return auto.QuotaWarning(left, req.Budget), nil
}

func checkoutOf(dir string) (root string, found checkout.Checkout, ok bool) {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && dir != "" {
		dir = resolved
	}
	found, ok = checkout.Find(dir)
	return found.Root, found, ok
}

// clearDead ends the dead runs of this checkout or session, and refuses if one is live.
func (r *Runner) clearDead(ctx context.Context, root string) (notes []string, err error) {
	if _, err := r.load(); err != nil && !errors.Is(err, ledger.ErrNoRun) {
		return nil, hint.Add(err, "/hwip-auto stop ends a run whose state is damaged")
	}
	runs, _ := ledger.All() // another session's unreadable ledger is reported there
	for _, run := range runs {
		if run.Root != root && run.Session != r.Session {
			continue
		}
		if Dead(run) {
			_, err = r.For(run).wrapUp(ctx, ending{reason: auto.Died, handsOff: true})
		}
		if (!Dead(run) && ledger.Live(run.Session)) || errors.Is(err, errBusy) {
			return nil, hint.Add(fmt.Errorf("a run is already live in %s: %s", run.Root, run.Name()),
				"end it with /hwip-auto stop, or work in another checkout (vx camp)")
		} else if err != nil {
			return nil, err
		}
		notes = append(notes, "Cleared a dead run ("+run.Name()+"); its files were not touched, and hwip-auto report --previous tells what it did.")
	}
	return notes, nil
}
