//go:build amd64 || arm64

package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"marchas/internal/sys/scratch"
	"marchas/internal/sys/testenv"
)

// Probe makes one system call on the test's own file, socket or process.
func Probe(name, target string) error {
	pid, _ := strconv.Atoi(target)
	switch name {
	case "truncate":
		return os.Truncate(target, 0)
	case "open-truncating":
		_, err := os.OpenFile(target, os.O_RDONLY|os.O_TRUNC, 0)
		return err
	case "fchmod":
		fd, _ := unix.Open(target, unix.O_RDONLY, 0)
		return unix.Fchmod(fd, 0o644)
	case "xattr":
		return unix.Setxattr(target, "user.a", []byte("1"), 0)
	case "chattr":
		fd, _ := unix.Open(target, unix.O_RDONLY, 0)
		flags, _ := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
		return unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, int(flags))
	case "io_uring":
		var params [120]byte
		if _, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&params)), 0); errno != 0 {
			return errno
		}
		return nil
	case "renice":
		return unix.Setpriority(unix.PRIO_PROCESS, pid, 19)
	case "prlimit":
		return unix.Prlimit(pid, unix.RLIMIT_CORE, &unix.Rlimit{}, nil)
	case "addresses":
		_, err := net.InterfaceAddrs()
		return err
	case "datagram-pair":
		_, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
		return err
	case "stream-pair":
		_, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		return err
	}
	if network, ok := strings.CutPrefix(name, "serve-"); ok {
		return talkToItself(network, target)
	}
	conn, err := net.Dial(name, target)
	if err != nil || name != "udp" {
		return err
	}
	// Only an answer shows that a datagram arrived.
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	if _, err = conn.Write([]byte("x")); err == nil {
		_, err = conn.Read(make([]byte, 1))
	}
	return err
}

func talkToItself(network, address string) error {
	listener, err := net.Listen(network, address)
	if err != nil {
		return err
	}
	if _, err = net.Dial(network, listener.Addr().String()); err == nil {
		_, err = listener.Accept()
	}
	return err
}

// eachIsolation runs a test with the overlay, and as on a system that forbids namespaces.
func eachIsolation(t *testing.T, test func(t *testing.T, run func(script string) (output string, status int), overlaid bool)) {
	for name, overlaid := range map[string]bool{"overlay": true, "no overlay": false} {
		t.Run(name, func(t *testing.T) {
			enter(t, true)
			if available, _ := Try(); overlaid && !available {
				t.Skip("this system forbids the overlay")
			}
			test(t, func(script string) (string, int) {
				return sandboxed(t, landlockABI(), Command{Script: script, Isolated: true, NoOverlay: !overlaid})
			}, overlaid)
		})
	}
}

// enter skips without the sandbox, and otherwise moves to a new folder that holds the file f.
func enter(t *testing.T, isolated bool) (dir string) {
	if err := Support().Check(isolated); err != nil {
		t.Skip(err)
	}
	testenv.Home(t)
	dir = testenv.Dir(t)
	self, _ := os.Executable()
	t.Setenv("PROBE", self)
	t.Setenv("TMPDIR", testenv.Dir(t))
	testenv.Write(t, filepath.Join(dir, "f"), "content\n")
	t.Chdir(dir)
	return dir
}

// sandboxed collects the output in a regular file, as Claude Code does.
func sandboxed(t *testing.T, abi int, c Command) (output string, status int) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	c.Stdout, c.Stderr = file, file
	if status, err = run(c, abi); err != nil {
		t.Fatal(err)
	}
	return testenv.Read(t, file.Name()), status
}

func snapshot(dir string) string {
	var state strings.Builder
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		var stat unix.Stat_t
		_ = unix.Lstat(path, &stat)
		fmt.Fprintln(&state, path, stat.Mode, stat.Size, stat.Nlink, stat.Mtim, stat.Ctim)
		return nil
	})
	return state.String()
}

func TestNoWriteTakesEffect(t *testing.T) {
	dir := enter(t, false)
	before := snapshot(dir)
	for _, abi := range []int{1, min(4, landlockABI()), landlockABI()} {
		for _, script := range []string{
			"echo x >new", "echo x >>f", ": >f", "cat >new <<E\nx\nE", "rm f", "mv f g", "mkdir d", "ln -s f l", "mkfifo p", "sed -i s/c/d/ f",
			"mv f $TMPDIR", "ln f $TMPDIR/l", "ln -s $PWD/f $TMPDIR/l && echo x >$TMPDIR/l", "exec 3<f; echo x >/dev/fd/3",
			"ln -s $PWD/f $TMPDIR/l && chmod 644 $TMPDIR/l", "ln -s $PWD $TMPDIR/l && cd $TMPDIR && touch -c l/f", "chmod 777 $TMPDIR/..",
			"exec 3<f; chmod 644 /proc/self/fd/3", "$PROBE probe fchmod f",
			"chmod 644 f", "chown $(id -u) f", "touch -c f", "mknod $TMPDIR/null c 1 3",
			"$PROBE probe truncate f", "$PROBE probe open-truncating f", "$PROBE probe xattr f", "$PROBE probe chattr f", "$PROBE probe io_uring -",
		} {
			output, status := sandboxed(t, abi, Command{Script: script})
			if status == 0 || status == 127 || snapshot(dir) != before {
				t.Fatalf("ABI %d: %s: status %d: %s", abi, script, status, output)
			}
		}
	}
	if err := os.Chmod("f", 0o400); err != nil {
		t.Errorf("the sandbox spread to its caller: %v", err)
	}
}

func TestReadsWork(t *testing.T) {
	enter(t, true)
	for _, isolated := range []bool{false, true} {
		for script, want := range map[string]string{
			"cp -p f $TMPDIR; cd $TMPDIR; touch g; chmod 741 f; touch -d @9 f; stat -c %a.%Y f": "741.9\n",
			"tar c f | tar x -C $TMPDIR && git init -q $TMPDIR/r && cat $TMPDIR/f":              "content\n",
			"ln -s $PWD/f $TMPDIR/l; touch -h -d @9 $TMPDIR/l; stat -c %Y $TMPDIR/l":            "9\n",
			"$PROBE sandbox -c 'cat f; chmod 644 f 2>&- || echo refused'":                       "content\nrefused\n",
			"cat f 2>/dev/null":    "content\n",
			"echo x >/dev/stderr":  "x\n",
			"nice ls; ulimit -c 0": "f\n",
			"wc -l <<<$(seq 50000 | tr '\n' ' '); diff <(cat f) f":           "1\n",
			"cd $TMPDIR && mkdir a && echo x >b && mv b a && cat a/b":        "x\n",
			"mkdir -p $GOCACHE $npm_config_cache && stat -c %a $TMPDIR":      "700\n",
			"$PROBE probe stream-pair - && { sleep 9 & kill $!; } && echo x": "x\n",
		} {
			if output, status := sandboxed(t, landlockABI(), Command{Script: script, Isolated: isolated}); output != want || status != 0 {
				t.Errorf("closed %v: %s: status %d: %s", isolated, script, status, output)
			}
		}
	}
}

func TestAPlantedFsmonitorWritesNothing(t *testing.T) {
	enter(t, false)
	t.Chdir(testenv.Repo(t))
	testenv.Git(t, ".", "config", "core.fsmonitor", "echo monitor ran >&2; touch planted; false")
	output, status := sandboxed(t, landlockABI(), Command{Script: "git status"})
	if _, err := os.Stat("planted"); err == nil || status != 0 || !strings.Contains(output, "monitor ran") || !strings.Contains(output, "On branch main") {
		t.Errorf("status %d: %s", status, output)
	}
}

func TestAKernelThatCannotRunsNothing(t *testing.T) {
	enter(t, false)
	for abi, want := range map[int]error{0: ErrUnsupported, abiSignals - 1: ErrCannotIsolate} {
		if _, err := run(Command{Script: "touch ran", Isolated: true}, abi); !errors.Is(err, want) {
			t.Errorf("ABI %d: %v", abi, err)
		}
	}
	if _, err := os.Stat("ran"); err == nil {
		t.Error("it ran")
	}
}

func TestStatusAndCleanUp(t *testing.T) {
	enter(t, false)
	testenv.Write(t, filepath.Join(os.TempDir(), "marchas-scratch-abandoned", "a"), "")
	inUse, err := scratch.New()
	if err != nil {
		t.Fatal(err)
	}
	defer inUse.Remove()
	busy := inUse.Path
	testenv.MoveClock(t, time.Hour)
	for script, want := range map[string]int{"mkdir $TMPDIR/d; umask 777; mkdir $TMPDIR/d/e; exit 7": 7, "touch $TMPDIR/a 2>&-; kill -9 $$": 137} {
		if _, status := sandboxed(t, landlockABI(), Command{Script: script}); status != want {
			t.Errorf("%s: status %d", script, status)
		}
		if left, _ := filepath.Glob(os.TempDir() + "/*"); len(left) != 1 || left[0] != busy {
			t.Errorf("%s left %v", script, left)
		}
	}
}
