package e2e

import (
	"strings"
	"testing"

	"marchas/e2e/harness"
)

// Every profile loads the one plugin folder, so none may be left pointing at it.
func TestUninstallReachesEveryProfile(t *testing.T) {
	w := installWorld(t, "home")
	w.Write("~/work/settings.json", `{"theme": "light"}`)
	w.Must("marchas-hook", "install")
	// The first folder is relative, and the second is deleted before the uninstall.
	w.Must("sh", "-c", `cd && CLAUDE_CONFIG_DIR=work PI_CODING_AGENT_DIR=~/gone "$0" install`, harness.Binary(t, "marchas-hook"))
	wantText(t, w.Read("~/work/settings.json"), "marchas@marchas")
	w.Must("rm", "-r", w.Path("~/gone"))

	// A profile that can't be unregistered keeps the plugin's files.
	registered := w.Read("~/work/settings.json")
	w.Write("~/work/settings.json", registered+"oops")
	wantText(t, w.Run("marchas-hook", "uninstall").String(), "exit 1", "Claude Code: unregistered", "still registered with Claude Code in ~/work")
	if !w.Exists(installedPlugin + "/bin/marchas-hook") {
		t.Error("a profile still loads the plugin, whose files are gone")
	}

	w.Write("~/work/settings.json", registered)
	wantText(t, w.Must("marchas-hook", "uninstall"), "Claude Code in ~/work: unregistered")
	if got := strings.Join(strings.Fields(w.Read("~/work/settings.json")), ""); got != `{"theme":"light"}` {
		t.Errorf("the profile's settings are %s", got)
	}
	if left := marchasTraces(w); len(left) > 0 || w.Exists("~/gone") {
		t.Errorf("left behind: %v", left)
	}
}

func TestInstallNamesTheSettingThatClaudeCodeRejects(t *testing.T) {
	w := installWorld(t, "home")
	w.Hide("pi")
	w.SetJSON(claudeUserSettings, "cleanupPeriodDays", "77")
	wantText(t, w.Run("marchas-hook", "install").String(), "exit 1", w.Path(claudeUserSettings), `"cleanupPeriodDays" is not valid`)
	settings := w.Read(claudeUserSettings)
	wantFinding(t, w, "problem", "claude", "cleanupPeriodDays", "mend that value")
	if got := w.Read(claudeUserSettings); got != settings {
		t.Errorf("doctor changed the settings to %s", got)
	}
	w.SetJSON(claudeUserSettings, "cleanupPeriodDays", 77)
	wantText(t, w.Must("marchas-hook", "install"), "Claude Code: registered")
	wantInstalledIn(t, w, harness.Claude)
}

func TestInstallLeavesSettingsInAnotherEncodingAlone(t *testing.T) {
	const latin1, utf16 = "{\"language\": \"espa\xf1ol\"}", "\xff\xfe{\x00}\x00"
	w := installWorld(t, "home")
	w.Write(claudeUserSettings, latin1)
	w.Write(piUserSettings, utf16)
	wantText(t, w.Run("marchas-hook", "install").String(), "exit 1", "settings.json:1 is not UTF-8", "UTF-16 that pi cannot read")
	if w.Read(claudeUserSettings) != latin1 || w.Read(piUserSettings) != utf16 {
		t.Error("a settings file was changed")
	}
}
