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

// refusedWhenIsolated are the channels to other processes. Without socket(2)
// there is no network of any protocol and no way to a daemon.
var refusedWhenIsolated = []uint32{
	unix.SYS_SOCKET,
	unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
	unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL, unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL,
	unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_KEYCTL,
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

// restrictCalls installs the filter on the calling thread, and returns the
// listener on which [serveMetadata] gets its calls. A process can have only
// one listener; where a container has it, the result is -1 and those calls fail.
func restrictCalls(abi int, isolated bool) (listener int, err error) {
	listener, err = install(filter(abi, isolated, verdict(unix.SECCOMP_RET_USER_NOTIF)), unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	if err == nil {
		return listener, nil
	}
	_, err = install(filter(abi, isolated, failWith(unix.EPERM)), 0)
	return -1, err
}

func install(code bpf, flags uintptr) (int, error) {
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	fd, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}

func filter(abi int, isolated bool, onMetadata bpf) bpf {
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
		code = append(code, on(call.number, onMetadata)...)
	}
	// The newest filter's listener gets the call, so a command must not add its own.
	code = append(code, on(unix.SYS_SECCOMP, argument(1),
		when(unix.BPF_JSET, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, failWith(unix.EBUSY)), allow)...)
	if abi < abiTruncate {
		// This Landlock lets a file be emptied by name, or by opening it to read with O_TRUNC.
		truncates := slices.Concat(mask(unix.O_ACCMODE|unix.O_TRUNC),
			onAny(refuse, unix.O_RDONLY|unix.O_TRUNC, unix.O_ACCMODE|unix.O_TRUNC), allow)
		code = slices.Concat(code, on(unix.SYS_TRUNCATE, refuse), on(unix.SYS_OPENAT2, absent),
			onAny(refuse, unix.SYS_OPEN_BY_HANDLE_AT), on(unix.SYS_OPENAT, argument(2), truncates),
			onAny(slices.Concat(argument(1), truncates), legacyOpenCalls...))
	}
	if isolated {
		// One end of a datagram pair can send to any address.
		const typeMask = 0xf
		code = slices.Concat(code, onAny(refuse, refusedWhenIsolated...),
			on(unix.SYS_SOCKETPAIR, argument(1), mask(typeMask), onAny(allow, unix.SOCK_STREAM, unix.SOCK_SEQPACKET), refuse))
	}
	return append(code, allow...)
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
