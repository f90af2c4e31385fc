//go:build unix

package proc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestOutput(t *testing.T) {
	call := Call{Program: "/bin/sh", Args: []string{"-c", `read -r x; echo "$x $PWD"; echo "$WHY" >&2; exit 4`}, Dir: "/", Env: []string{"WHY=no"}, Stdin: "in\n"}
	if got, err := Output(t.Context(), call); err == nil || got != (Result{"in /\n", "no\n", 4}) {
		t.Errorf("a failure: %+v, %v", got, err)
	}
	if _, err := Output(t.Context(), Call{Program: "sleep", Args: []string{"60"}, Limit: time.Millisecond}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("past its limit: %v", err)
	}
	if got, err := Output(t.Context(), Call{Program: "no-such-program"}); !errors.Is(err, exec.ErrNotFound) || got.Code != -1 {
		t.Errorf("a missing program: %+v, %v", got, err)
	}
}

func TestTail(t *testing.T) {
	tail := Tail{Limit: 3}
	for i := range 11 {
		_, _ = fmt.Fprint(&tail, i)
	}
	if string(tail.Bytes()) != "910" || tail.Dropped() != 9 {
		t.Errorf("kept %q and dropped %d", tail.Bytes(), tail.Dropped())
	}
}

// The test runs itself as the parent to be killed. The grandchild ignores SIGTERM, and holds the pipe open while it lives.
func TestAGrandchildEndsWhenTheParentIsKilled(t *testing.T) {
	const asParent = "MARCHAS_TEST_PARENT"
	if os.Getenv(asParent) != "" {
		cmd := Command(t.Context(), "/bin/sh", "-c", `(trap '' TERM; sleep 1; echo started; sleep 40; echo outlived) & wait`)
		cmd.Stdout = os.Stdout
		t.Fatal(Run(t.Context(), cmd))
	}
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), asParent+"=1")
	pipe, err := parent.StdoutPipe()
	if err = errors.Join(err, parent.Start()); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = parent.Wait() }()
	output := bufio.NewReader(pipe)
	if line, err := output.ReadString('\n'); line != "started\n" {
		t.Fatalf("read %q, %v", line, err)
	}
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if rest, err := io.ReadAll(output); len(rest) > 0 || err != nil {
		t.Errorf("after the kill: %q, %v", rest, err)
	}
}
