// Package survey describes this machine to package unattended.
package survey

import (
	"os"
	"path/filepath"

	"marchas/internal/guard/unattended"
	"marchas/internal/sys/paths"
)

// Scope returns the scope of a run in the working tree at root. phoneDirs hold the phone's settings and state.
func Scope(root string, protectedBranches []string, preExisting unattended.PreExisting, phoneDirs []string) unattended.Scope {
	temps := []string{"/tmp", "/var/tmp", "/dev/shm"}
	if temp := os.TempDir(); filepath.IsAbs(temp) && temp != "/tmp" {
		temps = append([]string{temp}, temps...)
	}
	return unattended.Scope{
		Root: root, Home: paths.Home(), TempDirs: temps, Env: os.Environ(),
		OwnDirs:           append([]string{paths.State(), paths.Config()}, phoneDirs...),
		ProtectedBranches: protectedBranches, PreExisting: preExisting, Disk: &disk{root: root},
		Spell: newSpeller(os.Lstat, os.ReadDir).spell,
		Readlink: func(path string) string {
			target, _ := os.Readlink(path)
			return target
		},
	}
}
