package vxcmd

import "marchas/internal/cli"

func campCommands() []cli.Command { return nil }
