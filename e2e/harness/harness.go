// Package harness runs marchas inside the real Claude Code and the real pi.
//
// Start with [New], which makes a [World]: an empty home, a project and a
// stand-in API. [World.Headless] and [World.TUI] open a session in it.
//
//	w := harness.New(t)
//	s := w.Headless(host, harness.Options{Effort: "high"})
//	s.Send("/marcha lazy")
//	s.Send("hello")
//	w.API.Last().Effort() // "medium"
//
// Nothing of the developer's environment reaches a world. Every wait is for a
// condition, and a failed test logs the wire and what each session showed.
package harness

import (
	"os"
	"time"

	"marchas/e2e/programs"
)

// T is the part of [testing.TB] that the harness needs, so that the demo and
// the benchmarks can use it too.
type T interface {
	Helper()
	Cleanup(func())
	Failed() bool
	Fatalf(format string, args ...any)
	Logf(format string, args ...any)
	Skipf(format string, args ...any)
}

// Patience bounds every wait. It is long because a loaded machine is slow; a
// passing test never uses it up.
const Patience = 2 * time.Minute

// strict is set by `make test`, which has installed every program.
var strict = os.Getenv("MARCHAS_TEST_STRICT") != ""

// Program returns the path of a pinned program. Without it the test is
// skipped, or under `make test` fails.
func Program(t T, name string) string {
	t.Helper()
	path, err := programs.Path(name)
	if err != nil && strict {
		t.Fatalf("%v", err)
	} else if err != nil {
		t.Skipf("%v", err)
	}
	return path
}

// Eventually waits until done reports true, and fails the test if it never does.
func Eventually(t T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(40 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v for %s", Patience, what)
		}
	}
}

func check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
