//go:build amd64 || arm64

package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"marchas/internal/sys/scratch"
)

// Support reports how much of the sandbox this kernel can enforce. It costs
// three system calls.
func Support() Level { return levelOf(landlockABI()) }

func levelOf(abi int) Level {
	switch {
	case abi < 1 || !hasSeccomp():
		return None
	case abi < abiSignals:
		return FilesOnly
	}
	return Full
}

// Run runs c in the sandbox and returns its exit status, which is 128 plus
// the signal's number if one ended it. An error means that nothing ran.
func Run(c Command) (status int, err error) { return run(c, landlockABI()) }

// run uses only what the given Landlock ABI offers.
func run(c Command, abi int) (int, error) {
	if err := levelOf(abi).Check(c.Isolated); err != nil {
		return 0, err
	}
	// From here on a signal goes to the command, so that this process lives to clean up.
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT)
	defer signal.Stop(signals)

	folder, err := scratch.New() // the one place where the command may write
	if err != nil {
		return 0, fmt.Errorf("making a temporary folder: %w", err)
	}
	defer folder.Remove()

	stdin, stdout, stderr := cmp.Or(c.Stdin, os.Stdin), cmp.Or(c.Stdout, os.Stdout), cmp.Or(c.Stderr, os.Stderr)
	shell, writable := defaultShell(), outputPaths(stdout, stderr)
	if c.FromClaude {
		script := readScript(c.Script)
		shell = script.shell()
		if createCwdFile(script.cwdFile) {
			writable = append(writable, script.cwdFile)
			defer removeIfEmpty(script.cwdFile)
		}
	}
	cmd := exec.Command(shell, "-c", c.Script)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	cmd.Env = append(os.Environ(), scratchEnvironment(folder.Path, c.Isolated)...)

	listener := -1
	err = onSpareThread(func() (err error) {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return fmt.Errorf("giving up privileges: %w", err)
		}
		if err := restrictFiles(abi, c.Isolated, folder.Path, writable); err != nil {
			return fmt.Errorf("applying Landlock: %w", err)
		}
		if listener, err = restrictCalls(abi, c.Isolated); err != nil {
			return fmt.Errorf("applying the seccomp filter: %w", err)
		}
		return cmd.Start()
	})
	if listener >= 0 {
		stop := serveMetadata(listener, folder.Path)
		defer stop()
	}
	if err != nil {
		return 0, err
	}
	scratch.Sweep()
	return wait(cmd, signals), nil
}

// onSpareThread calls f on a thread that ends with it. Both restrictions bind
// one thread and its children, so the rest of the process can still clean up.
func onSpareThread(f func() error) error {
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			// The main thread never ends. While it is held, the next try gets another.
			defer runtime.UnlockOSThread()
			done <- onSpareThread(f)
			return
		}
		done <- f()
	}()
	return <-done
}

func wait(cmd *exec.Cmd, signals <-chan os.Signal) int {
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the status is read below
		close(ended)
	}()
	for {
		select {
		case sig := <-signals:
			_ = cmd.Process.Signal(sig) // it may have ended already
		case <-ended:
			if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				return 128 + int(status.Signal())
			}
			return cmd.ProcessState.ExitCode()
		}
	}
}

// createCwdFile makes the file in which the script reports its last folder,
// since Landlock can only grant a file that exists. It never adopts one that
// was there before.
func createCwdFile(path string) bool {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	return err == nil && file.Close() == nil
}

// removeIfEmpty leaves no report behind a failed command, as the host expects.
func removeIfEmpty(path string) {
	if info, err := os.Lstat(path); err == nil && info.Size() == 0 {
		_ = os.Remove(path)
	}
}
