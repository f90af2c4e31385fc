package hookcmd

import "marchas/internal/cli"

func sandboxCommands() []cli.Command { return nil }
