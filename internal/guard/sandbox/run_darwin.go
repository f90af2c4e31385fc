package sandbox

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"marchas/internal/sys/paths"
)

// sandboxExec is named in full, so that nothing on PATH can take its place.
const sandboxExec = "/usr/bin/sandbox-exec"

// Support reports how much of the sandbox this system can enforce.
func Support() Level {
	if paths.Missing(sandboxExec) {
		return None
	}
	return LastResort
}

// Run runs c in the sandbox and returns its exit status, which is 128 plus
// the signal's number if one ended it. An error means that nothing ran.
func Run(c Command) (status int, err error) {
	if err := Support().Check(c.Isolated); err != nil {
		return 0, err
	}
	return runJob(c, func(j job) (int, error) {
		return seatbelt{sandboxExec, outputPaths(j.Stdout, j.Stderr)}.run(j)
	})
}

// outputPaths names the files and terminals that the command was given to write to. A pipe has no name.
func outputPaths(outputs ...*os.File) []string {
	var names []string
	for _, output := range outputs {
		name := make([]byte, unix.PathMax)
		var pinner runtime.Pinner // the address travels as an integer
		pinner.Pin(&name[0])
		if _, err := unix.FcntlInt(output.Fd(), unix.F_GETPATH, int(uintptr(unsafe.Pointer(&name[0])))); err == nil {
			names = append(names, unix.ByteSliceToString(name))
		}
		pinner.Unpin()
	}
	return names
}

func inner([]string) int { return CannotRun }
