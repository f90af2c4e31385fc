package hookcmd

import "marchas/internal/cli"

func setupCommands() []cli.Command { return nil }
