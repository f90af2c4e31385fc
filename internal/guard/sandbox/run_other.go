//go:build !darwin && !(linux && (amd64 || arm64))

package sandbox

// Support reports how much of the sandbox this system can enforce.
func Support() Level { return None }

// Run fails with [ErrUnsupported] on this system.
func Run(Command) (status int, err error) { return 0, ErrUnsupported }

func inner([]string) int { return CannotRun }
