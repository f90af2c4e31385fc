package paths

import (
	"os"
	"path/filepath"
	"testing"
)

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

func TestWithin(t *testing.T) {
	for dir, want := range map[string]bool{"/a/bc": true, "/a": true, "/": true, "/a/b": false, "/a/bc/d": false, "": false} {
		if got := Within("/a/bc", dir); got != want {
			t.Errorf("in %q: %v", dir, got)
		}
	}
}
