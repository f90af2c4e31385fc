package main

import (
	"path/filepath"
	"strings"
	"testing"

	"marchas/internal/sys/testenv"
)

func TestALibraryNeedsANotice(t *testing.T) {
	root := t.TempDir()
	inner := filepath.Join(root, "inner")
	testenv.Write(t, filepath.Join(inner, "license.go"), "package inner\n")
	l := library{root, map[string]bool{root: true, inner: true}}
	if got, err := l.notices("lib v1"); err == nil {
		t.Errorf("without a licence: %q", got)
	}
	testenv.Write(t, filepath.Join(root, "Licence.md"), "The terms.")
	testenv.Write(t, filepath.Join(inner, "NOTICE"), "Further terms.")
	got, err := l.notices("lib v1")
	for _, want := range []string{"lib v1: Licence.md\n", "The terms.", "lib v1: inner/NOTICE\n", "Further terms."} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %q (%v)", want, got, err)
		}
	}
}
