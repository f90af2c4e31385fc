//go:build amd64 || arm64

package sandbox

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// Landlock does not cover modes, owners and times, yet touch, git init and most test
// suites change them in their temporary folder. The supervisor does that for them.

// metadataCall says where a call keeps its arguments. Those of its change follow the file's.
type metadataCall struct {
	number uint32
	change func(c *call, file int, args []uint64) error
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

func (s *supervisor) changeMetadata(c *call) error {
	for _, kind := range metadataCalls() {
		if kind.number != c.number {
			continue
		}
		file, rest, err := c.openTarget(kind)
		if err != nil {
			return err
		}
		defer func() { _ = unix.Close(file) }()
		if !s.isPrivate(file) {
			return unix.EPERM
		}
		return kind.change(c, file, rest)
	}
	return unix.EPERM
}

// openTarget returns a handle on the file that a call names, and the arguments that follow.
func (c *call) openTarget(kind metadataCall) (file int, rest []uint64, err error) {
	dirFD, path, rest := int32(unix.AT_FDCWD), "", c.args[:]
	if kind.fd {
		dirFD, rest = int32(rest[0]), rest[1:]
	}
	if kind.path {
		if rest[0] != 0 { // futimens is utimensat with no path
			var ok bool
			if path, ok = c.readPath(rest[0]); !ok {
				return 0, nil, unix.EPERM
			}
		}
		rest = rest[1:]
	}
	flags := unix.O_PATH | unix.O_CLOEXEC
	asksNoFollow := kind.flags != 0 && c.args[kind.flags]&unix.AT_SYMLINK_NOFOLLOW != 0
	if path != "" && (kind.onLink || asksNoFollow) {
		flags |= unix.O_NOFOLLOW
	}
	file, err = unix.Open(c.resolve(dirFD, path), flags, 0)
	return file, rest, err
}

// changeMode sets no set-id bit, which would outlast the sandbox until the folder is removed.
func changeMode(_ *call, file int, args []uint64) error {
	var stat unix.Stat_t
	if unix.Fstat(file, &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		return unix.EOPNOTSUPP
	}
	return unix.Chmod(descriptorPath(file), uint32(args[0])&0o1777)
}

func changeOwner(_ *call, file int, args []uint64) error {
	return unix.Fchownat(file, "", int(int32(args[0])), int(int32(args[1])), unix.AT_EMPTY_PATH)
}

func changeTimes(c *call, file int, args []uint64) error {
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
