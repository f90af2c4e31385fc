//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A filter cannot see paths or addresses. So it hands the calls that depend on
// one to the supervisor, which runs in this process and makes them itself if they
// stay inside the sandbox. The command's own call never goes ahead on the
// strength of a check, so there is no check to race against.
type supervisor struct {
	folders      []string // the private ones, on the real file system
	overlay      *overlay // nil without namespaces
	sharedMemory string   // the folder that stands in for /dev/shm without them

	listening sync.Map // the addresses on which the command has listened, as keys
	discarded []string // the files whose content went nowhere, without an overlay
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
		flags uint32
	}
)

// Two results of a call that are no failure.
var (
	errGoAhead  = errors.New("the call goes ahead, and Landlock judges it")
	errAnswered = errors.New("the call has had its answer")
)

// serve answers the filter's listener until stop is called. A call that comes later fails.
func (s *supervisor) serve(listener int) (stop func()) {
	wake, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		_ = unix.Close(listener)
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { _ = unix.Close(listener) }()
		// From Linux 6.6 on, this hands the processor straight from the caller to us and back.
		_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
		for {
			ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}, {Fd: int32(wake), Events: unix.POLLIN}}
			if _, err := unix.Poll(ready, -1); errors.Is(err, unix.EINTR) {
				continue
			}
			if ready[1].Revents != 0 || ready[0].Revents&unix.POLLIN == 0 {
				return
			}
			s.answerOne(listener)
		}
	}()
	return func() {
		_, _ = unix.Write(wake, binary.NativeEndian.AppendUint64(nil, 1))
		<-done
		_ = unix.Close(wake)
	}
}

func (s *supervisor) answerOne(listener int) {
	c := &call{listener: listener}
	if ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &c.notification) != nil {
		return // the caller was interrupted
	}
	c.proc = procFolder(int(c.thread))
	switch c.number {
	case unix.SYS_LISTEN:
		c.answer(s.listen(c))
	case unix.SYS_CONNECT:
		// It may wait for the other side, and so outlive the listener's own descriptor.
		c.listener, _ = unix.FcntlInt(uintptr(listener), unix.F_DUPFD_CLOEXEC, 0)
		go func() {
			c.answer(s.connect(c))
			_ = unix.Close(c.listener)
		}()
	case unix.SYS_OPENAT:
		c.answer(s.open(c, c.args[1], c.args[2]))
	case openCall:
		c.answer(s.open(c, c.args[0], c.args[1]))
	case linkCall, unlinkCall:
		c.answer(s.changeSharedName(c))
	default:
		c.answer(s.changeMetadata(c))
	}
}

// isPrivate reports whether an open file is the command's own. No file can be
// linked or moved into a private folder, so a name there tells all.
func (s *supervisor) isPrivate(file int) bool {
	name, _ := os.Readlink(descriptorPath(file))
	inFolder := slices.ContainsFunc(s.folders, func(folder string) bool { return strings.HasPrefix(name, folder+"/") })
	return inFolder || s.overlay.holds(file)
}

// discardedWrites lists the files that the command believes it wrote. Call it after stopping the supervisor.
func (s *supervisor) discardedWrites() []string {
	if s.overlay != nil {
		return s.overlay.changes()
	}
	return s.discarded
}

func descriptorPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

func ioctl[T any](fd int, request uintptr, argument *T) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(unsafe.Pointer(argument))); errno != 0 {
		return errno
	}
	return nil
}

// procFolder is a thread's folder in /proc. Inside Claude Code's own sandbox,
// /proc may count processes differently than we do; a pidfd shows its number.
func procFolder(thread int) string {
	number := strconv.Itoa(thread)
	if self, _ := os.Readlink("/proc/self"); self == strconv.Itoa(os.Getpid()) {
		return "/proc/" + number
	}
	pidfd, err := unix.PidfdOpen(thread, unix.PIDFD_THREAD)
	if err != nil {
		return "/proc/0" // nothing can be read there, so the call fails
	}
	defer func() { _ = unix.Close(pidfd) }()
	info, _ := os.ReadFile("/proc/self/fdinfo/" + strconv.Itoa(pidfd))
	_, number, _ = strings.Cut(string(info), "\nPid:\t")
	number, _, _ = strings.Cut(number, "\n")
	return "/proc/" + number
}

// call is a system call whose thread waits for an answer.
type call struct {
	notification

	listener int
	proc     string // the thread's folder in /proc
}

func (c *call) answer(err error) {
	answer := response{id: c.id}
	errno, isErrno := errors.AsType[unix.Errno](err)
	switch {
	case errors.Is(err, errAnswered):
		return
	case errors.Is(err, errGoAhead):
		answer.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	case isErrno:
		answer.errno = -int32(errno)
	case err != nil:
		answer.errno = -int32(unix.EPERM)
	}
	_ = ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &answer) // the caller may be gone
}

// read returns up to size bytes of the caller's memory.
func (c *call) read(address uint64, size int) []byte {
	memory, err := unix.Open(c.proc+"/mem", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = unix.Close(memory) }()
	data := make([]byte, size)
	n, _ := unix.Pread(memory, data, int64(address))
	return data[:max(n, 0)]
}

// readPath returns a path from the caller's memory.
func (c *call) readPath(address uint64) (path string, ok bool) {
	name, _, terminated := bytes.Cut(c.read(address, unix.PathMax), []byte{0})
	return string(name), terminated
}

// resolve returns the path by which this process reaches what the caller names.
func (c *call) resolve(dirFD int32, path string) string {
	start := c.proc + "/cwd"
	if dirFD != unix.AT_FDCWD {
		start = c.proc + "/fd/" + strconv.Itoa(int(dirFD))
	}
	switch own, ok := strings.CutPrefix(path, "/proc/self/"); {
	case ok: // how the C library changes a file by its handle
		return c.proc + "/" + own
	case path == "":
		return start
	case path[0] != '/':
		return start + "/" + path
	}
	return path
}
