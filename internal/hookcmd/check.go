package hookcmd

import "marchas/internal/cli"

func checkCommands() []cli.Command { return nil }
