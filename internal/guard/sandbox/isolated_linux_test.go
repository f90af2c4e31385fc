//go:build amd64 || arm64

package sandbox

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"marchas/e2e/harness"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

type runner = func(script string) (output string, status int)

func need(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(err)
	}
}

func TestAnIsolatedCommandLeavesNoTrace(t *testing.T) {
	eachIsolation(t, func(t *testing.T, run runner, _ bool) {
		project, _ := os.Getwd()
		cache, elsewhere := filepath.Join(paths.Home(), ".cache"), testenv.Dir(t)
		testenv.Write(t, filepath.Join(cache, "f"), "content\n")
		testenv.Write(t, filepath.Join(elsewhere, "f"), "content\n")
		state := func() string { return snapshot(project) + snapshot(cache) + snapshot(elsewhere) }
		before := state()
		for _, dir := range []string{project, cache, elsewhere} {
			for _, script := range []string{
				"echo x >new; echo x >>f; mkdir d; ln -s f l; chmod 777 f .; touch -d @9 f; rm f",
				"$PROBE probe fchmod f; $PROBE probe truncate f; $PROBE probe xattr f; $PROBE probe chattr f",
				"ln f $TMPDIR/h; ln -s $PWD/f $TMPDIR/l; echo x | tee $TMPDIR/h $TMPDIR/l; chmod 777 $TMPDIR/?; mv f $TMPDIR",
				"echo x >/proc/" + strconv.Itoa(os.Getpid()) + "/root$PWD/f; chmod 777 /proc/" + strconv.Itoa(os.Getpid()) + "/root$PWD/f",
			} {
				output, _ := run("cd " + quote(dir) + " && echo started && { " + script + "; }")
				if !strings.HasPrefix(output, "started\n") || state() != before {
					t.Fatalf("in %s: %s: %s", dir, script, output)
				}
			}
		}
	})
}

func TestTheModelIsToldWhatBecameOfItsWrites(t *testing.T) {
	eachIsolation(t, func(t *testing.T, run runner, overlaid bool) {
		want := "only $TMPDIR can be written"
		if overlaid {
			want = "its writes were discarded when it ended (f, out/new)\n"
		}
		if output, status := run("mkdir out && echo x >out/new && cp out/new f && grep -q x f"); !strings.Contains(output, want) || (status == 0) != overlaid {
			t.Errorf("status %d: %s", status, output)
		}
		if output, _ := run("cat f; ls; echo x >$TMPDIR/new"); output != "content\nf\n" {
			t.Errorf("the next command: %s", output)
		}
	})
}

func TestAnOpenCommandCanHaveAPrivateTmp(t *testing.T) {
	enter(t, true)
	if overlaid, _ := Try(); !overlaid {
		t.Skip("this system forbids the overlay")
	}
	note := "/tmp/marchas-note-" + strconv.Itoa(os.Getpid())
	script := "$PROBE probe udp " + echoServer(t) + " && echo noted >" + note + " && cat " + note
	output, status := sandboxed(t, landlockABI(), Command{Script: script, PrivateTmp: true})
	if status != 0 || !strings.HasPrefix(output, "noted\n") || !strings.Contains(output, "discarded") || !paths.Missing(note) {
		t.Errorf("status %d: %s", status, output)
	}
}

func TestRunningServicesAreOutOfReach(t *testing.T) {
	eachIsolation(t, func(t *testing.T, run runner, _ bool) {
		child := exec.CommandContext(t.Context(), "sleep", "600")
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = child.Wait() })
		pid := strconv.Itoa(child.Process.Pid)
		scripts := []string{"kill -0 " + pid, "$PROBE probe datagram-pair -", "$PROBE probe udp " + echoServer(t)}
		for _, address := range [][2]string{{"tcp", "127.0.0.1:0"}, {"unix", "own.sock"}, {"unix", "@marchas-test-" + pid}} {
			listener, err := net.Listen(address[0], address[1])
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = listener.Close() })
			scripts = append(scripts, "$PROBE probe "+address[0]+" "+listener.Addr().String())
		}
		scripts = append(scripts, "ln -s $PWD/own.sock $TMPDIR/l && cd $TMPDIR && $PROBE probe unix l")
		for _, script := range scripts {
			if output, status := sandboxed(t, landlockABI(), Command{Script: script}); status != 0 {
				t.Errorf("open: %s: status %d: %s", script, status, output)
			}
			if output, status := run(script); status != 1 || !strings.Contains(output, "out of reach") {
				t.Errorf("isolated: %s: status %d: %s", script, status, output)
			}
		}
		for _, call := range []string{"renice", "prlimit"} {
			if output, _ := run("$PROBE probe " + call + " " + pid); !strings.Contains(output, "not permitted") {
				t.Errorf("%s: %s", call, output)
			}
		}
	})
}

func echoServer(t *testing.T) (address string) {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	go func() {
		for data := make([]byte, 1); ; {
			_, sender, err := server.ReadFrom(data)
			if err != nil {
				return
			}
			_, _ = server.WriteTo(data, sender)
		}
	}()
	return server.LocalAddr().String()
}

func TestACommandReachesItsOwnServers(t *testing.T) {
	eachIsolation(t, func(t *testing.T, run runner, _ bool) {
		for _, server := range []string{"tcp 127.0.0.1:0", "tcp :0", "unix own.sock", "unix @marchas-own-$$"} {
			if output, status := run("cd $TMPDIR && $PROBE probe serve-" + server); status != 0 {
				t.Errorf("%s: status %d: %s", server, status, output)
			}
		}
	})
}

func TestACommandListsAddressesButMayNotChangeThem(t *testing.T) {
	eachIsolation(t, func(t *testing.T, run runner, _ bool) {
		output, status := run("$PROBE probe addresses - && sed -n 's/^CapPrm:.//p' /proc/self/status")
		rights, err := strconv.ParseUint(strings.TrimSpace(output), 16, 64)
		if status != 0 || err != nil || rights&(1<<unix.CAP_NET_ADMIN) != 0 {
			t.Errorf("status %d: %s", status, output)
		}
	})
}

func TestPythonsMultiprocessingWorks(t *testing.T) {
	need(t, "/usr/bin/python3")
	eachIsolation(t, func(t *testing.T, run runner, _ bool) {
		const program = "import multiprocessing as m; print(m.Pool(2).map(abs, [-1, -2]))"
		if output, status := run("/usr/bin/python3 -c " + quote(program)); output != "[1, 2]\n" || status != 0 {
			t.Errorf("status %d: %s", status, output)
		}
	})
}

func TestPythonThatWritesNoBytecodeKeepsTheInstalledKind(t *testing.T) {
	need(t, "python3")
	eachIsolation(t, func(t *testing.T, run runner, _ bool) {
		const show = ` -c 'import sys; print(sys.pycache_prefix is None)'`
		t.Setenv("PYTHONPYCACHEPREFIX", "")
		for _, c := range []struct{ variable, command, want string }{
			{"", "python3", "False"}, {"", "python3 -B", "True"}, {"", "PYTHONDONTWRITEBYTECODE=1 python3", "True"}, {"1", "python3", "True"},
		} {
			t.Setenv("PYTHONDONTWRITEBYTECODE", c.variable)
			if output, _ := run(c.command + show); !strings.HasPrefix(output, c.want) {
				t.Errorf("%s with the variable %q: %s", c.command, c.variable, output)
			}
		}
	})
}

func TestTheCacheIsKeptForOneProjectAndKindOfCommand(t *testing.T) {
	eachIsolation(t, func(t *testing.T, run runner, _ bool) {
		const look = "cat $GOCACHE/built 2>/dev/null || echo cold"
		t.Setenv("GOCACHE", filepath.Join(paths.Home(), "no-real-cache"))
		project, _ := os.Getwd()
		cache, _ := run("mkdir -p $GOCACHE && echo warm >$GOCACHE/built && printf %s $GOCACHE")
		if output, _ := run(look); output != "warm\n" {
			t.Errorf("the next command: %s", output)
		}
		if output, _ := sandboxed(t, landlockABI(), Command{Script: look}); output != "cold\n" {
			t.Errorf("an open command: %s", output)
		}
		t.Chdir(testenv.Dir(t))
		if output, _ := run(look); output != "cold\n" || paths.Missing(cache) {
			t.Errorf("another project: %s", output)
		}
		if err := os.RemoveAll(project); err != nil {
			t.Fatal(err)
		}
		if run(":"); !paths.Missing(cache) {
			t.Error("the cache outlasts its project")
		}

		cache, _ = run("mkdir -p $GOCACHE && printf %s $GOCACHE")
		t.Chdir(testenv.Dir(t))
		testenv.MoveClock(t, cacheLife+time.Hour)
		if run(":"); !paths.Missing(cache) {
			t.Error("an unused cache stays")
		}
	})
}

func TestAnOverlayStartsFromTheUsersGoCache(t *testing.T) {
	eachIsolation(t, func(t *testing.T, run runner, overlaid bool) {
		users := filepath.Join(testenv.Dir(t), "go-build")
		t.Setenv("GOCACHE", users)
		testenv.Write(t, filepath.Join(users, "ab", "theirs"), "")
		before := snapshot(users)
		if output, status := run("mkdir -p $GOCACHE/ab && touch $GOCACHE/ab/ours && touch -c $GOCACHE/ab/*"); status != 0 || output != "" {
			t.Errorf("status %d: %s", status, output)
		}
		want := "ours\n"
		if overlaid {
			want += "theirs\n"
		}
		if output, _ := run("ls $GOCACHE/ab"); output != want || snapshot(users) != before {
			t.Errorf("the next command saw %q, or the real cache changed", output)
		}
		if mount, _ := run(`grep " $GOCACHE " /proc/self/mounts`); overlaid && !strings.Contains(mount, "volatile") {
			t.Errorf("the end of a command waits for the disk: %s", mount)
		}
	})
}

func TestGitReadsAnLFSRepository(t *testing.T) {
	t.Setenv("PATH", filepath.Dir(harness.Program(t, "git-lfs"))+":"+os.Getenv("PATH"))
	eachIsolation(t, func(t *testing.T, run runner, _ bool) {
		repo := testenv.Repo(t)
		t.Chdir(repo)
		testenv.Git(t, ".", "lfs", "install", "--local")
		testenv.Git(t, ".", "lfs", "track", "*.bin")
		testenv.Write(t, "big.bin", "before")
		testenv.Git(t, ".", "add", ".")
		testenv.Git(t, ".", "commit", "-m", "Add a large file")
		testenv.Write(t, "big.bin", "edited")
		before := snapshot(repo)

		const script = "git status --short && git diff"
		open, openStatus := sandboxed(t, landlockABI(), Command{Script: script})
		isolated, isolatedStatus := run(script)
		if open != isolated || !strings.Contains(open, " M big.bin") || !strings.Contains(open, "+oid sha256:") {
			t.Errorf("open:\n%s\nisolated:\n%s", open, isolated)
		}
		if openStatus != 0 || isolatedStatus != 0 || snapshot(repo) != before {
			t.Errorf("status %d and %d, or the repository changed", openStatus, isolatedStatus)
		}
	})
}
