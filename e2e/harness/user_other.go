//go:build !unix

package harness

import "os/exec"

// runAs is never reached here, where nobody is root.
func runAs(*exec.Cmd, int) {}
