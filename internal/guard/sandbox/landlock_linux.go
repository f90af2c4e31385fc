//go:build amd64 || arm64

package sandbox

import (
	"os"
	"strconv"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The first Landlock ABI that has each feature.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiIoctl    = 5
	abiSignals  = 6
)

// signalErratum is set by kernels whose signal scope works with threads.
const signalErratum = 1 << 1

// landlockABI is 0 without Landlock.
func landlockABI() int {
	abi, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	if abi >= abiSignals {
		if fixed, err := ll.LandlockGetErrata(); err != nil || fixed&signalErratum == 0 {
			return abiSignals - 1
		}
	}
	return abi
}

// restrictFiles takes from the calling thread every right to change a file,
// except below the folders and on the files given. Reading is left alone.
func restrictFiles(abi int, isolated bool, folders, files []string) error {
	const devices = ll.AccessFSMakeChar | ll.AccessFSMakeBlock
	onFile := landlock.AccessFSSet(ll.AccessFSWriteFile)
	onFolder := landlock.AccessFSSet(ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir |
		ll.AccessFSMakeReg | ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym)
	if abi >= abiRefer {
		onFolder |= ll.AccessFSRefer
	}
	if abi >= abiTruncate {
		onFile |= ll.AccessFSTruncate
	}
	if abi >= abiIoctl {
		onFile |= ll.AccessFSIoctlDev
	}
	// A device node in a writable folder would be a way to the disk, so none can be made.
	config := landlock.Config{HandledAccessFS: onFile | onFolder | devices}
	if isolated {
		config.Scoped = ll.ScopeSignal | ll.ScopeAbstractUnixSocket
	}
	ruleset, flags, err := config.NewRulesetFD(
		landlock.PathAccess(onFile|onFolder, folders...),
		landlock.PathAccess(onFile, "/dev/null", "/dev/zero", "/dev/full", "/dev/tty").IgnoreIfMissing(),
		landlock.PathAccess(onFile, files...).IgnoreIfMissing(),
	)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(ruleset) }()
	return ll.LandlockRestrictSelf(ruleset, flags)
}

// outputPaths names the files and terminals that the command was given to
// write to. "echo x >/dev/stderr" opens them anew, and Claude Code collects
// output in a regular file.
func outputPaths(outputs ...*os.File) []string {
	var paths []string
	for _, output := range outputs {
		path := "/proc/self/fd/" + strconv.Itoa(int(output.Fd()))
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		if isTerminal := info.Mode()&os.ModeCharDevice != 0; !info.Mode().IsRegular() && !isTerminal {
			continue // a pipe or a socket, which Landlock leaves alone
		}
		// A file with no name, such as a memfd, is outside Landlock and cannot be granted.
		if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Nlink > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}
