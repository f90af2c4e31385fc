package vxcmd

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"marchas/internal/cmd/cli"
	"marchas/internal/config"
	"marchas/internal/host"
	"marchas/internal/host/effort"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
	"marchas/internal/vx/camp"
	"marchas/internal/vx/ship"
	"marchas/internal/vx/task"
	"marchas/internal/vx/tmux"
)

// longestText bounds a prompt or an amendment, which must fit in one argument of a command line.
const longestText = 100_000

func campCommand() cli.Command {
	return cli.Command{
		Name:    "camp",
		Args:    "[NAME] [--adopt [BRANCH|PATH]] [--prompt TEXT] [--base BRANCH] [--harness HOST] [--model M] [--thinking EFFORT] [--tmux [--auto DURATION ...]]",
		Summary: "make a task and its camp, a git worktree, and print the camp's path",
		Details: "The task's id is NAME, or else a random one, and its branch is vexillum/ID.\n" +
			"[camp] copy and setup in your config prepare the worktree.\n" +
			"For a task whose agent has left, vx camp NAME --tmux starts one again.",
		Example: `cd "$(vx camp fix-login)"` + "\n" +
			`vx camp retry --tmux --prompt "Retry failed uploads three times"` + "\n" +
			`vx camp deps --tmux --auto 4h --ship --prompt "Update the dependencies"` + "\n" +
			"vx camp --adopt feat/search",
		FlagValues: map[string][]string{"harness": hostNames(), "thinking": effort.Names()},
		Setup: func(flags *flag.FlagSet) cli.Runner {
			var t task.Task
			var options campOptions
			flags.StringVar(&t.Prompt, "prompt", "", "the `TEXT` of the task; ship's review holds the work to it")
			flags.StringVar(&t.Base, "base", "", "the `BRANCH` to start from and land on (default: the main checkout's)")
			flags.StringVar(&t.Host, "harness", host.Named("").Name, "the agent's `HOST`: claude, pi or opencode")
			flags.StringVar(&t.Model, "model", "", "the agent's `MODEL`")
			flags.StringVar(&t.Effort, "thinking", "", "the agent's `EFFORT`")
			flags.BoolVar(&options.tmux, "tmux", false, "start the agent in a tmux window")
			flags.StringVar(&options.duration, "auto", "", "with --tmux, start an autonomous run of this `DURATION` on the prompt")
			flags.BoolVar(&options.noPhone, "no-phone", false, "with --auto, have the run ask in its window instead of on your phone")
			flags.StringVar(&options.budget, "budget", "", "with --auto, wrap the run up once it has cost this many `DOLLARS`")
			flags.StringVar(&options.escalate, "escalate", "", "with --auto, give each unit's last attempt this `GEAR`")
			flags.BoolVar(&options.ship, "ship", false, "with --auto, push the work as a draft pull request if the run ends green")
			flags.BoolVar(&options.adopt, "adopt", false, "take over an existing branch or worktree (default: this one)")
			return func(env *cli.Env) error {
				options.auto, options.namesHost = isGiven(flags, "auto"), isGiven(flags, "harness")
				return runCamp(env, &t, options)
			}
		},
	}
}

// campOptions are the flags that are not recorded on the task.
type campOptions struct {
	adopt, tmux, auto, ship, noPhone bool
	namesHost                        bool
	duration, budget, escalate       string
}

func hostNames() []string { return host.Names(func(*host.Host) bool { return true }) }

func runCamp(env *cli.Env, t *task.Task, options campOptions) error {
	var target string
	if last := len(env.Args) - 1; options.adopt && last >= 0 {
		target, env.Args = env.Args[last], env.Args[:last]
	}
	if err := env.Operands(0, 1); err != nil {
		return err
	}
	t.ID = firstOperand(env)
	old := recall(t, options)
	reopens := old != nil && old.Preparing == nil && options.tmux && !options.adopt
	if reopens && options.auto && old.PR != nil {
		return hint.Add(old.Exists(), "it has a pull request, so --auto starts no run in it; vx fix %s acts on that", old.ID)
	}
	if err := checkRequest(t, options.tmux); err != nil {
		return err
	}
	command, err := firstCommand(env, t, options)
	if err != nil {
		return err
	}
	ctx, stop := proc.Interruptible()
	defer stop()
	project, err := findProject(ctx)
	if err != nil {
		return err
	}
	var locked *task.Locked
	switch {
	case reopens:
		locked, err = camp.Reopen(ctx, project, t)
	case options.adopt:
		locked, err = camp.Adopt(ctx, project, t, target, env.Console)
	default:
		locked, err = camp.Make(ctx, project, t, env.Console)
	}
	if err != nil {
		return err
	}
	defer locked.Release()
	env.Progress("task %s is on %s, from %s", locked.ID, locked.Branch, locked.Base)
	if locked.Preparing != nil {
		if err := camp.Prepare(ctx, locked, loadSettings(env).Camp.For(project.Root), env.Console); err != nil {
			return err
		}
		locked.Preparing = nil
		if err := locked.Save(); err != nil {
			return err
		}
	}
	if options.tmux {
		if err := startAgent(ctx, env, locked, command, options.ship); err != nil {
			return err
		}
	}
	env.Printf("%s\n", locked.Path)
	return nil
}

// recall returns the task that has t's name already, if there is one, and takes from it what the flags leave out.
func recall(t *task.Task, options campOptions) *task.Task {
	project, err := task.Find(".")
	if err != nil {
		return nil // this is reported once the flags are known to be right
	}
	old, err := project.Load(t.ID)
	if err != nil {
		return nil
	}
	t.Prompt, t.Amendments = cmp.Or(t.Prompt, old.Prompt), old.Amendments
	if !options.namesHost || host.Named(t.Host) == host.Named(old.Host) {
		t.Host, t.Model, t.Effort = host.Named(old.Host).Name, cmp.Or(t.Model, old.Model), cmp.Or(t.Effort, old.Effort)
	}
	return old
}

func checkRequest(t *task.Task, tmux bool) error {
	program := host.Named(t.Host)
	if t.Host == "" || !slices.Contains(host.All(), program) {
		return cli.Usagef("--harness must be %s, not %q", text.Or(hostNames()), t.Host)
	}
	t.Host = program.Name
	if t.Effort != "" {
		chosen, ok := effort.Parse(t.Effort)
		if !ok {
			return cli.Usagef("--thinking must be %s, not %q", text.Or(effort.Names()), t.Effort)
		}
		if len(program.Efforts) > 0 && chosen.Below(program.Efforts[0]) {
			return hint.Add(fmt.Errorf("%s has no effort %s", program.Name, chosen), "its lowest is %s", program.Efforts[0])
		}
		t.Effort = string(chosen)
	}
	if strings.HasPrefix(t.Model, "-") || t.Model != text.Line(t.Model) {
		return cli.Usagef("%q is no model's name", t.Model)
	}
	t.Prompt = strings.TrimSpace(t.Prompt)
	if err := checkLength(t.Prompt); err != nil || !tmux {
		return err
	}
	return camp.CanStart(t.Host)
}

// firstCommand returns the slash command with which the agent begins, or "" if it begins with the prompt.
func firstCommand(env *cli.Env, t *task.Task, options campOptions) (string, error) {
	switch {
	case options.ship && !options.auto:
		return "", cli.Usagef("--ship needs --auto, since it ships what the run has made")
	case len(options.runFlags()) > 0 && !options.auto:
		return "", cli.Usagef("%s needs --auto", options.runFlags()[0])
	case options.auto && !options.tmux:
		return "", cli.Usagef("--auto needs --tmux, which starts the agent")
	case options.auto:
		return runLine(env, t, options)
	case options.tmux && strings.HasPrefix(t.Prompt, runCommand):
		return "", hint.Add(errors.New("a prompt is never taken for a command, so this would start no run"), `write --auto DURATION --prompt "TASK"`)
	}
	return "", nil
}

func checkLength(s string) error {
	if len(s) <= longestText {
		return nil
	}
	return hint.Add(errors.New("the text is too long: the limit is 100,000 bytes"), "put the detail in a file and name that")
}

func startAgent(ctx context.Context, env *cli.Env, locked *task.Locked, command string, thenShip bool) error {
	if locked.Pane.Alive(ctx) {
		env.Warn("no agent is started: pane %s still has one", locked.Pane.ID)
		return nil
	}
	if command != "" { // a new run, to which no earlier --ship applies
		locked.Status, locked.AutoShip = task.Running, nil
	}
	if thenShip { // while the person is still there to mend it
		ship.Foresee(ctx, env.Console, locked)
	}
	since := clock.Now()
	if err := camp.Start(ctx, locked, command); errors.Is(err, tmux.ErrExited) { // a moment later, this would have gone unseen
		env.Warn("%v", err)
		return nil
	} else if err != nil {
		return err
	}
	env.Progress("%s runs in tmux window %s; to watch it, run %s", locked.Host, locked.ID, locked.Pane.ShowCommand())
	if !thenShip {
		return nil
	}
	if err := shipWhenGreen(locked, since); err != nil {
		return hint.Add(fmt.Errorf("the run is starting, but will not be shipped: %w", err), "once it has ended, run vx ship %s --draft", locked.ID)
	}
	env.Progress("if the run ends green, it is shipped as a draft; the log of that is %s", locked.ShipLog())
	return nil
}

// loadSettings reads the user's config, and says what is wrong in it.
func loadSettings(env *cli.Env) config.VX {
	user, problems := config.LoadUser()
	for _, problem := range problems {
		env.Warn("%s", problem)
	}
	if config.Lost(problems, config.LandVerifySection) != nil {
		user.Land.Verify = true // a slip must not land work unchecked
	}
	return user.VX
}
