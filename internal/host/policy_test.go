package host

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPolicyThatForbidsHooks(t *testing.T) {
	const forbids, allows = `{"allowManagedHooksOnly":true}`, `{"allowManagedHooksOnly":false}`
	for want, files := range map[string]map[string]string{
		"allowManagedHooksOnly in managed-settings.json":     {"managed-settings.json": "\ufeff" + forbids, "managed-settings.d/a.json": `{"cleanupPeriodDays":30}`},
		"allowManagedHooksOnly in managed-settings.d/b.json": {"managed-settings.d/a.json": allows, "managed-settings.d/b.json": forbids},
		"disableAllHooks in remote.json":                     {"remote.json": `{"disableAllHooks":true}`},
		"":                                                   {"managed-settings.json": forbids, "managed-settings.d/a.json": allows, "managed-settings.d/b.json.off": forbids},
	} {
		folder := t.TempDir()
		if err := os.Mkdir(filepath.Join(folder, "managed-settings.d"), 0o700); err != nil {
			t.Fatal(err)
		}
		for name, content := range files {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got := readPolicy(folder, filepath.Join(folder, "remote.json")).ForbidsHooks(); strings.ReplaceAll(got, folder+"/", "") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
