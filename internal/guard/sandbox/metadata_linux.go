//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A filter cannot see paths, yet touch, git init and most test suites change
// modes and times in their temporary folder. So the filter hands those calls to
// this process, which makes them itself if the file is in the scratch folder.
// The command's own call never goes ahead, so it has no check to race against.

// metadataCall says where a call keeps its arguments. Those of its change follow the file's.
type metadataCall struct {
	number uint32
	change func(c *caller, file int, args []uint64) error
	fd     bool // it starts with a descriptor
	path   bool // then comes a path
	flags  int  // the position of its AT_ flags, or 0
	onLink bool // it never follows a last symbolic link
}

func metadataCalls() []metadataCall {
	return append(legacyMetadataCalls(),
		metadataCall{number: unix.SYS_FCHMOD, change: changeMode, fd: true},
		metadataCall{number: unix.SYS_FCHMODAT, change: changeMode, fd: true, path: true},
		metadataCall{number: unix.SYS_FCHMODAT2, change: changeMode, fd: true, path: true, flags: 3},
		metadataCall{number: unix.SYS_FCHOWN, change: changeOwner, fd: true},
		metadataCall{number: unix.SYS_FCHOWNAT, change: changeOwner, fd: true, path: true, flags: 4},
		metadataCall{number: unix.SYS_UTIMENSAT, change: changeTimes, fd: true, path: true, flags: 3},
	)
}

// The kernel's seccomp_notif and seccomp_notif_resp.
type (
	notification struct {
		id        uint64
		thread, _ uint32
		number, _ uint32
		_         uint64
		args      [6]uint64
	}
	response struct {
		id    uint64
		_     int64
		errno int32
		_     uint32
	}
)

// serveMetadata answers the filter's listener until stop is called. A call that comes later fails.
func serveMetadata(listener int, scratch string) (stop func()) {
	wake, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		_ = unix.Close(listener)
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { _ = unix.Close(listener) }()
		for {
			ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}, {Fd: int32(wake), Events: unix.POLLIN}}
			if _, err := unix.Poll(ready, -1); errors.Is(err, unix.EINTR) {
				continue
			}
			if ready[1].Revents != 0 || ready[0].Revents&unix.POLLIN == 0 {
				return
			}
			answerOne(listener, scratch)
		}
	}()
	return func() {
		_, _ = unix.Write(wake, binary.NativeEndian.AppendUint64(nil, 1))
		<-done
		_ = unix.Close(wake)
	}
}

func answerOne(listener int, scratch string) {
	var n notification
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n))); errno != 0 {
		return // the caller was interrupted
	}
	answer := response{id: n.id}
	if err := perform(&n, scratch); err != nil {
		errno, ok := errors.AsType[unix.Errno](err)
		if !ok {
			errno = unix.EPERM
		}
		answer.errno = -int32(errno)
	}
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer)))
}

func perform(n *notification, scratch string) error {
	c := &caller{proc: "/proc/" + strconv.Itoa(int(n.thread))}
	for _, call := range metadataCalls() {
		if call.number != n.number {
			continue
		}
		file, rest, err := c.open(call, n.args[:])
		if err != nil {
			return err
		}
		defer func() { _ = unix.Close(file) }()
		// No file can be linked or moved into the folder, so its name there tells all.
		if name, _ := os.Readlink(descriptorPath(file)); !strings.HasPrefix(name, scratch+"/") {
			return unix.EPERM
		}
		return call.change(c, file, rest)
	}
	return unix.EPERM
}

func descriptorPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// caller is the thread that waits for an answer.
type caller struct{ proc string }

// open returns a handle on the file that a call names, and the arguments that follow.
func (c *caller) open(call metadataCall, args []uint64) (file int, rest []uint64, err error) {
	flags := unix.O_PATH | unix.O_CLOEXEC
	start, path, rest := c.proc+"/cwd", "", args
	if call.fd {
		if fd := int32(rest[0]); fd != unix.AT_FDCWD {
			start = c.proc + "/fd/" + strconv.Itoa(int(fd))
		}
		rest = rest[1:]
	}
	if call.path {
		if rest[0] != 0 { // futimens is utimensat with no path
			name, _, terminated := bytes.Cut(c.read(rest[0], unix.PathMax), []byte{0})
			if !terminated {
				return 0, nil, unix.EPERM
			}
			path = string(name)
		}
		rest = rest[1:]
	}
	asksNoFollow := call.flags != 0 && args[call.flags]&unix.AT_SYMLINK_NOFOLLOW != 0
	if path != "" && (call.onLink || asksNoFollow) {
		flags |= unix.O_NOFOLLOW
	}
	switch own, ok := strings.CutPrefix(path, "/proc/self/"); {
	case ok: // how the C library changes a file by its handle
		path = c.proc + "/" + own
	case path == "":
		path = start
	case path[0] != '/':
		path = start + "/" + path
	}
	file, err = unix.Open(path, flags, 0)
	return file, rest, err
}

// read returns up to size bytes of the caller's memory.
func (c *caller) read(address uint64, size int) []byte {
	memory, err := os.Open(c.proc + "/mem")
	if err != nil {
		return nil
	}
	defer func() { _ = memory.Close() }()
	data := make([]byte, size)
	n, _ := memory.ReadAt(data, int64(address))
	return data[:n]
}

// changeMode sets no set-id bit, which would outlast the sandbox until the folder is removed.
func changeMode(_ *caller, file int, args []uint64) error {
	var stat unix.Stat_t
	if unix.Fstat(file, &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		return unix.EOPNOTSUPP
	}
	return unix.Chmod(descriptorPath(file), uint32(args[0])&0o1777)
}

func changeOwner(_ *caller, file int, args []uint64) error {
	return unix.Fchownat(file, "", int(int32(args[0])), int(int32(args[1])), unix.AT_EMPTY_PATH)
}

func changeTimes(c *caller, file int, args []uint64) error {
	times := []unix.Timespec{{Nsec: unix.UTIME_NOW}, {Nsec: unix.UTIME_NOW}}
	if args[0] != 0 {
		data := c.read(args[0], 32)
		if len(data) < 32 {
			return unix.EFAULT
		}
		field := func(i int) int64 { return int64(binary.NativeEndian.Uint64(data[8*i:])) }
		times = []unix.Timespec{{Sec: field(0), Nsec: field(1)}, {Sec: field(2), Nsec: field(3)}}
	}
	return unix.UtimesNanoAt(file, "", times, unix.AT_EMPTY_PATH)
}
