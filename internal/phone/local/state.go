// Package local reads what this machine knows about the phone: which channel is
// set up, and the per-project files shared with hwip's own tools. It links no
// network code, so the hook can use it.
//
// Settings come from the user's home and environment only, never from a repository.
package local

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"marchas/internal/sys/paths"
)

// StateDir is hwip's state folder.
func StateDir() string { return filepath.Join(paths.StateHome(), "hwip") }

// HwipDir is the folder of hwip's settings and keys.
func HwipDir() string { return filepath.Join(paths.Home(), ".hwip") }

// ProjectDir is the directory that names a project to hwip, exactly as spelled:
// $CLAUDE_PROJECT_DIR, else the one given.
func ProjectDir(startingDir string) string {
	if dir := expanded(os.Getenv("CLAUDE_PROJECT_DIR")); dir != "" {
		return dir
	}
	return startingDir
}

// Hash is the decimal checksum that POSIX cksum prints for the project's directory.
func Hash(project string) string {
	// hash/crc32 has only the bit-reversed form of this CRC.
	var crc uint32
	feed := func(b byte) {
		crc ^= uint32(b) << 24
		for range 8 {
			crc = crc<<1 ^ 0x04c11db7*(crc>>31)
		}
	}
	for i := range len(project) {
		feed(project[i])
	}
	for n := len(project); n > 0; n >>= 8 {
		feed(byte(n))
	}
	return strconv.FormatUint(uint64(^crc), 10)
}

// AutoFile is the path of auto-HASH, which holds the deadline of the project's run.
func AutoFile(project string) string { return filepath.Join(StateDir(), "auto-"+Hash(project)) }

func muteFile(project string) string { return filepath.Join(StateDir(), "muted-"+Hash(project)) }

// legacyMuteFile is where older hwip tools kept the mark. Anyone can create it.
func legacyMuteFile(project string) string { return "/tmp/hwip-muted-" + Hash(project) }

// Muted reports whether the project's notifications are muted.
func Muted(project string) bool {
	if _, err := os.Lstat(muteFile(project)); err == nil {
		return true
	}
	return legacyMuted(project)
}

func legacyMuted(project string) bool {
	info, err := os.Lstat(legacyMuteFile(project))
	return err == nil && Owned(info)
}

// Mute silences the project, for hwip's own tools too.
func Mute(project string) error {
	if err := os.MkdirAll(StateDir(), 0o700); err != nil {
		return err
	}
	return os.WriteFile(muteFile(project), nil, 0o600)
}

// Unmute undoes [Mute], and the same done by hwip's own tools.
func Unmute(project string) error {
	if err := os.Remove(muteFile(project)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if legacyMuted(project) {
		return os.Remove(legacyMuteFile(project))
	}
	return nil
}

// expanded reads a value as hwip does: a placeholder that a host left as it was counts as unset.
func expanded(value string) string {
	if strings.HasPrefix(value, "${") {
		return ""
	}
	return value
}

// Dirs lists the folders in which hwip's own tools keep their settings and state.
func Dirs() []string { return []string{StateDir(), HwipDir()} }
