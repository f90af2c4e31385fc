// Command vx makes worktrees for tasks, and lands, ships and strikes them.
package main

import (
	"os"

	"marchas/internal/cmd/vxcmd"
)

func main() { os.Exit(vxcmd.Main()) }
