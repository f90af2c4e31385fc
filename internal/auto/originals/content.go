package originals

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Stamp changes when a file is written. It is "" for a file that is not there.
func Stamp(path string) string {
	info, err := os.Lstat(path)
	if err != nil {
		return ""
	}
	return stampOf(info)
}

func stampOf(info fs.FileInfo) string { return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano()) }

// isCopyable is false for a folder, and for a pipe or a socket, which reading would wait on.
func isCopyable(info fs.FileInfo) bool {
	return info.Mode().IsRegular() || info.Mode().Type() == fs.ModeSymlink
}

// content is what a file holds, or where a link points.
type content struct {
	data []byte
	mode fs.FileMode
}

func read(path string) (content, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return content{}, err
	case !isCopyable(info):
		return content{}, fmt.Errorf("%s is not a file", path)
	case info.Mode().IsRegular():
		data, err := os.ReadFile(path)
		return content{data, info.Mode()}, err
	}
	target, err := os.Readlink(path)
	return content{[]byte(target), info.Mode()}, err
}

// write replaces the file, and never follows a link that stands in its place.
func (c content) write(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !c.mode.IsRegular() {
		return os.Symlink(string(c.data), path)
	}
	return os.WriteFile(path, c.data, c.mode.Perm())
}
