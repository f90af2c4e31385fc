// Command marchas-hook answers the hosts' events, and manages the plugin.
package main

import (
	"os"

	"marchas/internal/cmd/hookcmd"
)

func main() { os.Exit(hookcmd.Main()) }
