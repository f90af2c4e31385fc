package git

import (
	"context"
	"fmt"
	"strings"

	"marchas/internal/sys/hint"
)

// The oldest git that will do. It brought merge-tree --write-tree, by which vx knows that a squashed branch has landed.
const oldestMajor, oldestMinor = 2, 38

// CheckVersion returns the version of the installed git, and an error if there is none or it is too old.
func CheckVersion(ctx context.Context) (string, error) {
	oldest := fmt.Sprintf("%d.%d", oldestMajor, oldestMinor)
	out, err := Client{}.Run(ctx, "--version")
	if err != nil {
		return "", hint.Add(fmt.Errorf("git does not run: %w", err), "install git %s or later", oldest)
	}
	number := strings.TrimPrefix(out, "git version ")
	if isTooOld(number) {
		return number, hint.Add(fmt.Errorf("git %s is too old; marchas needs git %s or later", number, oldest),
			"install a newer git, and put it first on PATH")
	}
	return number, nil
}

// isTooOld gives a build that names no version the benefit of the doubt.
func isTooOld(number string) bool {
	var major, minor int
	if _, err := fmt.Sscanf(number, "%d.%d", &major, &minor); err != nil {
		return false
	}
	return major < oldestMajor || (major == oldestMajor && minor < oldestMinor)
}
