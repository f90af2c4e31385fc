package camp

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"marchas/internal/sys/paths"
	"marchas/internal/vx/task"
)

// busyFolders lists the folders in which someone is at work: the sessions that the hook has
// recorded, and every process, since an agent need not have marchas loaded.
type busyFolders func() []string

func findBusyFolders(ctx context.Context) busyFolders {
	return sync.OnceValue(func() []string {
		folders := workingDirectories(ctx, "")
		for _, session := range task.Present() {
			folders = append(folders, session.Path)
		}
		return folders
	})
}

func (b busyFolders) include(path string) bool {
	return slices.ContainsFunc(b(), func(folder string) bool { return paths.Within(folder, path) })
}

// workingDirectories lists those of the other processes whose name starts with program, as far as the system tells.
func workingDirectories(ctx context.Context, program string) []string {
	var folders []string
	self := strconv.Itoa(os.Getpid())
	if runtime.GOOS == "linux" {
		links, _ := filepath.Glob("/proc/[0-9]*/cwd")
		for _, link := range links {
			if program != "" {
				if name, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "comm")); !strings.HasPrefix(string(name), program) {
					continue
				}
			}
			if folder, err := os.Readlink(link); err == nil && link != "/proc/"+self+"/cwd" {
				folders = append(folders, folder)
			}
		}
		return folders
	}
	lsof := exec.CommandContext(ctx, "lsof", "-w", "-Fn", "-d", "cwd", "-p", "^"+self)
	if program != "" {
		lsof.Args = append(lsof.Args, "-a", "-c", program)
	}
	lsof.Dir = os.TempDir()
	out, _ := lsof.Output() // it fails if any one process can't be read
	for line := range strings.SplitSeq(string(out), "\n") {
		if folder, ok := strings.CutPrefix(line, "n"); ok {
			folders = append(folders, folder)
		}
	}
	return folders
}
