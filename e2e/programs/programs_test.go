package programs

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// bareMachine has an empty cache, and only the given scripts on PATH.
func bareMachine(t *testing.T, scripts map[string]string) {
	t.Helper()
	developers, bin := cache, t.TempDir()
	cache = t.TempDir()
	t.Cleanup(func() { cache = developers })
	t.Setenv("PATH", bin)
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
}

func TestInstallFetchesOnceAndNeverTakesAHostFromPath(t *testing.T) {
	bareMachine(t, map[string]string{
		"claude": "",
		"npm":    `mkdir -p "$3/node_modules/.bin"; touch "$3/node_modules/.bin/claude"; echo "$*" >>"$3/../fetched"`,
	})
	if _, err := Path("claude"); err == nil || !strings.Contains(err.Error(), "make tools") {
		t.Errorf("before installing: %v", err)
	}
	var together sync.WaitGroup
	for range 3 {
		together.Go(func() {
			if err := Install([]string{"claude"}, io.Discard); err != nil {
				t.Error(err)
			}
		})
	}
	together.Wait()
	fetched, _ := os.ReadFile(filepath.Join(cache, "fetched"))
	if path, _ := Path("claude"); strings.Count(string(fetched), "@anthropic-ai/claude-code@2.") != 1 || !strings.HasPrefix(path, cache) {
		t.Errorf("found %s after fetching %q", path, fetched)
	}
}

func TestInstallWithoutMicromamba(t *testing.T) {
	bareMachine(t, map[string]string{"gh": ""})
	if err := Install([]string{"gh"}, io.Discard); err != nil {
		t.Errorf("a gh on PATH should do: %v", err)
	}
}

func TestInstallNamesAllThatIsMissingBeforeItFetches(t *testing.T) {
	bareMachine(t, map[string]string{"npm": "", "tmux": ""})
	var progress strings.Builder
	const want = "install micromamba, or else these with your package manager: gh, ntfy, ripgrep, zsh, fish, git-lfs, bubblewrap, socat"
	if err := Install(Names(), &progress); err == nil || err.Error() != want || progress.Len() > 0 {
		t.Errorf("got %v after %q", err, &progress)
	}
	bareMachine(t, nil)
	if err := Install([]string{"pi", "gh"}, io.Discard); err == nil || !strings.HasPrefix(err.Error(), "install npm, to fetch pi; and install micromamba") {
		t.Errorf("without npm: %v", err)
	}
}
