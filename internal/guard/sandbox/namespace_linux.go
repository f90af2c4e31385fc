//go:build amd64 || arm64

package sandbox

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Go program has threads, so it cannot enter a user namespace. It starts a
// copy of itself in one instead, under the name [innerName]. The copy mounts the
// overlay, says so on a pipe, and then runs the command as this process would have.

// readyPipe is that pipe's descriptor in the copy.
const readyPipe = 3

// runInNamespaces runs the job in its own user and mount namespaces, and an isolated one also in its own for the network and IPC.
// Where the system forbids those or the overlay, nothing runs.
func (j job) runInNamespaces() (status int, ran bool) {
	if j.Isolated && !canCopyUp(j.project) {
		return 0, false
	}
	ready, readyWriter, err := os.Pipe()
	if err != nil {
		return 0, false
	}
	defer func() { _ = ready.Close() }()
	j.removeWorkFolder() // the kernel refuses one that a killed command has left
	defer j.removeWorkFolder()

	cmd := j.process("/proc/self/exe")
	cmd.Args = []string{innerName, mountNamespace(), strconv.FormatBool(j.Isolated)}
	for _, field := range j.innerArguments() {
		cmd.Args = append(cmd.Args, *field)
	}
	cmd.ExtraFiles = []*os.File{readyWriter}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS,
		UidMappings: sameIDs(os.Geteuid(), "/proc/self/uid_map"),
		GidMappings: sameIDs(os.Getegid(), "/proc/self/gid_map"),
		// An overlay does its work with the rights of whoever mounted it.
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN},
	}
	if j.Isolated {
		cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWNET | unix.CLONE_NEWIPC
	}
	err = cmd.Start()
	_ = readyWriter.Close()
	if err != nil {
		return 0, false
	}
	if n, _ := ready.Read(make([]byte, 1)); n == 0 {
		_ = cmd.Wait() // it gave up before the command started
		return 0, false
	}
	tidy()
	return j.wait(cmd), true
}

func mountNamespace() string {
	name, _ := os.Readlink("/proc/self/ns/mnt")
	return name
}

// canCopyUp is false for a project of another user or group. A namespace
// has no names for those, so its overlay would fail on each write.
func canCopyUp(project string) bool {
	var stat unix.Stat_t
	isOwn := unix.Stat(project, &stat) == nil && int(stat.Uid) == os.Geteuid() && int(stat.Gid) == os.Getegid()
	return isOwn || os.Geteuid() == 0
}

// innerArguments are the fields of a job that the copy gets, in their order.
// Before them come the mount namespace that it left, and whether the job is isolated.
func (j *job) innerArguments() []*string {
	return []*string{&j.Shell, &j.Script, &j.project, &j.gitDir, &j.temp, &j.cache, &j.cwdFile}
}

// sameIDs maps users or groups to themselves. An ordinary user may map only
// their own. Root maps all that it has, so that it can read what it could before.
func sameIDs(own int, currentMap string) []syscall.SysProcIDMap {
	if os.Geteuid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	var ids []syscall.SysProcIDMap
	ranges, _ := os.ReadFile(currentMap)
	for line := range strings.Lines(string(ranges)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
			ids = append(ids, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return ids
}

// inner is the main function of the copy, and returns its exit status.
func inner(args []string) int {
	signals, stop := catchSignals()
	defer stop()
	j := job{Command: Command{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}, signals: signals}
	fields := j.innerArguments()
	if len(args) != 2+len(fields) || args[0] == mountNamespace() { // root would mount over the machine's real folders
		return CannotRun
	}
	j.Isolated = args[1] != "false"
	for i, field := range fields {
		*field = args[2+i]
	}

	var err error
	if j.Isolated {
		err = raiseLoopback()
	}
	var overlay *overlay
	if err == nil {
		overlay, err = j.mountOverlay()
	}
	if err != nil {
		if os.Getenv("MARCHAS_DEBUG") != "" {
			fmt.Fprintln(os.Stderr, "marchas: the sandbox has no overlay:", err)
		}
		return CannotRun
	}
	if _, err := unix.Write(readyPipe, []byte{1}); err != nil || unix.Close(readyPipe) != nil {
		return CannotRun
	}
	status, err := j.runRestricted(landlockABI(), overlay)
	if err != nil {
		fmt.Fprintln(os.Stderr, "marchas-hook: error: the command did not run:", err)
		return CannotRun
	}
	return status
}

// raiseLoopback switches on the one interface that a new network namespace has.
func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq(loopback)
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return os.NewSyscallError("raising the loopback interface", unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}
