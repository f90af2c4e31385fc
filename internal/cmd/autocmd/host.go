package autocmd

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/auto/runner"
	"marchas/internal/cmd/cli"
	"marchas/internal/host/tool"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

// inputLimit bounds what a command reads from stdin.
const inputLimit = 1 << 20

// hostCommands are those that the hook and the adapters run.
func hostCommands() []cli.Command {
	plain := func(run cli.Runner) func(*flag.FlagSet) cli.Runner {
		return func(*flag.FlagSet) cli.Runner { return run }
	}
	return []cli.Command{
		{
			Name: "tool", Args: "NAME [--tied]", Summary: "run one of the model's tools",
			Details: "NAME is start, unit, commit, ask, notify or finish, with or without hwip_.\n" +
				"It reads {session_id, cwd, input} on stdin and prints the result as JSON.",
			Example:  `echo '{"session_id":"s","input":{"title":"Fix the parser"}}' | hwip-auto tool unit`,
			Setup:    tiable(runTool),
			Complete: func([]string) []string { return tool.RunTools() },
		},
		{
			Name: "watch", Args: "[SESSION] [--tied]", Summary: "listen to the phone and keep the clock of a run",
			Details: "The host's adapter keeps one for the length of a run. It prints what to show, one JSON object a line,\n" +
				"and leaves with the run. Without SESSION it watches this checkout's run.",
			Example: "hwip-auto watch",
			Setup:   tiable(runWatch),
		},
		{
			Name: "tools", Hidden: true, Summary: "print the definitions of the model's tools", Example: "hwip-auto tools",
			Setup: plain(func(env *cli.Env) error { return env.JSON(json.RawMessage(runner.Definitions)) }),
		},
		{
			Name: "errand", Hidden: true, Summary: "do for marchas-hook what needs git or the phone",
			Example: `echo '{"kind":"command","session":"s","text":"status"}' | hwip-auto errand`,
			Setup:   plain(withRunner(0, runRequest)),
		},
	}
}

// tiable sets up a command that an adapter ties to its host's life.
func tiable(do func(context.Context, *cli.Env, *runner.Runner) error) func(*flag.FlagSet) cli.Runner {
	return func(flags *flag.FlagSet) cli.Runner {
		tied := flags.Bool("tied", false, "leave when the parent process does")
		return withRunner(1, func(ctx context.Context, env *cli.Env, r *runner.Runner) error {
			if *tied {
				ctx = whileParentLives(ctx)
			}
			return do(ctx, env, r)
		})
	}
}

func readInput(env *cli.Env, into any) error {
	data, err := io.ReadAll(io.LimitReader(env.Stdin, inputLimit+1))
	if err != nil {
		return err
	}
	if len(data) > inputLimit {
		return fmt.Errorf("stdin is too large: the limit is %d KiB", inputLimit>>10)
	}
	if err := json.Unmarshal(text.StripBOM(data), into); err != nil {
		return fmt.Errorf("stdin is not the JSON object that --help describes: %w", err)
	}
	return nil
}

func runTool(ctx context.Context, env *cli.Env, r *runner.Runner) error {
	if err := env.Operands(1, 1); err != nil {
		return err
	}
	var call struct {
		Session string          `json:"session_id"`
		Input   json.RawMessage `json:"input"`
	}
	var result runner.Result
	err := readInput(env, &call)
	if r.Session = call.Session; err == nil && store.CheckID(r.Session) != nil {
		err = fmt.Errorf("session_id: %w", store.CheckID(r.Session))
	}
	if err == nil {
		result, err = r.Tool(ctx, env.Args[0], call.Input)
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted; nothing was lost and no attempt was spent")
	}
	if err != nil {
		result = runner.Result{"ok": false, "error": strings.Join(append([]string{err.Error()}, hint.All(err)...), "; ")}
	}
	return errors.Join(err, jsonLines(env).Encode(result))
}

func runRequest(ctx context.Context, env *cli.Env, r *runner.Runner) error {
	var request auto.Request
	if err := readInput(env, &request); err != nil {
		return err
	}
	if err := store.CheckID(request.Session); err != nil {
		return err
	}
	r.Session, r.Progress = request.Session, func(string) {}
	outcome, err := r.Serve(whileParentLives(ctx), request)
	if err != nil {
		return err
	}
	return jsonLines(env).Encode(outcome)
}

func runWatch(ctx context.Context, env *cli.Env, r *runner.Runner) error {
	if len(env.Args) > 0 {
		r.Session = env.Args[0]
	} else if runs, err := runsHere(r); err != nil {
		return err
	} else if len(runs) > 0 {
		r.Session = runs[0].Session
	}
	out := jsonLines(env)
	r.Progress = func(string) {}
	err := r.Watch(ctx, func(view runner.View) { _ = out.Encode(view) }) // a host that can't read is gone
	if errors.Is(err, ledger.ErrNoRun) {
		return errors.Join(err, out.Encode(runner.View{Over: true}))
	}
	return err
}

func jsonLines(env *cli.Env) *json.Encoder {
	encoder := json.NewEncoder(env.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder
}

// whileParentLives ends with a host that was killed. Its closed pipes must not
// kill this process first, which has a question to withdraw or a verifier to end.
func whileParentLives(ctx context.Context) context.Context {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, cancel := context.WithCancel(ctx)
	go func(parent int) {
		defer cancel()
		for os.Getppid() == parent && ctx.Err() == nil {
			time.Sleep(250 * time.Millisecond)
		}
	}(os.Getppid())
	return ctx
}
