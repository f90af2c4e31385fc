package survey

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/git/checkout"
)

// disk answers from git's own files, since a hook starts no child. It reads nothing until it is asked.
type disk struct {
	root    string
	tracked []string // sorted
	read    bool
	sound   bool
}

func (*disk) IsFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.IsDir()
}

func (d *disk) Tracks(relative string) bool {
	if !d.read {
		checkout, _ := checkout.Find(d.root)
		index, _ := os.ReadFile(filepath.Join(checkout.GitDir, "index"))
		const sha1, sha256 = 20, 32
		if d.tracked, d.sound = indexNames(index, sha1); !d.sound {
			d.tracked, d.sound = indexNames(index, sha256)
		}
		d.read = true
	}
	_, isFile := slices.BinarySearch(d.tracked, relative)
	below, _ := slices.BinarySearch(d.tracked, relative+"/")
	isFolder := below < len(d.tracked) && strings.HasPrefix(d.tracked[below], relative+"/")
	return !d.sound || isFile || isFolder || relative == ""
}

// indexNames reads the paths in a git index of version 2 to 4; see gitformat-index(5).
func indexNames(index []byte, hashSize int) (names []string, ok bool) {
	const header, stat, extended, lengthMask = 12, 40, 0x4000, 0xfff
	if len(index) < header || string(index[:4]) != "DIRC" {
		return nil, false
	}
	compressed, rest, name := index[7] == 4, index[header:], ""
	for range binary.BigEndian.Uint32(index[8:]) {
		at := stat + hashSize + 2
		if len(rest) < at+4 {
			return nil, false
		}
		flags := binary.BigEndian.Uint16(rest[at-2:])
		if flags&extended != 0 {
			at += 2
		}
		dropped := len(name)
		if compressed { // each name says how much of the one before to drop
			dropped = int(rest[at] & 0x7f)
			if at++; rest[at-1] > 0x7f {
				dropped, at = (dropped+1)<<7|int(rest[at]), at+1
			}
		}
		length := bytes.IndexByte(rest[at:], 0)
		if length < 0 || dropped > len(name) {
			return nil, false
		}
		name = name[:len(name)-dropped] + string(rest[at:at+length])
		if at += length + 1; !compressed {
			at = (at + 7) &^ 7
		}
		// A split index has nameless entries, and keeps the names in another file.
		if name == "" || min(len(name), lengthMask) != int(flags&lengthMask) || at > len(rest) {
			return nil, false
		}
		names, rest = append(names, name), rest[at:]
	}
	return names, true
}
