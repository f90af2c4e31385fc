package proc

import (
	"cmp"
	"context"
	"strings"
	"time"
)

// Call is a short run of a program, for the sake of what it prints.
type Call struct {
	Program string
	Args    []string
	Dir     string   // empty means this process's
	Env     []string // nil means this process's
	Stdin   string
	Limit   time.Duration // zero means none
}

// Result is what a program printed, and how it ended.
type Result struct {
	Stdout, Stderr string
	Code           int // -1 if it was killed or never started
}

// Output runs a call to its end, and gives its result also when it fails.
// If the limit or ctx cut it short, the error is the context's.
func Output(ctx context.Context, call Call) (Result, error) {
	if call.Limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, call.Limit)
		defer cancel()
	}
	var stdout, stderr strings.Builder
	cmd := Command(ctx, call.Program, call.Args...)
	cmd.Dir, cmd.Env = call.Dir, call.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(call.Stdin), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return Result{Code: -1}, cmp.Or(ctx.Err(), err)
	}
	err := wait(ctx, cmd)
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}, err
}

// Tail is a writer that keeps the end of a stream, which is where a program's answer or error is.
type Tail struct {
	Limit int // how many bytes are kept

	kept  []byte
	total int
}

func (t *Tail) Write(p []byte) (int, error) {
	t.total += len(p)
	t.kept = append(t.kept, p...)
	// Trimming only at twice the limit keeps the copying linear.
	if len(t.kept) > 2*t.Limit {
		t.kept = t.kept[:copy(t.kept, t.Bytes())]
	}
	return len(p), nil
}

// Bytes returns the last Limit bytes. They may start in the middle of a character.
func (t *Tail) Bytes() []byte { return t.kept[max(0, len(t.kept)-t.Limit):] }

// Dropped counts the bytes that came before those.
func (t *Tail) Dropped() int { return t.total - len(t.Bytes()) }
