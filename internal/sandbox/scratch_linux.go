//go:build amd64 || arm64

package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"marchas/internal/clock"
)

const scratchPrefix = "marchas-sandbox-"

// scratch is the one folder in which a command may write. It is locked while
// in use, which tells it from one that a killed process left behind.
type scratch struct {
	path string
	lock *os.File
}

func newScratch() (scratch, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err == nil {
		parent, err = filepath.EvalSymlinks(parent) // the kernel names files by their real paths
	}
	if err != nil {
		return scratch{}, err
	}
	path, err := os.MkdirTemp(parent, scratchPrefix)
	if err != nil {
		return scratch{}, err
	}
	s, _ := lockScratch(path) // where locks do not work, nothing is swept either
	return s, nil
}

func lockScratch(path string) (s scratch, locked bool) {
	lock, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	return scratch{path, lock}, err == nil && unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil
}

// environment points the programs that cannot work without a cache at the
// folder. XDG_CACHE_HOME stays, since many read downloads that are kept there.
func (s scratch) environment(closed bool) []string {
	env := []string{
		"TMPDIR=" + s.path,
		"TMPPREFIX=" + s.path + "/zsh",
		"GOTMPDIR=" + s.path,
		"GOCACHE=" + s.path + "/go-build",
		"GOLANGCI_LINT_CACHE=" + s.path + "/golangci-lint",
		"npm_config_cache=" + s.path + "/npm",
		"UV_CACHE_DIR=" + s.path + "/uv",
		"RUFF_CACHE_DIR=" + s.path + "/ruff",
		"MYPY_CACHE_DIR=" + s.path + "/mypy",
		"KUBECACHEDIR=" + s.path + "/kube",
		"PYTHONDONTWRITEBYTECODE=1",
		"GIT_OPTIONAL_LOCKS=0",
	}
	if closed { // only such a command may be a build
		env = append(env, "CARGO_TARGET_DIR="+s.path+"/cargo")
	}
	return env
}

func (s scratch) remove() {
	if os.RemoveAll(s.path) != nil {
		// The command made a folder that its owner cannot write to.
		_ = filepath.WalkDir(s.path, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700)
			}
			return nil
		})
		_ = os.RemoveAll(s.path)
	}
	_ = s.lock.Close()
}

// sweepAbandoned removes the folders of commands that were ended by SIGKILL.
func (s scratch) sweepAbandoned() {
	parent, err := os.Open(filepath.Dir(s.path))
	if err != nil {
		return
	}
	names, _ := parent.Readdirnames(0)
	_ = parent.Close()
	for _, name := range names {
		if !strings.HasPrefix(name, scratchPrefix) {
			continue
		}
		path := filepath.Join(parent.Name(), name)
		var stat unix.Stat_t
		if unix.Lstat(path, &stat) != nil || int(stat.Uid) != os.Getuid() {
			continue
		}
		if clock.Now().Sub(time.Unix(stat.Mtim.Unix())) < time.Minute {
			continue // its owner may be about to lock it
		}
		if old, locked := lockScratch(path); locked {
			old.remove()
		} else {
			_ = old.lock.Close()
		}
	}
}
