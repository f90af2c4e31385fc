//go:build amd64 || arm64

package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"marchas/internal/sys/paths"
)

// overlay is the part of the file system where a command's writes go to memory.
// It ends with the mount namespace, so every command starts from the real files.
type overlay struct {
	folders []string // the roots of its mounts
	mounts  []uint64 // their ids
	layers  []layer
	warm    []string // variables that point at the user's real caches
}

// layer is one covered folder. Both of its sides are reached through descriptors that stay open.
type layer struct {
	folder string
	lower  string // the real files
	upper  string // the command's changes
}

const (
	sharedMemoryFolder = "/dev/shm"
	terminalsFolder    = "/dev/pts"
)

// foldersToCover lists where builds and tests write, parents first, and says which of them is a must.
// The folders below the home count only if the home itself cannot be covered.
func (j job) foldersToCover() (folders []string, must string) {
	if !j.Isolated {
		return []string{resolved("/tmp")}, resolved("/tmp")
	}
	home := paths.Home()
	folders = []string{j.project, j.gitDir, home, "/tmp", "/var/tmp"}
	for _, name := range []string{".cache", ".cargo", ".gradle", ".m2", ".npm", "go"} {
		folders = append(folders, filepath.Join(home, name))
	}
	for _, variable := range []string{"XDG_CACHE_HOME", "CARGO_HOME", "CARGO_TARGET_DIR", "GOMODCACHE", "GRADLE_USER_HOME", "npm_config_cache", "UV_CACHE_DIR"} {
		folders = append(folders, os.Getenv(variable))
	}
	for i, folder := range folders {
		folders[i] = resolved(folder)
	}
	slices.Sort(folders)
	return slices.Compact(folders), j.project
}

// mountOverlay fails if the project cannot be covered. The kernel refuses that for any folder
// with a mount inside it. Another such folder just stays read-only.
func (j job) mountOverlay() (*overlay, error) {
	cwd, err := unix.Getwd()
	if err != nil {
		return nil, err
	}
	// A path leads elsewhere once it is covered, so all are opened first.
	folders, must := j.foldersToCover()
	kept := []string{j.temp, j.cache, j.cwdFile}
	original := map[string]string{}
	for _, path := range slices.Concat(folders, kept) {
		original[path] = pin(path)
	}
	warmCaches := j.warmCaches()

	// The changes are kept in a tmpfs, which the command's own shared memory then hides.
	if err := mountMemory(); err != nil {
		return nil, err
	}
	memory := pin(sharedMemoryFolder)
	if err := mountMemory(); err != nil {
		return nil, err
	}
	o := &overlay{}
	o.add(sharedMemoryFolder)
	if unix.Mount("devpts", terminalsFolder, "devpts", 0, "newinstance,ptmxmode=0666") == nil {
		o.add(terminalsFolder)
	}

	for i, folder := range folders {
		// These two always get their own layer: a parent that another user owns could not be copied up.
		ownLayer := folder == must || folder == resolved(paths.Home())
		if original[folder] == "" || (o.covers(folder) && !ownLayer) {
			continue
		}
		err := o.cover(folder, original[folder], filepath.Join(memory, strconv.Itoa(i)))
		if err != nil && folder == must {
			return nil, fmt.Errorf("covering %s: %w", folder, err)
		}
	}
	for _, path := range kept {
		if !o.covers(path) {
			continue
		}
		if err := unix.Mount(original[path], path, "", unix.MS_BIND, ""); err != nil {
			return nil, fmt.Errorf("uncovering %s: %w", path, err)
		}
	}
	for _, cache := range warmCaches {
		if o.mount(cache.folder, cache.lower, cache.upper, cache.work) == nil { // or else the private cache serves
			o.warm = append(o.warm, cache.variable+"="+cache.folder)
		}
	}
	return o, unix.Chdir(cwd) // until now this process was in the real folder
}

// pin returns a path that leads to this very file for the life of the process, or "".
func pin(path string) string {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	return descriptorPath(fd)
}

func mountMemory() error {
	return os.NewSyscallError("mounting a tmpfs", unix.Mount("tmpfs", sharedMemoryFolder, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, ""))
}

// cover mounts an overlay on a folder, and keeps its changes below store.
func (o *overlay) cover(folder, lower, store string) error {
	var stat unix.Stat_t
	if err := unix.Stat(lower, &stat); err != nil {
		return err
	}
	upper, work := filepath.Join(store, "upper"), filepath.Join(store, "work")
	for _, dir := range []string{store, upper, work} {
		if err := unix.Mkdir(dir, 0o700); err != nil {
			return err
		}
	}
	// The covered folder shows these as its own, and Go's test cache looks at them.
	_ = unix.Chown(upper, int(stat.Uid), int(stat.Gid))
	_ = unix.Chmod(upper, stat.Mode&0o7777)
	_ = unix.UtimesNano(upper, []unix.Timespec{stat.Atim, stat.Mtim})

	if err := o.mount(folder, lower, upper, work); err != nil {
		return err
	}
	o.layers = append(o.layers, layer{folder, lower, upper})
	return nil
}

func (o *overlay) mount(folder, lower, upper, work string) error {
	if folder == "/" { // a mount on the root is never seen, so the grant would be for the real files
		return unix.EINVAL
	}
	// Without volatile, the command's end would wait for all that the machine has yet to write to that disk.
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,userxattr,index=off,volatile", lower, upper, work)
	if err := unix.Mount("overlay", folder, "overlay", 0, options); err != nil {
		return err
	}
	o.add(folder)
	return nil
}

func (o *overlay) add(folder string) {
	o.folders = append(o.folders, folder)
	o.mounts = append(o.mounts, mountID(unix.AT_FDCWD, folder))
}

func (o *overlay) covers(path string) bool {
	return path != "" && slices.ContainsFunc(o.folders, func(folder string) bool { return paths.Within(path, folder) })
}

// holds reports whether an open file is in the overlay. Its name would not tell:
// a real file that the command inherited has the same one.
func (o *overlay) holds(file int) bool {
	id := mountID(file, "")
	return o != nil && id != 0 && slices.Contains(o.mounts, id)
}

// mountID is 0 if it is unknown.
func mountID(fd int, path string) uint64 {
	var stat unix.Statx_t
	_ = unix.Statx(fd, path, unix.AT_EMPTY_PATH, unix.STATX_MNT_ID, &stat)
	return stat.Mnt_id
}

// changes lists the files that the command made, changed or deleted.
func (o *overlay) changes() []string {
	var changed []string
	for _, l := range o.layers {
		_ = filepath.WalkDir(l.upper, func(path string, entry fs.DirEntry, err error) error {
			name := strings.TrimPrefix(path, l.upper)
			switch {
			case err != nil:
			case strings.HasSuffix(name, "/go/telemetry"): // every go command counts itself there
				return fs.SkipDir
			case !entry.IsDir() || isNewAndEmpty(path, l.lower+name):
				changed = append(changed, l.folder+name)
			}
			return nil
		})
	}
	return changed
}

func isNewAndEmpty(upper, lower string) bool {
	if !paths.Missing(lower) {
		return false
	}
	entries, _ := os.ReadDir(upper)
	return len(entries) == 0
}
