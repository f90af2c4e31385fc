package hookcmd

import "marchas/internal/cli"

func agentCommands() []cli.Command { return nil }
