//go:build amd64 || arm64

package sandbox

import (
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"

	"marchas/internal/sys/scratch"
)

// Support reports how much of the sandbox this kernel can enforce. It costs
// three system calls.
func Support() Level { return levelOf(landlockABI()) }

func levelOf(abi int) Level {
	switch {
	case abi < 1 || !hasSeccomp():
		return None
	case abi < abiSignals:
		return FilesOnly
	}
	return Full
}

// Run runs c in the sandbox and returns its exit status, which is 128 plus
// the signal's number if one ended it. An error means that nothing ran.
func Run(c Command) (status int, err error) { return run(c, landlockABI()) }

// run uses only what the given Landlock ABI offers.
func run(c Command, abi int) (int, error) {
	if err := levelOf(abi).Check(c.Isolated); err != nil {
		return 0, err
	}
	return runJob(c, func(j job) (int, error) {
		if wanted := j.Isolated || j.PrivateTmp; wanted && !j.NoOverlay && hasMain {
			if status, ran := j.runInNamespaces(); ran {
				return status, nil
			}
		}
		return j.runRestricted(abi, nil)
	})
}

// runRestricted runs the job under Landlock and the seccomp filter.
// The overlay is nil unless this process is in namespaces of its own.
func (j job) runRestricted(abi int, overlay *overlay) (int, error) {
	overlaid := overlay != nil
	supervisor := &supervisor{folders: []string{j.temp, j.cache}, overlay: overlay}
	folders, files := supervisor.folders, outputPaths(j.Stdout, j.Stderr)
	if j.cwdFile != "" {
		files = append(files, j.cwdFile)
	}
	switch {
	case overlaid:
		folders, files = slices.Concat(folders, overlay.folders), append(files, "/dev/ptmx")
	case j.Isolated:
		shared, err := scratch.New()
		if err != nil {
			return 0, fmt.Errorf("making a temporary folder: %w", err)
		}
		defer shared.Remove()
		supervisor.sharedMemory = shared.Path
	}

	cmd := j.process(j.Shell, "-c", j.Script)
	cmd.Env = j.environment(overlaid && j.Isolated)
	if overlaid {
		cmd.Env = append(cmd.Env, overlay.warm...)
	}
	stopSupervisor := func() {}
	err := onSpareThread(func() error {
		if err := dropPrivileges(j.Isolated); err != nil {
			return fmt.Errorf("giving up privileges: %w", err)
		}
		if err := restrictFiles(abi, j.Isolated, folders, files); err != nil {
			return fmt.Errorf("applying Landlock: %w", err)
		}
		listener, err := restrictCalls(policy{abi: abi, isolated: j.Isolated, overlaid: overlaid})
		if err != nil {
			return fmt.Errorf("applying the seccomp filter: %w", err)
		}
		if listener >= 0 {
			// The supervisor runs on the other threads, which the restrictions do not bind.
			stopSupervisor = supervisor.serve(listener)
		}
		return cmd.Start()
	})
	if err != nil {
		stopSupervisor()
		return 0, err
	}
	if !overlaid { // the process outside the namespaces sees the real folders
		tidy()
	}
	status := j.wait(cmd)
	stopSupervisor()
	j.explain(status, supervisor.discardedWrites(), overlaid)
	return status, nil
}

// dropPrivileges keeps the calling thread's children from gaining privileges,
// and from inheriting those with which the overlay was mounted.
// Root's isolated command also loses the right to configure the network.
func dropPrivileges(isolated bool) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if isolated {
		header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
		if err := unix.Capget(&header, &sets[0]); err != nil {
			return err
		}
		sets[0].Effective &^= 1 << unix.CAP_NET_ADMIN
		sets[0].Permitted &^= 1 << unix.CAP_NET_ADMIN
		if err := unix.Capset(&header, &sets[0]); err != nil {
			return err
		}
	}
	return unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
}

// onSpareThread calls f on a thread that ends with it. Both restrictions bind
// one thread and its children, so the rest of the process can still clean up.
func onSpareThread(f func() error) error {
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			// The main thread never ends. While it is held, the next try gets another.
			defer runtime.UnlockOSThread()
			done <- onSpareThread(f)
			return
		}
		done <- f()
	}()
	return <-done
}
