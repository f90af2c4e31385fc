package vxcmd

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"marchas/internal/cmd/cli"
	"marchas/internal/git"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/proc"
	"marchas/internal/vx/task"
)

// These commands only look. They take no lock, so they work during a ship.

func pathCommand() cli.Command {
	run := func(env *cli.Env) error {
		if err := env.Operands(0, 1); err != nil {
			return err
		}
		_, t, err := findTask(context.Background(), env)
		if err != nil {
			return err
		}
		if t.CampIsGone() {
			return t.Gone()
		}
		env.Printf("%s\n", t.Path)
		return nil
	}
	return cli.Command{
		Name:     "path",
		Args:     "[ID]",
		Summary:  "print the path of a task's camp",
		Example:  `cd "$(vx path fix-login)"`,
		Complete: completeTask,
		Setup:    func(*flag.FlagSet) cli.Runner { return run },
	}
}

func diffCommand() cli.Command {
	return cli.Command{
		Name:    "diff",
		Args:    "[ID] [git diff's options] [-- PATH...]",
		Summary: "show what a task has changed since it left its base",
		Details: "It shows the commits, the uncommitted changes and the untracked files together.\n" +
			"What the base has gained since is left out.",
		Example:   "vx diff fix-login\nvx diff fix-login --stat -- docs",
		OwnsFlags: true,
		Complete:  completeTask,
		Setup:     func(*flag.FlagSet) cli.Runner { return runDiff },
	}
}

func runDiff(env *cli.Env) error {
	ctx := context.Background()
	project, err := findProject(ctx)
	if err != nil {
		return err
	}
	t, options, err := splitDiffArgs(project, env.Args)
	if err != nil {
		return err
	}
	main := git.Client{Dir: project.Root}
	fork, err := main.MergeBase(ctx, git.Heads+t.Base, git.Heads+t.Branch)
	if err != nil || fork == "" {
		return hint.Add(fmt.Errorf("%s and its base %s have no commit in common, or one of them is gone", t.Branch, t.Base), "git branch lists the branches")
	}
	if t.CheckOnBranch(ctx) != nil {
		env.Warn("only the commits are shown, since the camp is gone or not on %s", t.Branch)
		return showDiff(env, main, append([]string{fork, git.Heads + t.Branch}, options...))
	}
	return git.Client{Dir: t.Path}.SeeingUntracked(ctx, func(camp git.Client) error {
		if here := task.RealPath("."); paths.Within(here, t.Path) { // paths then mean what they do to git
			camp.Dir = here
		}
		return showDiff(env, camp, append([]string{fork}, options...))
	})
}

// splitDiffArgs takes the task from among git's arguments. It is the first of them or, outside a camp, any that names one.
func splitDiffArgs(project *task.Project, args []string) (*task.Task, []string, error) {
	current := project.Current()
	for at, arg := range args {
		if arg == "--" || (at > 0 && current != nil) {
			break
		}
		if strings.HasPrefix(arg, "-") {
			continue
		}
		if arg == "" {
			return nil, nil, errEmptyID()
		}
		t, err := project.Resolve(arg)
		if err == nil {
			return t, slices.Delete(slices.Clone(args), at, at+1), nil
		}
		if isPathInCamp := current != nil && !paths.Missing(arg); at == 0 && !isPathInCamp {
			return nil, nil, err
		}
	}
	t, err := project.Resolve("")
	return t, args, err
}

// showDiff gives git the terminal, for its colours and its pager.
func showDiff(env *cli.Env, client git.Client, args []string) error {
	diff := exec.Command("git", append([]string{"diff"}, args...)...)
	diff.Dir, diff.Env = client.Dir, append(git.Environ(), client.Env...)
	diff.Stdin, diff.Stdout, diff.Stderr = env.Stdin, env.Stdout, env.Stderr
	if os.Getenv("NO_COLOR") != "" {
		diff.Args = slices.Insert(diff.Args, 2, "--no-color")
	}
	_, stop := proc.Interruptible() // Ctrl+C is the pager's
	defer stop()
	err := diff.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited { // git has said why
		return cli.Status(cli.ExitFailure)
	}
	return err
}
