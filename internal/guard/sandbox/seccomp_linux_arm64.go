package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

// arm64 has only the "at" forms of the file calls.
var refusedLegacyCalls, legacyOpenCalls []uint32

func legacyMetadataCalls() []metadataCall { return nil }
