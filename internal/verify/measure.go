package verify

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/scratch"
	"marchas/internal/verify/output"
)

// Result is how one check ended.
type Result struct {
	Command string        `json:"command"`
	Took    time.Duration `json:"took"`
	Failure *Failure      `json:"failure,omitempty"` // nil if it passed
	// Named says that it failed, and that the report names all that did.
	Named bool `json:"named,omitempty"`
	output.Report
}

// TimedOut reports whether the time limit ended the check.
func (r Result) TimedOut() bool { return r.Failure != nil && r.Failure.TimedOut > 0 }

// Results are those of a job, in its order. A check that the time limit left no turn for has none.
type Results []Result

// Of returns the result of a command, or nil.
func (rs Results) Of(command string) *Result {
	if i := slices.IndexFunc(rs, func(r Result) bool { return r.Command == command }); i >= 0 {
		return &rs[i]
	}
	return nil
}

// Red returns the commands that did not pass.
func (rs Results) Red() (commands []string) {
	for _, r := range rs {
		if r.Failure != nil {
			commands = append(commands, r.Command)
		}
	}
	return commands
}

// Unnamed returns the commands that did not pass, and did not name what failed.
func (rs Results) Unnamed() []string {
	return slices.DeleteFunc(rs.Red(), func(command string) bool { return rs.Of(command).Named })
}

// Only returns the first result of each of these commands that has one.
func (rs Results) Only(commands []string) (kept Results) {
	for _, command := range commands {
		if r := rs.Of(command); r != nil {
			kept = append(kept, *r)
		}
	}
	return kept
}

// Took is the time of all of them together.
func (rs Results) Took() (total time.Duration) {
	for _, r := range rs {
		total += r.Took
	}
	return total
}

// Failures returns what failed, for a person: a test or group whose parts are named is left out.
func (rs Results) Failures() (names []string) {
	for _, r := range rs {
		if r.Named {
			names = append(names, withoutParents(slices.Concat(r.Failed, r.Faults))...)
		}
	}
	return names
}

// Measure runs every command, also after one has failed, and names what fails.
// An error is that of ctx, or means that no shell could start.
func Measure(ctx context.Context, job Job) (Results, error) {
	return measure(ctx, job, everyCommand, func(Result) bool { return false })
}

func everyCommand(string) bool { return true }

// Ratchet runs the commands until one has a failure that it did not have before.
// One that passed before runs exactly as it is written, since any failure of it is new.
func Ratchet(ctx context.Context, job Job, before Results) (Results, Comparison, error) {
	needsNames := func(command string) bool {
		earlier := before.Of(command)
		return earlier != nil && earlier.Named
	}
	after, err := measure(ctx, job, needsNames, func(r Result) bool { return Compare(before, Results{r}).Failure != nil })
	return after, Compare(before, after), err
}

func measure(ctx context.Context, job Job, needsNames func(command string) bool, enough func(Result) bool) (results Results, err error) {
	limited, cancel := job.limited(ctx)
	defer cancel()
	for _, command := range job.Commands {
		job.announce(command)
		result, began := Result{Command: command}, clock.Now()
		if needsNames(command) {
			err = job.runNamed(limited, &result)
		} else {
			result.Failure, err = job.runPlain(limited, command)
		}
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		result.Took = max(clock.Now().Sub(began), time.Millisecond)
		if results = append(results, result); result.TimedOut() || enough(result) {
			break
		}
	}
	return results, nil
}

// runNamed runs the parts of a check. It goes on after a part whose failures have names.
func (job Job) runNamed(ctx context.Context, result *Result) error {
	for _, line := range split(result.Command) {
		part, err := job.runPart(ctx, line)
		if err != nil {
			return err
		}
		result.Add(part.Report)
		if part.Failure == nil {
			continue
		}
		if part.Failure.Command = result.Command; result.Failure != nil {
			part.Failure.Output = result.Failure.Output + "\n" + part.Failure.Output
		}
		if result.Failure, result.Named = part.Failure, part.Named; !part.Named {
			break
		}
	}
	return nil
}

func (job Job) runPart(ctx context.Context, line string) (part Result, err error) {
	reports, err := scratch.New()
	if err != nil {
		return part, err
	}
	defer reports.Remove()
	root := place{Folder(job.Dir), "."}
	steps, asked := follow(root, line), withNaming(root, line, reports.Path)
	env := namingEnv(ctx, job.Dir, steps, asked, reports.Path)

	tail := proc.Tail{Limit: tailSize}
	reader := output.NewReader(job.Dir, &tail)
	reader.WarningsFail = slices.ContainsFunc(steps, step.failsOnWarnings)
	if part.Failure, err = job.runLine(ctx, asked, env, reader); err != nil {
		return part, err
	}
	junit, _ := os.ReadFile(filepath.Join(reports.Path, junitFile)) // most commands write neither
	jest, _ := os.ReadFile(filepath.Join(reports.Path, jestFile))
	part.Report = reader.Report(junit, jest)
	if part.Failure == nil {
		part.Failed, part.Faults = nil, nil // the check itself lets these through
		return part, nil
	}
	part.Failure.Output = shown(&tail)
	// A shell says 126 and more for a program that is missing or was killed.
	endedByItself := part.Failure.Code > 0 && part.Failure.Code < 126
	// The findings of a lint or a build that comes first say nothing of the tests behind it.
	testsHidden := part.Ran == 0 && slices.ContainsFunc(steps, step.runsTests)
	part.Named = endedByItself && !testsHidden && !part.Incomplete && len(part.Failed)+len(part.Faults) > 0

	// An old or restricted runner may refuse the added options, and pass without them.
	gotOptions := asked != line || slices.ContainsFunc(steps, func(s step) bool { return s.tool() == "pytest" })
	if gotOptions && endedByItself && !part.Named && part.Ran == 0 {
		part.Report = output.Report{}
		part.Failure, err = job.runPlain(ctx, line)
	}
	return part, err
}

func (s step) failsOnWarnings() bool {
	return slices.ContainsFunc(s.words, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains([]string{"--max-warnings", "--deny-warnings", "--error-on-warnings", "--warnings"}, name)
	})
}
