//go:build amd64 || arm64

package sandbox

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// attributeCalls fail as on a file system that has no attributes, which cp and tar accept.
var attributeCalls = []uint32{
	unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT, unix.SYS_FILE_SETATTR,
	unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT,
}

// refusedCalls fail with EPERM on every architecture.
var refusedCalls = []uint32{
	// Ways to have another process, or the kernel, make the call.
	unix.SYS_PTRACE, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD, unix.SYS_BPF,
	// The machine's administration, which matters when the host runs as root.
	unix.SYS_INIT_MODULE, unix.SYS_FINIT_MODULE, unix.SYS_DELETE_MODULE, unix.SYS_KEXEC_LOAD, unix.SYS_KEXEC_FILE_LOAD,
	unix.SYS_REBOOT, unix.SYS_SWAPON, unix.SYS_SWAPOFF, unix.SYS_ACCT, unix.SYS_QUOTACTL, unix.SYS_QUOTACTL_FD,
	unix.SYS_SETHOSTNAME, unix.SYS_SETDOMAINNAME, unix.SYS_SETTIMEOFDAY, unix.SYS_CLOCK_SETTIME,
	unix.SYS_MOUNT_SETATTR, unix.SYS_FSCONFIG,
}

// keyringCalls reach the user's keys, which no namespace hides.
var keyringCalls = []uint32{unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_KEYCTL}

// ipcCalls reach other processes through message queues, semaphores and shared memory.
var ipcCalls = []uint32{
	unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
	unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL, unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL,
}

// newestKnownCall is the last call that the lists above were checked against.
// Later ones, and those of the x32 ABI, look unimplemented.
const newestKnownCall = unix.SYS_FILE_SETATTR

// Parts of an ioctl request, and requests that x/sys does not name.
const (
	ioctlWrites   = 1 << 30
	ioctlTypeMask = 0xff00
	ioctlTerminal = 'T' << 8
	ioctlFiemap   = 0xc020660b
	ioctlShutdown = 0x8004587d // stops a file system, though it is declared as a read
)

func hasSeccomp() bool {
	action := uint32(unix.SECCOMP_RET_ERRNO)
	_, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_GET_ACTION_AVAIL, 0, uintptr(unsafe.Pointer(&action)))
	return errno == 0
}

// policy is what the filter depends on.
type policy struct {
	abi        int
	isolated   bool
	overlaid   bool // the command has an overlay, and its own network and IPC
	supervised bool
}

// restrictCalls installs the filter on the calling thread, and returns the
// listener on which the [supervisor] gets its calls. A process can have only
// one listener; where a container has it, the result is -1 and those calls fail.
func restrictCalls(p policy) (listener int, err error) {
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	if p.isolated {
		// A signal must not restart a connect that the supervisor has made already.
		flags |= unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	p.supervised = true
	if listener, err = install(p.filter(), flags); err == nil {
		return listener, nil
	}
	p.supervised = false
	_, err = install(p.filter(), 0)
	return -1, err
}

// supervise hands a call to the supervisor, or refuses it if there is none.
func (p policy) supervise() bpf {
	if p.supervised {
		return verdict(unix.SECCOMP_RET_USER_NOTIF)
	}
	return failWith(unix.EPERM)
}

func install(code bpf, flags uintptr) (int, error) {
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	fd, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}

func (p policy) filter() bpf {
	allow, refuse, absent := verdict(unix.SECCOMP_RET_ALLOW), failWith(unix.EPERM), failWith(unix.ENOSYS)
	code := slices.Concat(
		load(offsetArch), unless(auditArch, absent),
		load(offsetCall), when(unix.BPF_JGT, newestKnownCall, absent),
		// An io_uring does its work without system calls. Its users fall back when there is none.
		onAny(absent, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER),
		onAny(failWith(unix.EOPNOTSUPP), attributeCalls...),
		onAny(refuse, refusedCalls...),
		onAny(refuse, refusedLegacyCalls...),

		// File systems change flags, snapshots and labels through descriptors opened
		// for reading, so of the requests that carry data in only a few pass.
		on(unix.SYS_IOCTL, argument(1),
			onAny(refuse, unix.TIOCSTI, unix.TIOCLINUX, ioctlShutdown),
			onAny(allow, ioctlFiemap, unix.FICLONE),
			when(unix.BPF_JSET, ioctlWrites, mask(ioctlTypeMask), unless(ioctlTerminal, refuse)),
			allow),

		// A process may change its own priority and limits, and no other's.
		on(unix.SYS_SETPRIORITY, argument(0), unless(unix.PRIO_PROCESS, refuse), argument(1), unless(0, refuse), allow),
		on(unix.SYS_IOPRIO_SET, argument(0), unless(1, refuse), argument(1), unless(0, refuse), allow),
		on(unix.SYS_PRLIMIT64, argument(0), on(0, allow), argument(2), unless(0, refuse), upperHalf(2), unless(0, refuse), allow),
	)
	for _, call := range metadataCalls() {
		code = append(code, on(call.number, p.supervise())...)
	}
	// The newest filter's listener gets the call, so a command must not add its own.
	code = append(code, on(unix.SYS_SECCOMP, argument(1),
		when(unix.BPF_JSET, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, failWith(unix.EBUSY)), allow)...)
	if p.abi < abiTruncate {
		// This Landlock lets a file be emptied by name, or by opening it to read with O_TRUNC.
		truncates := slices.Concat(mask(unix.O_ACCMODE|unix.O_TRUNC),
			onAny(refuse, unix.O_RDONLY|unix.O_TRUNC, unix.O_ACCMODE|unix.O_TRUNC), allow)
		code = slices.Concat(code, on(unix.SYS_TRUNCATE, refuse), on(unix.SYS_OPENAT2, absent),
			onAny(refuse, unix.SYS_OPEN_BY_HANDLE_AT), on(unix.SYS_OPENAT, argument(2), truncates),
			onAny(slices.Concat(argument(1), truncates), legacyOpenCalls...))
	}
	if p.isolated {
		code = append(code, p.isolation()...)
	}
	return append(code, allow...)
}

// isolation shuts the channels to other processes and machines.
func (p policy) isolation() bpf {
	const typeMask = 0xf
	allow, refuse := verdict(unix.SECCOMP_RET_ALLOW), failWith(unix.EPERM)
	// A datagram can be sent to any address without connecting.
	onlyStreams := slices.Concat(argument(1), mask(typeMask), onAny(allow, unix.SOCK_STREAM, unix.SOCK_SEQPACKET), refuse)
	code := slices.Concat(
		onAny(refuse, keyringCalls...),
		on(unix.SYS_SOCKETPAIR, onlyStreams),
		on(unix.SYS_CONNECT, p.supervise()),
	)
	if p.overlaid {
		return append(code, on(unix.SYS_SOCKET, argument(0),
			on(unix.AF_UNIX, onlyStreams), onAny(allow, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK), refuse)...)
	}

	onlyTCP := slices.Concat(argument(1), mask(typeMask), unless(unix.SOCK_STREAM, refuse),
		argument(2), onAny(allow, 0, unix.IPPROTO_TCP), failWith(unix.EPROTONOSUPPORT))
	// With this flag a send connects by itself.
	noFastOpen := slices.Concat(when(unix.BPF_JSET, unix.MSG_FASTOPEN, failWith(unix.EOPNOTSUPP)), allow)
	// Test servers list the machine's addresses through this socket. To change them takes a right that the command lacks.
	onlyListing := slices.Concat(argument(2), on(unix.NETLINK_ROUTE, allow), refuse)
	code = slices.Concat(code,
		onAny(refuse, ipcCalls...),
		on(unix.SYS_SOCKET, argument(0),
			on(unix.AF_UNIX, onlyStreams), onAny(onlyTCP, unix.AF_INET, unix.AF_INET6), on(unix.AF_NETLINK, onlyListing), refuse),
		on(unix.SYS_LISTEN, p.supervise()),
		on(unix.SYS_SENDMSG, argument(2), noFastOpen),
		onAny(slices.Concat(argument(3), noFastOpen), unix.SYS_SENDTO, unix.SYS_SENDMMSG),
	)
	if !p.supervised {
		return code
	}
	// The calls that may get a stand-in. The C library opens shared memory with O_RDWR and O_NOFOLLOW.
	const opensShared = unix.O_RDWR | unix.O_NOFOLLOW
	mayNeedStandIn := slices.Concat(when(unix.BPF_JSET, unix.O_CREAT, p.supervise()), mask(opensShared), on(opensShared, p.supervise()), allow)
	return slices.Concat(code,
		on(unix.SYS_OPENAT, argument(2), mayNeedStandIn),
		on(openCall, argument(1), mayNeedStandIn),
		onAny(p.supervise(), linkCall, unlinkCall),
	)
}

// bpf is a piece of a filter. Its tests read the value that was loaded last.
type bpf []unix.SockFilter

// Offsets in the kernel's seccomp_data, on a little-endian machine.
const (
	offsetCall      = 0
	offsetArch      = 4
	offsetArguments = 16
)

func load(offset uint32) bpf { return bpf{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}} }
func argument(n uint32) bpf  { return load(offsetArguments + 8*n) }
func upperHalf(n uint32) bpf { return load(offsetArguments + 8*n + 4) }
func mask(bits uint32) bpf   { return bpf{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: bits}} }

func verdict(action uint32) bpf     { return bpf{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }
func failWith(errno unix.Errno) bpf { return verdict(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// when runs the body if the test holds, and skips it otherwise.
func when(test uint16, value uint32, body ...bpf) bpf {
	code := slices.Concat(body...)
	return append(bpf{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(code))}}, code...)
}

func on(value uint32, body ...bpf) bpf { return when(unix.BPF_JEQ, value, body...) }

func onAny(body bpf, values ...uint32) bpf {
	var code bpf
	for _, value := range values {
		code = append(code, on(value, body)...)
	}
	return code
}

func unless(value uint32, body bpf) bpf {
	return append(bpf{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: uint8(len(body))}}, body...)
}
