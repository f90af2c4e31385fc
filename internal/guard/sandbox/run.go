//go:build darwin || (linux && (amd64 || arm64))

package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"marchas/internal/git/checkout"
	"marchas/internal/sys/scratch"
)

// job is a command with the places that were prepared for it. The paths are free of links.
type job struct {
	Command

	project string // the checkout that holds the working folder, or else that folder
	gitDir  string // the repository of that checkout, or ""
	temp    string // private, and removed when the command ends
	cache   string // private, and kept for the project's next command
	cwdFile string // where Claude Code's script reports its last folder, or ""

	signals <-chan os.Signal // those that this process gets, for the command
}

// runJob prepares the places of a command, has execute run it, and cleans up.
func runJob(c Command, execute func(job) (status int, err error)) (int, error) {
	signals, stop := catchSignals()
	defer stop()

	j := job{Command: c, signals: signals}
	j.Stdin, j.Stdout, j.Stderr = cmp.Or(c.Stdin, os.Stdin), cmp.Or(c.Stdout, os.Stdout), cmp.Or(c.Stderr, os.Stderr)
	j.project, j.gitDir = findProject()

	// Go runs a test again if $TMPDIR differs from last time, so a project's folder keeps its name.
	temp, err := scratch.Named(digest(j.project)[:10])
	if err != nil {
		return 0, fmt.Errorf("making a temporary folder: %w", err)
	}
	defer temp.Remove()
	j.temp, j.cache = temp.Path, temp.Path
	if !c.noCache {
		j.cache = cmp.Or(openCache(j.project, c.Isolated), j.temp)
	}
	if c.Isolated && j.cache != j.temp {
		linkTempCaches(j.temp, j.cache)
	}

	j.Shell = firstShell("", c.Shell)
	if c.FromClaude {
		script := readScript(c.Script)
		j.Shell, j.Script = script.shell(), script.withTempDir(j.temp)
		if createCwdFile(script.cwdFile) {
			j.cwdFile = resolved(script.cwdFile)
			defer removeIfEmpty(j.cwdFile)
		}
	}
	return execute(j)
}

// catchSignals keeps this process alive to clean up. [job.wait] passes the signals on.
func catchSignals() (caught <-chan os.Signal, stop func()) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	return signals, func() { signal.Stop(signals) }
}

func findProject() (root, gitDir string) {
	cwd, _ := os.Getwd()
	cwd = resolved(cwd)
	if found, ok := checkout.Find(cwd); ok {
		return resolved(found.Root), resolved(found.CommonDir)
	}
	return cwd, ""
}

// resolved is a path as the kernel names it, or "" if there is nothing there.
func resolved(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	path, _ = filepath.EvalSymlinks(path)
	return path
}

// process is a program with the job's input and outputs.
func (j job) process(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = j.Stdin, j.Stdout, j.Stderr
	return cmd
}

// wait returns the exit status of a started process, which is 128 plus the signal's number if one ended it.
func (j job) wait(cmd *exec.Cmd) int {
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the status is read below
		close(ended)
	}()
	for {
		select {
		case sig := <-j.signals:
			_ = cmd.Process.Signal(sig) // it may have ended already
		case <-ended:
			if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				return 128 + int(status.Signal())
			}
			return cmd.ProcessState.ExitCode()
		}
	}
}

// tidy removes what earlier commands left. Call it while the command runs, so that nobody waits for it.
func tidy() {
	scratch.Sweep()
	pruneCaches()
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
