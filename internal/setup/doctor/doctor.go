// Package doctor examines an installation and everything that it leans on. Start with [Examine].
//
// A problem is something broken: marchas does not run, or ignores what the person wrote. A missing
// optional part, such as gh or a phone channel, is only a note.
package doctor

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"marchas/internal/sys/hint"
	"marchas/internal/sys/proc"
)

// Status is how much a finding matters.
type Status string

// The statuses, from harmless to broken.
const (
	OK      Status = "ok"
	Note    Status = "note"
	Problem Status = "problem"
)

// Finding is the outcome of one check. Every problem has a fix.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Examine runs every check, for a person who works in the folder cwd.
func Examine(ctx context.Context, cwd string) []Finding {
	checks := []func() []Finding{
		func() []Finding { return hosts(ctx) },
		func() []Finding { return configFiles(cwd) },
		func() []Finding { return agentFiles(cwd) },
		stateFolder,
		func() []Finding { return sandboxFindings(ctx, cwd) },
		func() []Finding { return []Finding{gitProgram(ctx)} },
		func() []Finding { return []Finding{ghProgram(ctx)} },
		func() []Finding { return phoneChannel(ctx) },
	}
	results := make([][]Finding, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() { results[i] = check() })
	}
	running.Wait()
	return slices.Concat(results...)
}

// Problems counts the findings that are problems.
func Problems(findings []Finding) int {
	n := 0
	for _, f := range findings {
		if f.Status == Problem {
			n++
		}
	}
	return n
}

func fine(check, format string, args ...any) Finding {
	return Finding{Check: check, Status: OK, Detail: fmt.Sprintf(format, args...)}
}

// failure is the problem that err describes, with its hints as the fix.
func failure(check string, err error) Finding {
	return Finding{check, Problem, err.Error(), strings.Join(hint.All(err), "; ")}
}

// output runs a program and returns its stdout, also when it fails.
func output(ctx context.Context, program string, args ...string) (string, error) {
	env := append(os.Environ(), "DO_NOT_TRACK=1") // or gh reports being looked at
	result, err := proc.Output(ctx, proc.Call{Program: program, Args: args, Env: env, Limit: 30 * time.Second})
	return strings.TrimSpace(result.Stdout), err
}

// older compares dotted version numbers. One that can't be read is not older than any.
func older(version, than string) bool {
	have := numbers(version)
	return len(have) > 1 && slices.Compare(have, numbers(than)) < 0
}

func numbers(version string) []int {
	var parts []int
	for field := range strings.FieldsFuncSeq(version, func(r rune) bool { return r == '.' || r == '-' || r == ' ' }) {
		n, err := strconv.Atoi(field)
		if err != nil {
			break
		}
		parts = append(parts, n)
	}
	return parts
}
