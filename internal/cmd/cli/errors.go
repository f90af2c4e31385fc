package cli

import (
	"errors"
	"fmt"
)

// Status is an error that only sets the exit status, for a command that has said all it had to.
type Status int

func (s Status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

type usageError struct{ error }

// Usagef reports a bad invocation. The command's synopsis follows it as a hint.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func (e *Env) report(err error) int {
	if err == nil {
		return ExitOK
	}
	if status, ok := errors.AsType[Status](err); ok {
		return int(status)
	}
	e.Error(err)
	return ExitFailure
}
