package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

// developerEnv is kept from the start, because tests move HOME and the Go
// tool needs its caches.
var developerEnv = os.Environ()

var built struct {
	once sync.Once
	dir  string
	err  error
}

// Source returns the root of the source tree.
func Source() string { return source() }

// startDir is noted before a test changes folder. Go runs a test inside its module.
var startDir, _ = os.Getwd()

// source waits until it is needed: a test's binary also runs as the programs that its scripts call.
var source = sync.OnceValue(func() string {
	cmd := exec.Command("go", "env", "GOMOD")
	cmd.Dir = startDir
	goMod, err := cmd.Output()
	if err != nil {
		panic(err)
	}
	return filepath.Dir(string(goMod))
})

// Plugin returns a complete plugin folder, built from the source once in each
// process. It is shared: a test that changes one takes [World.Bundle].
func Plugin(t T) string {
	t.Helper()
	built.once.Do(func() { built.err = build() })
	check(t, built.err)
	return filepath.Join(built.dir, "marchas")
}

// Binary returns the path of marchas-hook, hwip-auto or vx.
func Binary(t T, name string) string {
	t.Helper()
	return filepath.Join(Plugin(t), "bin", name)
}

// RemovePlugin deletes what [Plugin] built. TestMain calls it last.
func RemovePlugin() {
	if built.dir != "" {
		_ = os.RemoveAll(built.dir)
	}
}

// Go returns a command that runs the Go tool in the source tree, as the
// developer has it set up.
func Go(args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Dir = Source()
	cmd.Env = append([]string{}, developerEnv...)
	cmd.Env = append(cmd.Env, "CGO_ENABLED=0")
	return cmd
}

func build() (err error) {
	if built.dir, err = os.MkdirTemp("", "marchas-plugin-"); err != nil {
		return err
	}
	// Tests that run as another user read the plugin too.
	if err := os.Chmod(built.dir, 0o755); err != nil {
		return err
	}
	bin := filepath.Join(built.dir, "bin")
	for _, cmd := range []*exec.Cmd{
		Go("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", bin+"/", "./cmd/..."),
		exec.Command(filepath.Join(bin, "marchas-hook"), "bundle", filepath.Join(built.dir, "marchas")),
	} {
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", cmd, err, out)
		}
	}
	return nil
}
