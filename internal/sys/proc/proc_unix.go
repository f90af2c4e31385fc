//go:build unix

package proc

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func ownSession(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func signalGroup(leader *os.Process, signal syscall.Signal) error {
	return syscall.Kill(-leader.Pid, signal)
}

// watchdog ends the group $1 once its input closes, giving it $2 seconds to leave.
const watchdog = `read -r _; kill -s TERM -- "-$1" && sleep "$2" && kill -s KILL -- "-$1"`

// endWithParent has the leader's group ended if this process dies before it calls release.
// No handler runs on kill -9, and Linux's parent-death signal reaches no grandchild. But the kernel
// closes a dead process's pipes, so a shell waits on one, in a group of its own.
func endWithParent(leader *os.Process) (release func()) {
	shell := exec.Command("/bin/sh", "-c", watchdog, "marchas-watchdog", strconv.Itoa(leader.Pid), strconv.Itoa(int(grace.Seconds())))
	shell.Dir = "/" // or it would count as someone at work in the folder
	ownGroup(shell)
	if _, err := shell.StdinPipe(); err != nil || shell.Start() != nil {
		return func() {} // the child's work matters more than its clean-up
	}
	return func() {
		_ = shell.Process.Kill()
		_ = shell.Wait() // this closes the pipe
	}
}

// Alive reports whether a process with this id exists.
func Alive(pid int) bool {
	if pid <= 0 {
		return false
	}
	err := syscall.Kill(pid, 0)
	return err == nil || errors.Is(err, syscall.EPERM)
}
