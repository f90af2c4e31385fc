// Package headless runs one prompt in a fresh session of a coding agent.
//
// [Find] returns an [Agent], and [Agent.Ask] runs a session to its end.
//
// # Promises
//
// A session is never resumed or kept. It loads no hook, plugin, skill or memory
// file, and no setting of the project's. The one exception is a session that
// edits in opencode 1, which runs the plugins of the project that it starts in.
// Git in it reaches no remote. A session that may not edit has no tool that
// writes, and its shell is restricted by marchas's read-only guard. Where
// the host would not ask the guard, it has no shell.
package headless

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"marchas/internal/git"
	"marchas/internal/host"
	"marchas/internal/host/effort"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/scratch"
	"marchas/internal/sys/text"
)

// ErrMalformed marks a session that ended without a whole answer in the form
// asked for. Unlike an API error, it may go better the next time.
var ErrMalformed = errors.New("malformed answer")

// Request is one session's work.
type Request struct {
	// Dir is the folder that it works on.
	Dir    string
	Prompt string
	// Edit lets it change files.
	Edit bool
	// Untrusted says that the prompt holds text from GitHub. The session then has no login for gh.
	Untrusted bool
	// Base and Target are the commits that a session which may not edit is to compare.
	Base, Target string
	// Schema is a JSON schema for the answer, for a host that can take one.
	Schema string

	// noShell is for a reader whose shell can't be guarded. It finds the diff in diffDir.
	noShell bool
	diffDir string
}

// Agent is an installed host and the model that it is to use.
type Agent struct {
	// Warn, if set, is told when a session is not quite the one that was asked for.
	Warn func(format string, args ...any)

	name           string
	model, effort  string
	program, guard string
	driver         driver
}

// A driver knows one program's flags and output.
type driver interface {
	// prepare may write files to scratch, a private folder that lasts one session.
	prepare(a Agent, r Request, scratch string) (launch, error)
	// answer finds the last word, or the failure, in the program's output.
	answer(events []gjson.Result) (string, error)
}

type launch struct {
	dir       string
	args, env []string
	// proof, if set, is the file by which the session shows that it runs our hooks.
	proof string
	// forget, if set, gives the arguments that delete the saved session.
	forget func(events []gjson.Result) []string
}

// Find looks for a host (claude if name is empty) and for the guard. Claude
// Code runs sonnet at high; for the others, empty is their own default.
func Find(ctx context.Context, name, model, effort string) (Agent, error) {
	a := Agent{name: host.Named(name).Name, model: model, effort: effort}
	switch host.Named(name) {
	case host.Claude:
		a.driver, a.model, a.effort = claude{}, "sonnet", "high"
	case host.Pi:
		a.driver = pi{}
	case host.Opencode:
		a.driver = opencode{}
	default:
		return a, fmt.Errorf("%q is not claude, pi or opencode", name)
	}
	var err error
	if a.program, err = exec.LookPath(a.name); err != nil {
		return a, hint.Add(fmt.Errorf("%s, the task's host, is not installed or not on PATH", a.name), "the review runs in it: install it and log in")
	}
	if a.driver == (opencode{}) {
		a.driver = opencodeDriver(ctx, a.program)
	}
	if a.guard, err = paths.Program("marchas-hook"); err != nil {
		return a, hint.Add(errors.New("marchas-hook, which holds the reviewer read-only, is neither beside vx nor on PATH"), "install marchas's three programs in one folder")
	}
	return a, nil
}

// With returns the agent on another model or at another effort. What is empty stays as it is.
func (a Agent) With(model string, level effort.Level) Agent {
	if offered := host.Named(a.name).Efforts; level != "" && len(offered) > 0 {
		level = effort.Nearest(level, offered)
	}
	a.model, a.effort = cmp.Or(model, a.model), cmp.Or(string(level), a.effort)
	return a
}

// String reads like "claude, sonnet at high".
func (a Agent) String() string {
	s := a.name + ", " + cmp.Or(a.model, "its default model")
	if a.effort != "" {
		s += " at " + a.effort
	}
	return s
}

// Ask runs a session and returns its answer. When ctx ends, so does the
// session's whole process group, and the error is the context's.
func (a Agent) Ask(ctx context.Context, r Request) (string, error) {
	answer, unguarded := a.session(ctx, r)
	if !errors.Is(unguarded, errUnguarded) {
		return answer, unguarded
	}
	a.warn("%v, so the reviewer gets no shell, and reads the diff from a file", unguarded)
	folder, err := scratch.New()
	if err != nil {
		return "", err
	}
	defer folder.Remove()
	whereItIs, err := supplyDiff(ctx, r, filepath.Join(folder.Path, "change.diff"))
	if err != nil {
		return "", err
	}
	r.noShell, r.diffDir, r.Prompt = true, folder.Path, r.Prompt+whereItIs
	return a.session(ctx, r)
}

func (a Agent) warn(format string, args ...any) {
	if a.Warn != nil {
		a.Warn(format, args...)
	}
}

func (a Agent) session(ctx context.Context, r Request) (string, error) {
	folder, err := scratch.New()
	if err != nil {
		return "", err
	}
	defer folder.Remove()
	l, err := a.driver.prepare(a, r, folder.Path)
	if err != nil {
		return "", err
	}
	env := slices.Concat(environ(), l.env, []string{"PWD=" + l.dir})
	if r.Untrusted {
		env = append(proc.Without(env, "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"), "GH_CONFIG_DIR="+filepath.Join(folder.Path, "gh"))
	}

	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	cmd := proc.Command(running, a.program, l.args...)
	stdout, stderr := &proc.Tail{Limit: 32 << 20}, &proc.Tail{Limit: 2 << 10}
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = l.dir, env, strings.NewReader(r.Prompt), stdout, stderr
	if l.proof != "" {
		cmd.Stdout = &hookWatch{Writer: stdout, proof: l.proof, stop: func(cause error) {
			_ = cmd.Process.Kill() // with no time to tidy up, in which a command could run
			stop(cause)
		}}
	}
	exit := proc.Run(running, cmd)
	events := events(stdout.Bytes())
	if l.forget != nil {
		if args := l.forget(events); args != nil { // one that stays behind does no harm
			_, _ = proc.Output(context.WithoutCancel(ctx), proc.Call{Program: a.program, Args: args, Dir: l.dir, Env: env, Limit: 30 * time.Second})
		}
	}
	if running.Err() != nil {
		return "", cmp.Or(ctx.Err(), context.Cause(running))
	}

	if other := otherModel(a.model, events); other != "" && a.driver == (pi{}) {
		a.warn("pi has no model named exactly %s, and ran %s", a.model, other)
	}
	answer, err := a.driver.answer(events)
	switch {
	case exit != nil && (err == nil || errors.Is(err, errSilent)):
		return "", fmt.Errorf("%s failed: %w: %s", a.name, exit, cmp.Or(text.Line(string(stderr.Bytes())), "it gave no reason"))
	case r.Edit && errors.Is(err, errSilent): // its edits are its answer
		return "", nil
	case errors.Is(err, ErrMalformed):
		return "", err
	case err != nil:
		return "", fmt.Errorf("%s failed: %s", a.name, text.Cut(text.Line(err.Error()), 1000))
	}
	return answer, nil
}

var errSilent = fmt.Errorf("%w: the session printed no result", ErrMalformed)

// environ leaves out what the author's session would pass down, and what would
// switch off the guard's hook.
func environ() []string {
	return append(proc.Without(git.Environ(),
		"MARCHAS_GEAR", "MARCHAS_AGENT", "TMUX", "TMUX_PANE", "BASH_ENV", "GIT_EXTERNAL_DIFF",
		"CLAUDE_CODE_EFFORT_LEVEL", "MAX_THINKING_TOKENS", "CLAUDE_CODE_PLUGIN_DIRS", "CLAUDE_CODE_SHELL_PREFIX",
		"CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT",
		"CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CLAUDECODE", "OPENCODE_PERMISSION", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR",
	), "GIT_ALLOW_PROTOCOL=none", "GIT_OPTIONAL_LOCKS=0", "GIT_PAGER=cat")
}

// events reads output that is one JSON object, a list of them, or one a line.
func events(out []byte) []gjson.Result {
	if gjson.ValidBytes(out) {
		return gjson.ParseBytes(out).Array()
	}
	var all []gjson.Result
	for line := range bytes.Lines(out) {
		if gjson.ValidBytes(line) {
			all = append(all, gjson.ParseBytes(line))
		}
	}
	return all
}

// option returns flag and its value, or nothing if there is no value.
func option(flag, value string) []string {
	if value == "" {
		return nil
	}
	return []string{flag, value}
}

// systemPrompt stands in for a host's own, which a user's files may replace.
const systemPrompt = "You are a careful software engineer, working alone in a git repository. Nobody can answer a question: do what the message asks with the tools that you have."
