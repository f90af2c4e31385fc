package host

import (
	"path/filepath"
	"testing"

	"marchas/internal/host/tool"
	"marchas/internal/sys/paths"
)

func TestAHostThatIsNotInTheTableCanDoNothing(t *testing.T) {
	other := Named("cursor")
	if other.SendsEvents || other.RewritesModel || other.SandboxBy != NoSandbox {
		t.Errorf("got %+v", other)
	}
	if call := other.Call("Task", "/"); call.Job != tool.Delegate || !call.Unguarded {
		t.Errorf("its subagents count as guarded: %+v", call)
	}
}

func TestANameIsReadInAnyCase(t *testing.T) {
	for name, want := range map[string]*Host{"": Claude, "Claude": Claude, "PI": Pi, "opencode": Opencode} {
		if got := Named(name); got != want {
			t.Errorf("%q: got %s", name, got.Name)
		}
	}
}

func TestEachHostHasItsOwnKeys(t *testing.T) {
	if !Pi.Takes("ctrl+shift+p") || Claude.Takes("ctrl+shift+p") || Pi.Takes("f5") {
		t.Error("the hosts' own keys are misjudged")
	}
}

func TestHostFoldersAreWhereTheHostsLook(t *testing.T) {
	for _, row := range []struct{ setting, claude, pi string }{
		{"", paths.Home() + "/.claude/a", paths.Home() + "/.pi/agent/a"},
		{"/x", "/x/a", "/x/a"},
		{"~/x", "~/x/a", paths.Home() + "/x/a"},
		{"~", "~/a", paths.Home() + "/a"},
	} {
		t.Setenv("CLAUDE_CONFIG_DIR", row.setting)
		t.Setenv("PI_CODING_AGENT_DIR", row.setting)
		if Claude.UserPath("a") != filepath.Clean(row.claude) || Pi.UserPath("a") != filepath.Clean(row.pi) {
			t.Errorf("%q: got %s and %s", row.setting, Claude.UserPath("a"), Pi.UserPath("a"))
		}
	}
}
