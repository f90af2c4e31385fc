package autocmd

import "marchas/internal/cli"

func runCommands() []cli.Command { return nil }
