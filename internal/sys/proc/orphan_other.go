//go:build !linux

package proc

import "os/exec"

// EndWithParent asks a child from [Command] to leave if this process is killed
// outright. Only Linux can; elsewhere it does nothing.
func EndWithParent(*exec.Cmd) {}
