package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

var (
	mainLoop = Caller{Session: "s"}
	subagent = Caller{Session: "s", Agent: "a1"}
)

func announceWorld(t *testing.T) (expect func(Caller, string, bool), runs func(command, want string)) {
	testenv.Home(t)
	t.Setenv("AI_AGENT", "")
	expect = func(caller Caller, command string, isolated bool) {
		mode := Open
		if isolated {
			mode = Isolated
		}
		if t.Helper(); Expect(caller, command, mode) != nil {
			t.Fatal("no announcement")
		}
	}
	return expect, func(command, want string) {
		t.Helper()
		if got := Decide("s", ClaudeScript(command, "/tmp/claude-1-cwd")); got != want {
			t.Errorf("%q runs %s, want %s", command, got, want)
		}
	}
}

func TestAnAnnouncementIsGoodForOneCallOfOneSession(t *testing.T) {
	expect, runs := announceWorld(t)
	runs("ls", "unrestricted")
	expect(Caller{Session: "../other"}, "ls", false)
	runs("ls", "unrestricted")
	expect(mainLoop, "ls", false)
	expect(mainLoop, "make", true)
	if got := Decide("s", "ls"); got != "unrestricted" {
		t.Errorf("a hook with the same command runs %s", got)
	}
	runs("ls", "open")
	runs("make", "closed")
	runs("ls", "unrestricted")
}

func TestParallelIdenticalCallsEachGetAnAnnouncement(t *testing.T) {
	announceWorld(t)
	var group sync.WaitGroup
	var free atomic.Int32
	for range 100 {
		group.Go(func() {
			if Expect(mainLoop, "ls", Open) != nil || Decide("s", ClaudeScript("ls", "/tmp/claude-1-cwd")) != "open" {
				free.Add(1)
			}
			Prune()
		})
	}
	if group.Wait(); free.Load() > 0 {
		t.Errorf("%d calls ran free", free.Load())
	}
}

func TestAnUnrecognisedCallFailsClosed(t *testing.T) {
	expect, runs := announceWorld(t)
	expect(mainLoop, "make", true)
	runs("wrapper make", "closed")
	if got := Decide("", ClaudeScript("make -j", "/tmp/claude-1-cwd")); got != "closed" {
		t.Errorf("with no session id it runs %s", got)
	}
	t.Setenv("AI_AGENT", "claude-code_9_agent")
	if got := Decide("s", `some new form "make"`); got != "closed" {
		t.Errorf("a script of a new form runs %s", got)
	}
}

func TestADeniedCallLeavesNothingBehind(t *testing.T) {
	expect, runs := announceWorld(t)
	expect(mainLoop, "make", true)
	expect(mainLoop, "ls", false)
	ExpectUnrestricted(mainLoop, "make")
	runs("make", "unrestricted")

	expect(mainLoop, "make", true)
	expect(mainLoop, "in the background", true)
	Expire(mainLoop)
	runs("touch mine", "unrestricted")
	runs("in the background", "closed")
	testenv.MoveClock(t, time.Minute)
	runs("make", "unrestricted")
}

func TestARestrictedSubagentOutlastsTheSwitch(t *testing.T) {
	expect, runs := announceWorld(t)
	expect(subagent, "ls", false)
	Expire(mainLoop)
	ExpectUnrestricted(mainLoop, "touch a")
	runs("touch a", "unrestricted")
	ExpectUnrestricted(mainLoop, "ls")
	runs("ls", "open")
	runs("ls", "open")
	runs("ls", "unrestricted")
}

func TestAReadOutsideTheSandboxLeavesAWaitingCallInIt(t *testing.T) {
	expect, runs := announceWorld(t)
	expect(mainLoop, "make test", true)
	ExpectOutside(mainLoop, "ls")
	runs("ls", "unrestricted")
	testenv.MoveClock(t, time.Hour)
	runs("make test", "closed")
}

func TestAnnouncementsExpire(t *testing.T) {
	expect, runs := announceWorld(t)
	expect(mainLoop, "ls", false)
	expect(subagent, "ls", false)
	testenv.MoveClock(t, 72*time.Hour)
	runs("ls", "open")
	testenv.MoveClock(t, announcementLife+time.Hour)
	Prune()
	if left := sessionDirs(); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAStoredAnnouncementIsRead(t *testing.T) {
	_, runs := announceWorld(t)
	testenv.Write(t, paths.State(strings.TrimSpace(testenv.Read(t, "testdata/ticket-v1.txt"))), "")
	runs("make", "closed")
	runs("make", "unrestricted")
}

func TestExpectReportsAnUnusableStateFolder(t *testing.T) {
	_, runs := announceWorld(t)
	testenv.Write(t, paths.State(), "a file")
	if Expect(mainLoop, "ls", Open) == nil {
		t.Error("no error")
	}
	runs("ls", "unrestricted")
}

func TestPrefixPathLinksToThisBinary(t *testing.T) {
	announceWorld(t)
	stale := paths.State("sandbox/links/old")
	if os.MkdirAll(stale, 0o700) != nil || os.Symlink("/nowhere", filepath.Join(stale, PrefixName)) != nil {
		t.Fatal("no stale link")
	}
	self, _ := os.Executable()
	for range 2 {
		link, err := PrefixPath()
		if target, _ := os.Readlink(link); err != nil || target != self || !IsPrefix(link) {
			t.Errorf("%s leads to %s: %v", link, target, err)
		}
	}
	if _, err := os.Stat(stale); err == nil {
		t.Error("the link of a removed installation stays")
	}
}

func FuzzReadScript(f *testing.F) {
	for _, command := range []string{"ls", "", "'", "'a'", `a'"'"'b`, `"'"`, "cat <<'E'\nx\nE", "a && pwd -P >| /etc/cwd", "' && eval 'b"} {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		readScript(command)
		s := readScript(ClaudeScript(command, "'/a b/claude-1-cwd'"))
		if !s.hasCommand || s.command != command || s.cwdFile != "/a b/claude-1-cwd" {
			t.Errorf("read as %+v", s)
		}
	})
}
