package cli

import (
	"io"

	"marchas/internal/sys/console"
)

// Env is what a command works with.
type Env struct {
	console.Console
	Args  []string // the operands, without flags
	Stdin io.Reader
}

// Operands is a usage error unless the command got between least and most operands.
func (e *Env) Operands(least, most int) error {
	switch {
	case len(e.Args) < least:
		return Usagef("an argument is missing")
	case len(e.Args) > most:
		return Usagef("unexpected argument %q", e.Args[most])
	}
	return nil
}
