package autocmd

import (
	"context"
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/runner"
	"marchas/internal/cmd/cli"
	"marchas/internal/phone"
	"marchas/internal/phone/dial"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
)

func runCommands() []cli.Command {
	return slices.Concat([]cli.Command{
		{
			Name: "status", Args: "[--json]", Summary: "show where the runs of this checkout and its camps stand",
			Example: "hwip-auto status",
			Setup:   setupStatus,
		},
		{
			Name: "stop", Args: "[all]", Summary: "tell the run, or every run on this machine, to wrap up now",
			Details: "From its next tool call the agent may only wrap up; five minutes later hwip-auto does it by itself.\nA run that is paused, or whose session is gone, ends at once and leaves your files as they are.",
			Example: "hwip-auto stop",
			Setup: func(*flag.FlagSet) cli.Runner {
				return withRunner(1, func(ctx context.Context, env *cli.Env, r *runner.Runner) error {
					if slices.Equal(env.Args, []string{"all"}) {
						return control(ctx, env, r, auto.Command{Verb: auto.StopAll})
					}
					if err := env.Operands(0, 0); err != nil {
						return err
					}
					return control(ctx, env, r, auto.Command{Verb: auto.StopRun})
				})
			},
		},
		{
			Name: "extend", Args: "[DURATION]", Summary: "give the run more time, 30 minutes by default",
			Example: "hwip-auto extend 1h",
			Setup: func(*flag.FlagSet) cli.Runner {
				return withRunner(6, func(ctx context.Context, env *cli.Env, r *runner.Runner) error {
					by, err := auto.ParseExtension(strings.Join(env.Args, " "))
					if err != nil {
						return err
					}
					return control(ctx, env, r, auto.Command{Verb: auto.ExtendRun, Budget: by})
				})
			},
		},
		{
			Name: "report", Args: "[--previous]", Summary: "print the latest reports of this checkout and its camps, even after a crash",
			Example: "hwip-auto report",
			Setup:   setupReport,
		},
	}, hostCommands())
}

// withRunner prepares a command that takes at most that many operands.
func withRunner(operands int, do func(context.Context, *cli.Env, *runner.Runner) error) cli.Runner {
	return func(env *cli.Env) error {
		if err := env.Operands(0, operands); err != nil {
			return err
		}
		ctx, cancel := proc.Interruptible()
		defer cancel()
		return do(ctx, env, &runner.Runner{
			Dial: func(run *auto.Run) (phone.Channel, error) {
				return dial.Open(dial.Options{Project: run.Project, Run: run.ID})
			},
			Progress: func(line string) { env.Progress("%s", line) },
			TaskIn:   taskIn,
		})
	}
}

func control(ctx context.Context, env *cli.Env, r *runner.Runner, req auto.Command) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	said, err := r.Control(ctx, dir, req)
	if said != "" && (err == nil || req.Verb == auto.StopAll) {
		env.Printf("%s\n", text.Plain(said))
	}
	return err
}

func runsHere(r *runner.Runner) ([]*auto.Run, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return r.Runs(dir)
}

func setupStatus(flags *flag.FlagSet) cli.Runner {
	asJSON := flags.Bool("json", false, "print it as JSON")
	return withRunner(0, func(ctx context.Context, env *cli.Env, r *runner.Runner) error {
		if !*asJSON {
			return control(ctx, env, r, auto.Command{Verb: auto.ShowStatus})
		}
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		runs, err := r.Runs(dir)
		if err != nil {
			return err
		}
		status := map[string]any{"live": false}
		if len(runs) > 0 && runs[0].Live() {
			status = statusFields(runs[0])
		}
		var camps []map[string]any
		for _, run := range r.CampRuns(dir) {
			fields := statusFields(run)
			fields["camp"], fields["path"] = run.Camp, run.Root
			camps = append(camps, fields)
		}
		if camps != nil {
			status["camps"] = camps
		}
		return env.JSON(status)
	})
}

func statusFields(run *auto.Run) map[string]any {
	now, left := clock.Now(), time.Duration(0)
	if run.Live() {
		left = run.Left(now)
	}
	cutOff := run.Watched && runner.Dead(run)
	return map[string]any{
		"live": run.Live() && !cutOff, "state": run.State(now), "session_id": run.Session, "task": run.Task,
		"branch": run.Branch, "deadline": run.Deadline, "seconds_left": int(left / time.Second),
		"units": append([]auto.Unit{}, run.Units...),
	}
}

func setupReport(flags *flag.FlagSet) cli.Runner {
	previous := flags.Bool("previous", false, "the latest run that has ended, rather than the live one")
	return withRunner(0, func(ctx context.Context, env *cli.Env, r *runner.Runner) error {
		if !*previous {
			return control(ctx, env, r, auto.Command{Verb: auto.ShowReport})
		}
		runs, err := runsHere(r)
		if i := slices.IndexFunc(runs, func(run *auto.Run) bool { return !run.Live() }); i >= 0 {
			env.Printf("%s\n", r.Report(ctx, runs[i]))
			return nil
		}
		return errors.Join(errors.New("no run has ended here"), err)
	})
}
