//go:build !unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

func ownGroup(*exec.Cmd) {}

func ownSession(*exec.Cmd) {}

func signalGroup(leader *os.Process, _ syscall.Signal) error { return leader.Kill() }

func endWithParent(*os.Process) (release func()) { return func() {} }

// Alive reports whether a process with this id exists.
func Alive(pid int) bool {
	process, err := os.FindProcess(pid)
	return err == nil && process.Release() == nil
}
