package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// HarmlessPolicy forbids nothing. That it exists is enough for Claude Code to skip some of a module's hooks.
const HarmlessPolicy = `{"cleanupPeriodDays":30}`

const managedSubtest = "managed"

// Managed runs a test again as on a company's machine: its worlds have [HarmlessPolicy], and [EachHost]
// leaves pi out. MARCHAS_TEST_MANAGED=1 does that to every test.
func Managed(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	t.Run(managedSubtest, test)
}

func isManaged(t T) bool {
	named, ok := t.(interface{ Name() string })
	return os.Getenv("MARCHAS_TEST_MANAGED") != "" || (ok && strings.Contains(named.Name()+"/", "/"+managedSubtest+"/"))
}

// Manage gives the programs that start from now on these managed settings of Claude Code's. Their path is
// fixed, so each program gets a mount namespace of its own, and the machine's /etc stays as it is.
func (w *World) Manage(settings string) {
	w.t.Helper()
	w.launcher = nil
	w.launcher = w.PolicyLauncher(settings)
}

// PolicyLauncher is the start of a command line whose program alone sees these managed settings.
// The test is skipped where there are no private mount namespaces.
func (w *World) PolicyLauncher(settings string) []string {
	w.t.Helper()
	layer, script := filepath.Join(w.Root, "policy"), filepath.Join(w.Root, "under-policy")
	w.Write(filepath.Join(layer, "claude-code", "managed-settings.json"), settings)
	w.Write(script, "#!/bin/sh\nmount -t overlay -o 'lowerdir="+layer+":/etc' none /etc && exec \"$@\"\n")
	launcher := []string{"/usr/bin/env", "unshare", "--user", "--map-root-user", "--mount", script}
	if result := w.Run(launcher[0], append(launcher[1:], "true")...); result.Code != 0 {
		w.t.Skipf("no private mount namespace here: %s", result)
	}
	return launcher
}
