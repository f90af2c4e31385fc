// Package survey describes this machine to package risk.
package survey

import (
	"os"
	"path/filepath"

	"marchas/internal/paths"
	"marchas/internal/phone/local"
	"marchas/internal/risk"
)

// Scope returns the scope of a run in the working tree at root. untracked
// lists the files that predate the run, relative to root.
func Scope(root string, protectedBranches, untracked []string) risk.Scope {
	temps := []string{"/tmp", "/var/tmp", "/dev/shm"}
	if temp := os.TempDir(); filepath.IsAbs(temp) && temp != "/tmp" {
		temps = append([]string{temp}, temps...)
	}
	return risk.Scope{
		Root: root, Home: paths.Home(), TempDirs: temps, Env: os.Environ(),
		OwnDirs:           []string{paths.State(), paths.Config(), local.StateDir(), local.HwipDir()},
		ProtectedBranches: protectedBranches, Untracked: untracked, Disk: &disk{root: root},
		Readlink: func(path string) string {
			target, _ := os.Readlink(path)
			return target
		},
	}
}
