package harness

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"marchas/e2e/programs"
)

// DropRoot makes the world's programs run as an ordinary user, if the tests
// run as root. That user gets the world as it is now, and copies of the two
// hosts, so call it after writing the files that they should own.
func (w *World) DropRoot() {
	w.t.Helper()
	const nobody = 65534
	if os.Geteuid() != 0 {
		return
	}
	check(w.t, filepath.WalkDir(w.Root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, nobody, nobody)
	}))
	// The cache is in root's home, which is closed to others.
	for _, name := range []string{"node", "claude", "pi"} {
		Program(w.t, name)
		modules, err := programs.Modules(name)
		check(w.t, err)
		own := filepath.Join(w.Root, "own-"+name, "node_modules")
		check(w.t, os.MkdirAll(own, 0o755))
		if exec.Command("cp", "-al", modules+"/.", own).Run() != nil { // hard links need one file system
			check(w.t, exec.Command("cp", "-a", modules+"/.", own).Run())
		}
		check(w.t, os.Symlink(filepath.Join(own, ".bin", name), filepath.Join(w.Bin, name)))
	}
	w.uid = nobody
}
