package harness

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"syscall"
)

// Standalone runs a program that uses the harness outside `go test`, cleans
// up after it, also on Ctrl+C, and returns its exit status.
func Standalone(name string, run func(t T)) int {
	t := &standalone{name: name}
	t.Cleanup(RemovePlugin)
	interrupted, done := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM)
	go func() {
		defer close(done)
		run(t)
	}()
	status := 0
	select {
	case <-done:
	case <-interrupted:
		status = 1
	}
	t.mu.Lock()
	cleanups := slices.Clone(t.cleanups)
	t.mu.Unlock()
	for _, cleanup := range slices.Backward(cleanups) {
		var step sync.WaitGroup // on a goroutine of its own, since it may call Fatalf
		step.Go(cleanup)
		step.Wait()
	}
	if t.Failed() {
		return 1
	}
	return status
}

type standalone struct {
	name     string
	mu       sync.Mutex
	failed   bool
	cleanups []func()
}

func (t *standalone) Helper() {}

func (t *standalone) Cleanup(cleanup func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cleanups = append(t.cleanups, cleanup)
}

func (t *standalone) Failed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.failed
}

func (t *standalone) Logf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "%s: %s\n", t.name, fmt.Sprintf(format, args...))
}

func (t *standalone) Fatalf(format string, args ...any) {
	t.Logf("error: "+format, args...)
	t.mu.Lock()
	t.failed = true
	t.mu.Unlock()
	runtime.Goexit()
}

func (t *standalone) Skipf(format string, args ...any) { t.Fatalf(format, args...) }
