package proc

import (
	"os/exec"
	"syscall"
)

// EndWithParent asks a child from [Command] to leave if this process is killed
// outright. Only Linux can; elsewhere it does nothing.
func EndWithParent(cmd *exec.Cmd) { cmd.SysProcAttr.Pdeathsig = syscall.SIGTERM }
