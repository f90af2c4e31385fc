// Command marchas-hook answers the hosts' events, and manages the plugin.
package main

import (
	"os"

	_ "marchas/internal/headroom" // shortens start-up
	"marchas/internal/hookcmd"
)

func main() { os.Exit(hookcmd.Main()) }
