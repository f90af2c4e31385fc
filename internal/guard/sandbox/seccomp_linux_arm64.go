package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

// arm64 has only the "at" forms of the file calls.
var refusedLegacyCalls, legacyOpenCalls []uint32

// The calls by which the C library links and unlinks, and where they have their paths. No call has the number openCall.
const (
	openCall, linkCall, unlinkCall        = newestKnownCall + 1, unix.SYS_LINKAT, unix.SYS_UNLINKAT
	firstPathArgument, secondPathArgument = 1, 3
)

func legacyMetadataCalls() []metadataCall { return nil }
