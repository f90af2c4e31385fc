package proc

import "os/exec"

// Detach starts a child that outlives this process and its terminal. The child must end by itself.
func Detach(cmd *exec.Cmd) error {
	ownSession(cmd)
	return cmd.Start()
}
