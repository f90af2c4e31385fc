//go:build amd64 || arm64

package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Without an overlay, two kinds of file that no variable moves get a stand-in:
// the C library's semaphores and shared memory, which Python's multiprocessing
// needs, and the notes of an incremental tsc, which fails if it cannot save them.

// The kernel's seccomp_notif_addfd.
type newDescriptor struct {
	id             uint64
	flags, source  uint32
	_, targetFlags uint32
}

// open answers a call that may create a file.
func (s *supervisor) open(c *call, pathAddress, openFlags uint64) error {
	path, _ := c.readPath(pathAddress)
	flags := int(int32(openFlags))
	var standIn string
	switch shared, ok := s.sharedName(path); {
	case ok && flags&unix.O_ACCMODE == unix.O_RDWR:
		standIn = shared
	case strings.HasSuffix(path, ".tsbuildinfo") && s.isReadOnly(path):
		standIn, flags = os.DevNull, unix.O_WRONLY|(flags&unix.O_CLOEXEC)
		if !slices.Contains(s.discarded, path) {
			s.discarded = append(s.discarded, path)
		}
	default:
		return errGoAhead
	}
	file, err := unix.Open(standIn, flags|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(file) }()
	result := newDescriptor{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(file), targetFlags: uint32(flags & unix.O_CLOEXEC)}
	if err := ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, &result); err != nil {
		return err
	}
	return errAnswered
}

// isReadOnly is false for a file that the command can really write. The paths of tsc are absolute.
func (s *supervisor) isReadOnly(path string) bool {
	return filepath.IsAbs(path) && !slices.ContainsFunc(s.folders, func(folder string) bool { return strings.HasPrefix(path, folder+"/") })
}

// changeSharedName answers the link and unlink with which the C library names a semaphore and removes it.
func (s *supervisor) changeSharedName(c *call) error {
	path, _ := c.readPath(c.args[firstPathArgument])
	name, ok := s.sharedName(path)
	if !ok {
		return errGoAhead
	}
	if c.number == unlinkCall {
		return unix.Unlink(name)
	}
	path, _ = c.readPath(c.args[secondPathArgument])
	newName, ok := s.sharedName(path)
	if !ok {
		return errGoAhead
	}
	return unix.Link(name, newName)
}

// sharedName is the stand-in of a file directly in /dev/shm. The command cannot write to
// the stand-ins' folder by itself, so that holds no link that could lead elsewhere.
func (s *supervisor) sharedName(path string) (string, bool) {
	name, ok := strings.CutPrefix(path, sharedMemoryFolder+"/")
	return filepath.Join(s.sharedMemory, name), ok && filepath.IsLocal(name) && !strings.Contains(name, "/")
}
