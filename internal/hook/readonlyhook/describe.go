package readonlyhook

import (
	"marchas/internal/guard/sandbox"
	"marchas/internal/hook/decision"
)

// Describe says what a read-only agent can run here, and what holds it.
func Describe(d *decision.Decision) string {
	const first = "Read-only: the command guard is on, "
	settings, err := d.Facts.ReadOnly(), obstacle(d, false)
	switch {
	case settings.Sandbox == "off":
		return first + `and the sandbox is off (sandbox = "off").`
	case err != nil && settings.Sandbox == "require":
		return first + `and no shell command will run: sandbox = "require", but ` + err.Error() + "."
	case err != nil && repositoryHidesPrefix(d):
		return first + "and no shell command will run: " + err.Error() + "."
	case err != nil:
		return first + "and stands alone: " + err.Error() + "."
	case !sandboxesReads(d) && settings.Unknown == "refuse":
		return first + "and stands alone."
	case settings.Unknown == "refuse":
		return first + "and so is the sandbox."
	case d.Facts.SandboxLevel() == sandbox.FilesOnly:
		return first + "and so is the sandbox. Tests are refused: " + sandbox.ErrCannotIsolate.Error() + "."
	}
	return first + "and tests run in a sandbox, where they can change nothing."
}
