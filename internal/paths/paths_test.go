package paths

import (
	"os"
	"path/filepath"
	"testing"
)

func TestHostFoldersAreWhereTheHostsLook(t *testing.T) {
	for _, row := range []struct{ setting, claude, pi string }{
		{"", Home() + "/.claude/a", Home() + "/.pi/agent/a"},
		{"/x", "/x/a", "/x/a"},
		{"~/x", "~/x/a", Home() + "/x/a"},
		{"~", "~/a", Home() + "/a"},
	} {
		t.Setenv("CLAUDE_CONFIG_DIR", row.setting)
		t.Setenv("PI_CODING_AGENT_DIR", row.setting)
		if Claude("a") != filepath.Clean(row.claude) || Pi("a") != filepath.Clean(row.pi) {
			t.Errorf("%q: got %s and %s", row.setting, Claude("a"), Pi("a"))
		}
	}
}

func TestLinks(t *testing.T) {
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Fatal(err)
	}
	if !Same(dir, link) || Same(dir, filepath.Dir(link)) {
		t.Error("a link is the same as its target, and as nothing else")
	}
	if err := os.Remove(dir); err != nil {
		t.Fatal(err)
	}
	if !Missing(dir) || Missing(link) || Same(dir, link) || !Same(dir, dir) {
		t.Error("a dangling link is there, and leads nowhere")
	}
}
