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
		Setup: func(flags *flag.FlagSet) cli.Runner {
			var t task.Task
			flags.StringVar(&t.Prompt, "prompt", "", "the `TEXT` of the task; ship's review holds the work to it")
			flags.StringVar(&t.Base, "base", "", "the `BRANCH` to start from and land on (default: the main checkout's)")
			flags.StringVar(&t.Harness, "harness", task.Claude, "the agent's `PROGRAM`: claude, pi or opencode")
			flags.StringVar(&t.Model, "model", "", "the agent's `MODEL`")
			flags.StringVar(&t.Thinking, "thinking", "", "the agent's effort `LEVEL`")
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
	var held *task.Held
	pitched := true
	if adopt {
		held, pitched, err = camp.Adopt(ctx, project, t, target, env)
	} else {
		held, err = camp.Make(ctx, project, t, env)
	}
	if err != nil {
		return err
	}
	defer held.Release()
	env.Progress("task %s is on %s, from %s", held.ID, held.Branch, held.Base)
	if pitched {
		if err := camp.Prepare(ctx, held, loadSettings(env).Camp, env); err != nil {
			return err
		}
	}
	if tmux {
		if err := startAgent(ctx, env, held); err != nil {
			return err
		}
	}
	env.Printf("%s\n", held.Path)
	return nil
}

func checkRequest(t *task.Task, tmux bool) error {
	harnesses := []string{task.Claude, task.Pi, task.Opencode}
	if t.Harness = strings.ToLower(t.Harness); !slices.Contains(harnesses, t.Harness) {
		return cli.Usagef("--harness must be %s, not %q", text.Or(harnesses), t.Harness)
	}
	if t.Thinking != "" {
		thinking, ok := effort.Parse(t.Thinking)
		if !ok {
			return cli.Usagef("--thinking must be %s, not %q", text.Or(effort.Names()), t.Thinking)
		}
		if t.Harness == task.Claude && thinking.Below(effort.Low) {
			return hint.Add(fmt.Errorf("claude has no level %s", thinking), "its lowest is low")
		}
		t.Thinking = string(thinking)
	}
	if strings.HasPrefix(t.Model, "-") || t.Model != text.Line(t.Model) {
		return cli.Usagef("%q is no model's name", t.Model)
	}
	t.Prompt = strings.TrimSpace(t.Prompt)
	if err := checkLength(t.Prompt); err != nil || !tmux {
		return err
	}
	return camp.CanStart(t.Harness)
}

func checkLength(s string) error {
	if len(s) <= longestText {
		return nil
	}
	return hint.Add(errors.New("the text is too long: the limit is 100,000 bytes"), "put the detail in a file and name that")
}

func startAgent(ctx context.Context, env *cli.Env, held *task.Held) error {
	if held.Pane.Alive(ctx) {
		env.Warn("no agent is started: pane %s still has one", held.Pane.ID)
		return nil
	}
	if err := camp.Start(ctx, held); errors.Is(err, tmux.ErrExited) { // a moment later, this would have gone unseen
		env.Warn("%v", err)
		return nil
	} else if err != nil {
		return err
	}
	env.Progress("%s runs in tmux window %s; to watch it, run %s", held.Harness, held.ID, held.Pane.ShowCommand())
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
