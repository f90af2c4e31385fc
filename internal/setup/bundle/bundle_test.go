package bundle

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"marchas/internal/sys/testenv"
)

func binaries(t *testing.T, release string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range Programs() {
		testenv.Write(t, filepath.Join(dir, name), name+" "+release)
	}
	return dir
}

func mustWrite(t *testing.T, dir, from string) {
	t.Helper()
	if err := Write(dir, from); err != nil {
		t.Error(err)
	}
}

func TestWriteMakesAWholePlugin(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "plugin")
	mustWrite(t, dir, binaries(t, "1"))
	for name, executable := range map[string]bool{
		"bin/vx": true, "bin/marchas-hook": true, "hosts/build.sh": true,
		"hooks.json": false, "agents/planner.md": false, ".claude-plugin/plugin.json": false,
	} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || executable != (info.Mode()&0o111 == 0o111) {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	testenv.Write(t, filepath.Join(dir, "hooks.json"), "{}")
	if names, err := Differing(dir); err != nil || !slices.Equal(names, []string{"hooks.json"}) {
		t.Errorf("differing: %v, %v", names, err)
	}
}

func TestWriteRefusesAndChangesNothing(t *testing.T) {
	foreign := t.TempDir()
	testenv.Write(t, filepath.Join(foreign, "package.json"), "mine")
	err := Write(foreign, binaries(t, "1"))
	if entries, _ := os.ReadDir(foreign); err == nil || len(entries) != 1 || testenv.Read(t, filepath.Join(foreign, "package.json")) != "mine" {
		t.Errorf("a foreign folder: %v, and it holds %v", err, entries)
	}
	if err := Remove(foreign); err != nil || testenv.Read(t, filepath.Join(foreign, "package.json")) != "mine" {
		t.Errorf("removing a foreign folder: %v", err)
	}

	dir := filepath.Join(t.TempDir(), "plugin")
	err = Write(dir, t.TempDir())
	if _, statErr := os.Stat(dir); err == nil || !strings.Contains(err.Error(), "hwip-auto") || statErr == nil {
		t.Errorf("without the binaries: %v, %v", err, statErr)
	}
}

func TestStoredManifestSaysWhatToTakeAway(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "plugin")
	testenv.Write(t, manifestOf(dir).Path, testenv.Read(t, "testdata/files-v1.json"))
	for _, name := range []string{"retired/old.ts", "notes.txt", "../outside"} {
		testenv.Write(t, filepath.Join(dir, name), "text")
	}
	mustWrite(t, dir, binaries(t, "2"))
	if _, err := os.Stat(filepath.Join(dir, "retired")); err == nil {
		t.Error("a file of the older bundle stayed")
	}
	if err := Remove(dir); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || entries[0].Name() != "notes.txt" || testenv.Read(t, parent+"/outside") != "text" {
		t.Errorf("only the person's file should be left, not %v", entries)
	}
}

// An open session may start the hook at any moment of an upgrade.
func TestBinaryIsWholeThroughoutUpgrades(t *testing.T) {
	dir := t.TempDir()
	hook := filepath.Join(dir, "bin", "marchas-hook")
	mustWrite(t, dir, binaries(t, "0"))
	var writers sync.WaitGroup
	for _, release := range []string{"1", "2", "3", "4"} {
		from := binaries(t, release)
		writers.Go(func() { mustWrite(t, dir, from) })
	}
	done := make(chan struct{})
	go func() {
		writers.Wait()
		close(done)
	}()
	for {
		info, statErr := os.Stat(hook)
		if data, err := os.ReadFile(hook); statErr != nil || err != nil || info.Mode()&0o100 == 0 || len(data) != len("marchas-hook 0") {
			t.Errorf("the hook is %q: %v, %v", data, statErr, err)
		}
		select {
		case <-done:
			if vx := testenv.Read(t, filepath.Join(dir, "bin", "vx")); "marchas-hook"+vx[2:] != testenv.Read(t, hook) {
				t.Errorf("%q is beside %q", vx, testenv.Read(t, hook))
			}
			return
		default:
		}
	}
}
