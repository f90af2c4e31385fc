// Command marchas-hook answers the hosts' events, and manages the plugin.
//
// It starts for many a tool call and does one thing at a time, so the runtime need not look for a container's CPU limit.
//
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0
package main

import (
	"os"

	"marchas/internal/cmd/hookcmd"
)

func main() { os.Exit(hookcmd.Main()) }
