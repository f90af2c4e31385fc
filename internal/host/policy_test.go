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
		"strictPluginOnlyCustomization in remote.json":       {"remote.json": `{"strictPluginOnlyCustomization":["skills","hooks"]}`},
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

func TestPolicyAgainstRuns(t *testing.T) {
	const (
		modsOnly = `"pluginConfigs":{"cc-plugin-sec-default@builtin":{"options":{"allowManagedModsOnly":`
		deployed = `"enabledPlugins":{"marchas@acme":true},"extraKnownMarketplaces":{"acme":{}},`
	)
	for settings, want := range map[string]string{
		`"cleanupPeriodDays":30`:                               "",
		`"strictPluginOnlyCustomization":true`:                 "",
		`"allowedMcpServers":[]`:                               "allowedMcpServers",
		`"deniedMcpServers":[{"serverName":"other"}]`:          "",
		`"deniedMcpServers":[{"serverName":"marchas"}]`:        "deniedMcpServers",
		`"permissions":{"deny":["mcp__marchas_other","Bash"]}`: "",
		`"permissions":{"deny":["mcp__marchas__*"]}`:           "permissions.deny",
		`"enabledPlugins":{"marchas@a.b":false}`:               "enabledPlugins",
		`"enabledPlugins":{"other@marchas":false}`:             "",
		modsOnly + `"yes"}}}`:                                  "allowManagedModsOnly",
		modsOnly + `false}}}`:                                  "",
		deployed + modsOnly + `true}}}`:                        "",
		deployed + `"allowManagedHooksOnly":true`:              "",
		deployed + `"allowedMcpServers":[]`:                    "",
		deployed + `"disableAllHooks":true`:                    "disableAllHooks",
	} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, "managed-settings.json"), []byte("\ufeff{\r\n"+settings+"\r\n}\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, _, _ := strings.Cut(readPolicy(folder, "").ForbidsRuns(), " in "); got != want {
			t.Errorf("%s: got %q, want %q", settings, got, want)
		}
	}
}
