package vxcmd

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"marchas/internal/cmd/cli"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/vx/ship"
	"marchas/internal/vx/ship/prtext"
	"marchas/internal/vx/task"
)

func shipCommands() []cli.Command {
	return []cli.Command{{
		Name:    "ship",
		Args:    "[ID] [--draft | --ready] [--fix] [--max-rounds N] [--timeout D] [--title T] [--body T | --body-file F]",
		Summary: "take a task through lint, tests, a review and a docs check to a pull request",
		Details: `It stops at the first failure, with nothing pushed. The reviewer is a fresh,
read-only session of the task's host; any error or warning that it finds
blocks. Shipping again runs every step again and refreshes the same pull request.`,
		Example:  "vx ship fix-login\nvx ship fix-login --fix --title 'fix(login): lock after five tries'",
		Setup:    setUpShip,
		Complete: completeTask,
	}, {
		Name:    "fix",
		Args:    "[ID] [--draft | --ready] [--max-rounds N] [--timeout D] [--title T] [--body T | --body-file F]",
		Summary: "take a pull request's failing checks and review comments to a fixer, then ship again",
		Details: `Only unresolved comments count, and only those by people with write access or by the
trusted_authors under [ship] in your config. It never replies, resolves or merges.`,
		Example:  "vx fix fix-login && vx land fix-login --wait",
		Setup:    func(flags *flag.FlagSet) cli.Runner { return setUpShipping(flags, "fix", ship.Fix, new(true)) },
		Complete: completeTask,
	}}
}

func setUpShip(flags *flag.FlagSet) cli.Runner {
	return setUpShipping(flags, "ship", ship.Run, flags.Bool("fix", false, "hand failing lint and tests, and auto-fix findings, to a fixer"))
}

// setUpShipping declares the flags that ship and fix share. fix says whether there are fix rounds.
func setUpShipping(flags *flag.FlagSet, command string, run func(context.Context, console.Console, *task.Locked, ship.Options) error, fix *bool) cli.Runner {
	var options ship.Options
	flags.BoolVar(&options.Draft, "draft", false, "make the pull request a draft")
	flags.BoolVar(&options.Ready, "ready", false, "mark a draft ready for review")
	rounds := flags.Int("max-rounds", 2, "give up after `N` fix rounds")
	flags.DurationVar(&options.Timeout, "timeout", ship.DefaultTimeout, "end a reviewer or fixer that runs longer than `D`")
	flags.StringVar(&options.Title, "title", "", "use `T` as the pull request's title")
	flags.StringVar(&options.Body, "body", "", "use `T` as the pull request's summary")
	bodyFile := flags.String("body-file", "", "read the summary from `F`, or from stdin if it is -")

	return func(env *cli.Env) (err error) {
		given := map[string]bool{}
		flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
		switch err := env.Operands(0, 1); {
		case err != nil:
			return err
		case given["body"] && given["body-file"]:
			return cli.Usagef("give --body or --body-file, not both")
		case options.Draft && options.Ready:
			return cli.Usagef("give --draft or --ready, not both")
		case *rounds < 1:
			return cli.Usagef("--max-rounds must be at least 1")
		case options.Timeout <= 0:
			return cli.Usagef("--timeout must be longer than zero, such as 20m")
		case given["title"] && strings.TrimSpace(options.Title) == "":
			return cli.Usagef("--title is empty")
		}
		if given["body-file"] {
			if options.Body, err = readBody(env.Stdin, *bodyFile); err != nil {
				return fmt.Errorf("cannot read --body-file: %w", err)
			}
		}
		switch {
		case len(options.Body) > prtext.BodyLimit:
			return hint.Add(fmt.Errorf("the body is too long: the limit is %d bytes", prtext.BodyLimit), "shorten it")
		case (given["body"] || given["body-file"]) && strings.TrimSpace(options.Body) == "":
			return hint.Add(errors.New("the body is empty"), "give it some text, or leave the summary to the reviewer")
		case *fix:
			options.FixRounds = *rounds
		case given["max-rounds"]:
			env.Warn("--max-rounds does nothing without --fix")
		}
		return withTask(env, command, func(ctx context.Context, locked *task.Locked) error {
			return run(ctx, env.Console, locked, options)
		})
	}
}

// readBody takes a pipe too, as in --body-file <(...), and reads only enough
// to tell that a body is too long.
func readBody(stdin io.Reader, name string) (string, error) {
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return "", err
		}
		defer file.Close()
		stdin = file
	}
	data, err := io.ReadAll(io.LimitReader(stdin, 5*prtext.BodyLimit)) // UTF-16 with CRLF takes four bytes for one
	return text.Decode(data), err
}
