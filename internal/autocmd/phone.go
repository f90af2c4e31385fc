package autocmd

import "marchas/internal/cli"

func phoneCommands() []cli.Command { return nil }
