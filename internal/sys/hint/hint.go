// Package hint attaches the likely next step to an error, for whoever prints it.
package hint

import (
	"errors"
	"fmt"
	"slices"
)

type hintedError struct {
	error
	hint string
}

func (h hintedError) Unwrap() error { return h.error }

// Add attaches the likely next step to err. An error may carry several; a nil err stays nil.
func Add(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return hintedError{err, fmt.Sprintf(format, args...)}
}

// All returns the hints of err in the order in which they were attached.
func All(err error) []string {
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
