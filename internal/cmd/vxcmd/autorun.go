package vxcmd

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/auto/runner"
	"marchas/internal/cmd/cli"
	"marchas/internal/config"
	"marchas/internal/host"
	"marchas/internal/phone"
	"marchas/internal/phone/local"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
	"marchas/internal/vx/camp"
	"marchas/internal/vx/ship"
	"marchas/internal/vx/task"
)

const (
	// runCommand starts an autonomous run in either host.
	runCommand = "/hwip-auto"
	// shipAfterRun is the hidden command that vx camp --ship leaves waiting.
	shipAfterRun = "ship-after-run"

	// runPoll is how often it looks at the run.
	runPoll = time.Second
	// shipLockWait lets it sit out another command that holds the task when the run ends.
	shipLockWait = 30 * time.Minute
)

// runFlags are the words that go to the run's own command.
func (o campOptions) runFlags() (words []string) {
	if o.noPhone {
		words = append(words, "--no-phone")
	}
	for _, pair := range [][]string{{"--budget", o.budget}, {"--escalate", o.escalate}} {
		if pair[1] != "" {
			words = append(words, pair...)
		}
	}
	return words
}

// runLine returns the command that starts the task's run, and refuses a run that could not start.
func runLine(env *cli.Env, t *task.Task, options campOptions) (string, error) {
	if !host.Named(t.Host).SendsEvents {
		return "", cli.Usagef("--auto needs --harness %s", text.Or(host.Names(func(h *host.Host) bool { return h.SendsEvents })))
	}
	if policy := host.Named(t.Host).Policy().ForbidsRuns(); policy != "" {
		return "", hint.Add(fmt.Errorf("--auto starts a run, but %s forbids the hooks or the tools that it needs", policy), "ask your administrator to allow marchas")
	}
	asked, err := auto.ParseCommand(options.duration, clock.Now())
	isOnlyTime := asked.Verb == auto.Start && asked.Task == "" && !strings.Contains(options.duration, "--")
	if err != nil || !isOnlyTime || strings.TrimSpace(options.duration) == "" {
		return "", cli.Usagef("--auto takes a duration such as 4h, 90m or \"until 7am\", not %q", options.duration)
	}
	if asked.Notice != "" {
		env.Warn("%s", asked.Notice)
	}
	args := strings.Join(append([]string{fmt.Sprintf("%dm", asked.Budget/time.Minute)}, options.runFlags()...), " ")
	if flagged, err := auto.ParseCommand(args, clock.Now()); err != nil {
		return "", cli.Usagef("%v", err)
	} else if flagged.Task != "" {
		return "", cli.Usagef("the run's flags take one word each, so %q is left over", flagged.Task)
	}
	if err := checkGear(options.escalate); err != nil {
		return "", err
	}
	if _, err := local.Configured(); err != nil && !options.noPhone {
		return "", fmt.Errorf("--auto starts a run, but %w", err)
	}
	if t.Brief() != "" {
		args += " -- " + t.Brief()
	}
	_, err = auto.ParseCommand(args, clock.Now()) // a run's task has a lower limit than a prompt
	return runCommand + " " + args, err
}

// checkGear catches a slip that the run would otherwise refuse in a window that nobody watches.
func checkGear(name string) error {
	user, _ := config.LoadUser() // the camp's set-up reports the problems
	gears := user.GearSet()
	if _, known := gears.Find(strings.ToLower(name)); known || name == "" {
		return nil
	}
	return cli.Usagef("--escalate must be %s, not %q", text.Or(gears.Names()), name)
}

// shipWhenGreen records the person's consent, and leaves a process waiting for the run. It is a
// process of its own so that the ship has the person's environment, and outlives the agent's pane.
func shipWhenGreen(t *task.Locked, since time.Time) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := store.WriteFile(t.ShipLog(), nil); err != nil {
		return task.Unwritable(err)
	}
	log, err := os.OpenFile(t.ShipLog(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	waiter := exec.Command(self, shipAfterRun, t.ID)
	waiter.Dir, waiter.Env = t.Project.Root, camp.CleanEnvironment()
	waiter.Stdout, waiter.Stderr = log, log
	if err := proc.Detach(waiter); err != nil {
		return err
	}
	t.AutoShip = &task.AutoShip{Since: since, PID: waiter.Process.Pid}
	return t.Save()
}

func shipAfterRunCommand() cli.Command {
	return cli.Command{
		Name: shipAfterRun, Args: "ID", Hidden: true,
		Summary: "wait for a camp's run and ship it as a draft; vx camp --ship starts this",
		Example: "vx " + shipAfterRun + " fix-login",
		Setup:   func(*flag.FlagSet) cli.Runner { return runShipAfterRun },
	}
}

func runShipAfterRun(env *cli.Env) error {
	if err := env.Operands(1, 1); err != nil {
		return err
	}
	ctx, stop := proc.Interruptible()
	defer stop()
	project, err := findProject(ctx)
	if err != nil {
		return err
	}
	t, err := lockWithConsent(project, env.Args[0]) // this waits for vx camp to record it
	if err != nil {
		return err
	}
	t.Release()
	run, whyNot := awaitRun(ctx, project, t.Task)
	if ctx.Err() != nil {
		return errors.New("interrupted; nothing was pushed")
	}
	if t, err = lockWithConsent(project, t.ID); err != nil {
		return err
	}
	defer t.Release()
	t.AutoShip.Spent = true // before the push, so that no crash allows a second
	if err := t.Save(); err != nil {
		return err
	}
	if run == nil {
		err = errors.New(whyNot)
	} else {
		err = shipDraft(ctx, env, t, run)
	}
	if err != nil {
		t.AutoShip.Outcome = text.Cut(text.Line(err.Error()), 300)
		_ = t.Save() // the log has it too
	}
	if run != nil && !run.NoPhone {
		camp.TellPhone(ctx, project, outcomeNotice(t.Task), env.Console)
	}
	return err
}

// lockWithConsent locks a task if it is this very process that its vx camp --ship started.
func lockWithConsent(project *task.Project, id string) (*task.Locked, error) {
	t, err := project.Lock(id, "ship", shipLockWait)
	if err == nil && !consents(t.Task) {
		t.Release()
		return nil, hint.Add(fmt.Errorf("task %s has no vx camp --ship that waits for this process", id), "ship it with vx ship %s", id)
	}
	return t, err
}

func consents(t *task.Task) bool {
	return t.AutoShip != nil && t.AutoShip.PID == os.Getpid() && !t.AutoShip.Spent
}

// awaitRun returns the camp's first run once it has ended, or else why there will be none.
func awaitRun(ctx context.Context, project *task.Project, t *task.Task) (ended *auto.Run, whyNot string) {
	var seen *auto.Run
	first := func(runs []*auto.Run) (found *auto.Run) {
		for _, run := range runs { // the latest comes first
			isNew := run.Root == t.Path && !run.Started.Before(t.AutoShip.Since)
			if (seen == nil && isNew) || (seen != nil && run.ID == seen.ID) {
				found = run
			}
		}
		return found
	}
	for {
		if now, err := project.Load(t.ID); errors.Is(err, task.ErrNoTask) || (err == nil && !consents(now)) {
			return nil, "the task was struck"
		}
		// Live runs are read first, since a run goes from there to the reports.
		all, unreadable := ledger.All()
		live := first(all)
		if live == nil || seen == nil {
			ended = first(ledger.Reports())
		}
		switch {
		case ended != nil:
			return ended, ""
		case live != nil && runner.Dead(live):
			return nil, "the run was cut short: " + auto.Died
		case live != nil:
			seen = live
		case seen != nil && unreadable == nil && !ledger.Live(seen.Session):
			return nil, "the run was cancelled"
		case seen == nil && !t.Pane.Alive(ctx):
			return nil, "the agent left before a run had started"
		}
		select {
		case <-ctx.Done():
			return nil, "interrupted"
		case <-time.After(runPoll):
		}
	}
}

func shipDraft(ctx context.Context, env *cli.Env, t *task.Locked, run *auto.Run) error {
	green, whyNot := run.GreenTip()
	if green == "" {
		return errors.New(whyNot)
	}
	if err := t.MarkDone(ctx); err != nil {
		return err
	}
	if t.Status == task.Shipped || t.DoneSHA != green {
		return fmt.Errorf("%s was shipped or changed by someone other than the run", t.Branch)
	}
	return ship.Run(ctx, env.Console, t, ship.Options{Draft: true, Timeout: ship.DefaultTimeout})
}

// outcomeNotice tells the person how it went, on the phone where they have followed the run.
func outcomeNotice(t *task.Task) phone.Notice {
	if t.AutoShip.Outcome == "" && t.PR != nil {
		return phone.Notice{Title: t.ID + " is shipped as a draft", Body: t.PR.URL}
	}
	return phone.Notice{Title: t.ID + " was not shipped", Body: t.AutoShip.Outcome}
}

// autoShipNote says how vx camp --ship stands, until the task is shipped.
func autoShipNote(t *task.Task) string {
	switch pending := t.AutoShip; {
	case pending == nil || t.PR != nil:
		return ""
	case pending.Outcome != "":
		return fmt.Sprintf("not shipped: %s; to ship it yourself, run vx ship %s --draft", pending.Outcome, t.ID)
	case !proc.Alive(pending.PID):
		return fmt.Sprintf("--ship was killed; vx ship %s --draft ships it", t.ID)
	case pending.Spent:
		return "shipping as a draft"
	}
	return "ships as a draft if its run ends green"
}
