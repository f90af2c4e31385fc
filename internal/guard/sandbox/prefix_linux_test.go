//go:build amd64 || arm64

package sandbox_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"marchas/internal/cmd/hookcmd"
	"marchas/internal/guard/sandbox"
	"marchas/internal/sys/testenv"
)

// TestMain lets the test binary stand in for marchas-hook.
func TestMain(m *testing.M) {
	if status, ok := sandbox.Main(os.Args); ok {
		os.Exit(status)
	}
	switch {
	case len(os.Args) > 1 && os.Args[1] == "sandbox":
		os.Exit(hookcmd.Main())
	case len(os.Args) == 4 && os.Args[1] == "probe":
		if err := sandbox.Probe(os.Args[2], os.Args[3]); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func prefixWorld(t *testing.T) (prefix, cwdFile string) {
	if err := sandbox.Support().Check(false); err != nil {
		t.Skip(err)
	}
	testenv.Home(t)
	t.Chdir(testenv.Dir(t))
	t.Setenv("TMPDIR", testenv.Dir(t))
	t.Setenv("AI_AGENT", "")
	t.Setenv("CLAUDE_CODE_SESSION_ID", "s")
	prefix, err := sandbox.PrefixPath()
	if err != nil {
		t.Fatal(err)
	}
	return prefix, filepath.Join(testenv.Dir(t), "claude-1-cwd")
}

func output(t *testing.T, argv ...string) (string, int) {
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Stdin = strings.NewReader("input")
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestPrefix(t *testing.T) {
	for _, through := range []string{"no prefix", "the user's prefix", "an inherited prefix"} {
		t.Run(through, func(t *testing.T) {
			prefix, cwdFile := prefixWorld(t)
			switch through {
			case "the user's prefix":
				own := filepath.Join(testenv.Dir(t), "my prefix")
				if err := os.WriteFile(own, []byte("echo call >>"+own[:len(own)-7]+".log; exec bash -c \"$1\"\n"), 0o700); err != nil {
					t.Fatal(err)
				}
				t.Setenv(sandbox.UserPrefixVariable, own)
				defer func() {
					if log := testenv.Read(t, own[:len(own)-7]+".log"); log != strings.Repeat("call\n", 4) {
						t.Errorf("it saw %q", log)
					}
				}()
			case "an inherited prefix":
				t.Setenv(sandbox.UserPrefixVariable, prefix)
			}

			const command = "echo 'x' >made; cd /"
			for _, announced := range []string{command, "false"} {
				if err := sandbox.Expect(sandbox.Caller{Session: "s"}, announced, sandbox.Open); err != nil {
					t.Fatal(err)
				}
			}
			if out, status := output(t, prefix, "cat; : >by-hook; exit 2"); out != "input" || status != 2 || !exists("by-hook") {
				t.Errorf("a hook: %d %q", status, out)
			}
			if out, status := output(t, prefix, sandbox.ClaudeScript("false", cwdFile)); status != 1 || out != "" || exists(cwdFile) {
				t.Errorf("a failing call: %d %q", status, out)
			}
			if out, status := output(t, prefix, sandbox.ClaudeScript(command, cwdFile)); exists("made") || status != 0 || testenv.Read(t, cwdFile) != "/\n" {
				t.Errorf("a restricted call: %d %q", status, out)
			}
			if out, _ := output(t, prefix, sandbox.ClaudeScript(command, cwdFile)); !exists("made") || out != "" {
				t.Errorf("the person's own command: %q", out)
			}
		})
	}
}

func TestWrapKeepsTheCommandWhole(t *testing.T) {
	prefixWorld(t)
	self, _ := os.Executable()
	out, status := output(t, "bash", "-c", sandbox.Wrap(self, "cat - <(cat <<'E'\n'$a' \"b\" \\ !\nE\n) # '; : >made\n{ : >made; } 2>&-; exit 3", sandbox.Open))
	if out != "input'$a' \"b\" \\ !\n" || status != 3 || exists("made") {
		t.Errorf("%d %q", status, out)
	}
}

func TestTheUsersFunctionsAndAliasesRunInTheSandbox(t *testing.T) {
	prefixWorld(t)
	self, _ := os.Executable()
	for setup, command := range map[string]string{
		"greet() { echo \"it's $1\"; { : >made; } 2>&-; }\nshopt -s expand_aliases\nalias hi='greet \"me\"'": "hi; exit 3",
		"set -eu": `echo "it's me"; exit 3`,
	} {
		out, status := output(t, "bash", "-c", setup+"\n"+sandbox.WrapAfterSetup(self, command, sandbox.Open))
		if out != "it's me\n" || status != 3 || exists("made") {
			t.Errorf("after %q: %d %q", setup, status, out)
		}
	}
}

func TestASignalReachesTheCommand(t *testing.T) {
	prefixWorld(t)
	self, _ := os.Executable()
	cmd := exec.CommandContext(t.Context(), self, "sandbox", "-c", "echo $TMPDIR; exec sleep 600")
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	scratch, _ := bufio.NewReader(stdout).ReadString('\n')
	if scratch = strings.TrimSpace(scratch); !exists(scratch) {
		t.Fatalf("no scratch folder %q", scratch)
	}
	_ = cmd.Process.Signal(syscall.SIGTERM)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 143 || exists(scratch) {
		t.Errorf("it ended with %v", cmd.ProcessState)
	}
}
