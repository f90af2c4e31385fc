//go:build !linux && !darwin

package proc

import "errors"

// Started returns a number that tells a process from an earlier one with the same id.
func Started(int) (string, error) { return "", errors.ErrUnsupported }
