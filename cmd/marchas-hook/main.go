// Command marchas-hook answers the hosts' events, and manages the plugin.
//
// It lives for milliseconds, so it does without the goroutine that follows a container's CPU limit.
//
//go:debug updatemaxprocs=0
package main

import (
	"os"

	_ "marchas/internal/headroom" // shortens start-up
	"marchas/internal/hookcmd"
)

func main() { os.Exit(hookcmd.Main()) }
