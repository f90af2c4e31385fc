package cli

import (
	"errors"
	"fmt"
	"slices"
)

// Status is an error that only sets the exit status, for a command that has said all it had to.
type Status int

func (s Status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

type usageError struct{ error }

// Usagef reports a bad invocation. The command's synopsis follows it as a hint.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

type hintedError struct {
	error
	hint string
}

func (h hintedError) Unwrap() error { return h.error }

// Hint attaches the likely next step to err. An error may carry several; a nil err stays nil.
func Hint(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return hintedError{err, fmt.Sprintf(format, args...)}
}

// Hints returns the hints of err in the order in which they were attached.
func Hints(err error) []string {
	var hints []string
	for {
		hinted, ok := errors.AsType[hintedError](err)
		if !ok {
			slices.Reverse(hints)
			return hints
		}
		hints, err = append(hints, hinted.hint), hinted.error
	}
}

func (e *Env) report(err error) int {
	if err == nil {
		return ExitOK
	}
	if status, ok := errors.AsType[Status](err); ok {
		return int(status)
	}
	e.say(Paint(e.Stderr, Red, "error:")+" ", err.Error())
	for _, hint := range Hints(err) {
		e.say("hint: ", hint)
	}
	return ExitFailure
}
