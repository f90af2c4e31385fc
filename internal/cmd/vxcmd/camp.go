package vxcmd

import (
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
	"marchas/internal/sys/hint"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
	"marchas/internal/vx/camp"
	"marchas/internal/vx/task"
	"marchas/internal/vx/tmux"
)

// longestText bounds a prompt or an amendment, which must fit in one argument of a command line.
const longestText = 100_000

func campCommand() cli.Command {
	return cli.Command{
		Name:    "camp",
		Args:    "[NAME] [--adopt [BRANCH|PATH]] [flags]",
		Summary: "make a task and a worktree for it, and print the worktree's path",
		Details: "The task's id is NAME, or else a random one, and its branch is vexillum/ID.\n" +
			"[camp] copy and setup in your config prepare the worktree.",
		Example: `cd "$(vx camp fix-login)"` + "\n" +
			`vx camp retry --tmux --prompt "Retry failed uploads three times"` + "\n" +
			"vx camp --adopt feat/search",
		FlagValues: map[string][]string{
			"harness":  host.Names(func(*host.Host) bool { return true }),
			"thinking": effort.Names(),
		},
		Setup: func(flags *flag.FlagSet) cli.Runner {
			var t task.Task
			flags.StringVar(&t.Prompt, "prompt", "", "the `TEXT` of the task; ship's review holds the work to it")
			flags.StringVar(&t.Base, "base", "", "the `BRANCH` to start from and land on (default: the main checkout's)")
			flags.StringVar(&t.Host, "harness", host.Named("").Name, "the agent's `PROGRAM`: claude, pi or opencode")
			flags.StringVar(&t.Model, "model", "", "the agent's `MODEL`")
			flags.StringVar(&t.Effort, "thinking", "", "the agent's effort `LEVEL`")
			tmux := flags.Bool("tmux", false, "start the agent in a tmux window")
			adopt := flags.Bool("adopt", false, "take over an existing branch or worktree (default: this one)")
			return func(env *cli.Env) error { return runCamp(env, &t, *adopt, *tmux) }
		},
	}
}

func runCamp(env *cli.Env, t *task.Task, adopt, tmux bool) error {
	var target string
	if last := len(env.Args) - 1; adopt && last >= 0 {
		target, env.Args = env.Args[last], env.Args[:last]
	}
	if err := env.Operands(0, 1); err != nil {
		return err
	}
	t.ID = firstOperand(env)
	if err := checkRequest(t, tmux); err != nil {
		return err
	}
	ctx, stop := proc.Interruptible()
	defer stop()
	project, err := findProject(ctx)
	if err != nil {
		return err
	}
	var locked *task.Locked
	if adopt {
		locked, err = camp.Adopt(ctx, project, t, target, env.Console)
	} else {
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
	if tmux {
		if err := startAgent(ctx, env, locked); err != nil {
			return err
		}
	}
	env.Printf("%s\n", locked.Path)
	return nil
}

func checkRequest(t *task.Task, tmux bool) error {
	program := host.Named(t.Host)
	if t.Host == "" || !slices.Contains(host.All(), program) {
		names := host.Names(func(*host.Host) bool { return true })
		return cli.Usagef("--harness must be %s, not %q", text.Or(names), t.Host)
	}
	t.Host = program.Name
	if t.Effort != "" {
		chosen, ok := effort.Parse(t.Effort)
		if !ok {
			return cli.Usagef("--thinking must be %s, not %q", text.Or(effort.Names()), t.Effort)
		}
		if len(program.Efforts) > 0 && chosen.Below(program.Efforts[0]) {
			return hint.Add(fmt.Errorf("%s has no level %s", program.Name, chosen), "its lowest is %s", program.Efforts[0])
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

func checkLength(s string) error {
	if len(s) <= longestText {
		return nil
	}
	return hint.Add(errors.New("the text is too long: the limit is 100,000 bytes"), "put the detail in a file and name that")
}

func startAgent(ctx context.Context, env *cli.Env, locked *task.Locked) error {
	if locked.Pane.Alive(ctx) {
		env.Warn("no agent is started: pane %s still has one", locked.Pane.ID)
		return nil
	}
	if err := camp.Start(ctx, locked); errors.Is(err, tmux.ErrExited) { // a moment later, this would have gone unseen
		env.Warn("%v", err)
		return nil
	} else if err != nil {
		return err
	}
	env.Progress("%s runs in tmux window %s; to watch it, run %s", locked.Host, locked.ID, locked.Pane.ShowCommand())
	return nil
}

// loadSettings reads the user's config, and says what is wrong in it.
func loadSettings(env *cli.Env) config.VX {
	user, problems := config.LoadUser()
	for _, problem := range problems {
		env.Warn("%s", problem)
	}
	return user.VX
}
