package vxcmd

import "marchas/internal/cli"

func shipCommands() []cli.Command { return nil }
