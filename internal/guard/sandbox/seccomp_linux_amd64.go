package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// The older calls that amd64 has beside their "at" forms.
var (
	refusedLegacyCalls = []uint32{unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT, unix.SYS_IOPL, unix.SYS_IOPERM}
	legacyOpenCalls    = []uint32{unix.SYS_OPEN}
)

// The calls by which the C library opens, links and unlinks, and where the last two have their paths.
const (
	openCall, linkCall, unlinkCall        = unix.SYS_OPEN, unix.SYS_LINK, unix.SYS_UNLINK
	firstPathArgument, secondPathArgument = 0, 1
)

func legacyMetadataCalls() []metadataCall {
	return []metadataCall{
		{number: unix.SYS_CHMOD, change: changeMode, path: true},
		{number: unix.SYS_CHOWN, change: changeOwner, path: true},
		{number: unix.SYS_LCHOWN, change: changeOwner, path: true, onLink: true},
	}
}
