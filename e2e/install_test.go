package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"marchas/e2e/harness"
)

const (
	installedPlugin    = "~/.local/share/marchas/plugin"
	installedHook      = "~/.local/bin/marchas-hook"
	claudeUserSettings = "~/.claude/settings.json"
	piUserSettings     = "~/.pi/agent/settings.json"
)

// installWorld needs both hosts, since install registers with all that it finds.
func installWorld(t *testing.T, home string) *harness.World {
	t.Helper()
	for _, name := range []string{"claude", "pi", "node"} {
		harness.Program(t, name)
	}
	return harness.NewWithHome(t, home)
}

// wantLazyCaps checks the main job: a shift lowers the effort on the wire.
func wantLazyCaps(t *testing.T, w *harness.World, s harness.Session) {
	t.Helper()
	before := len(w.API.Efforts())
	s.Send("/marcha lazy")
	s.Send("hello")
	if got := w.API.Efforts()[before:]; len(got) != 1 || got[0] != "medium" {
		t.Fatalf("after /marcha lazy the efforts are %v, want one medium", got)
	}
}

func wantInstalledIn(t *testing.T, w *harness.World, hosts ...harness.Host) {
	t.Helper()
	for _, host := range hosts {
		s := w.Headless(host, harness.Options{NoPlugin: true})
		wantLazyCaps(t, w, s)
		s.Close()
	}
}

// marchasTraces lists what in the home folder bears marchas's name.
func marchasTraces(w *harness.World) (found []string) {
	_ = fs.WalkDir(os.DirFS(w.Home), ".", func(path string, entry fs.DirEntry, _ error) error {
		if name := entry.Name(); name == "marchas" || strings.Contains(name, "marchas-hook") || strings.Contains(name, "hwip-auto") {
			found = append(found, path)
		}
		return nil
	})
	return found
}

func TestMakeInstallOutlivesTheCheckout(t *testing.T) {
	w := installWorld(t, "home")
	w.AddGo()
	source := w.Checkout(filepath.Join(w.Root, "my source"))
	wantText(t, w.Must("make", "-C", source, "install"),
		"Installed marchas", "Claude Code: registered", "pi: registered", "vx is not on PATH", "export PATH=", "/marcha help")
	if err := os.RemoveAll(source); err != nil {
		t.Fatal(err)
	}
	w.Hide("go")
	wantInstalledIn(t, w, harness.Claude, harness.Pi)

	w.AddPath(w.Path("~/.local/bin"))
	for _, name := range []string{"marchas-hook", "hwip-auto", "vx"} {
		wantText(t, w.Must("sh", "-c", name+" --version"), name+" 0.")
	}
	wantText(t, w.Must(installedHook, "install"), "Upgraded", "vx is on PATH")
}

func TestInstallSaysWhatTheManualShows(t *testing.T) {
	w := installWorld(t, "home")
	w.AddPath(w.Path("~/.local/bin"))
	said := w.Must("marchas-hook", "install")
	wantText(t, w.Read(harness.Source()+"/docs/install.md"), "$ marchas-hook install\n"+said+"\n```")
}

func TestUninstallRestoresTheHome(t *testing.T) {
	w := installWorld(t, "home")
	// One file is a dotfile manager's link, and both hold things that are not ours.
	w.Write("~/dotfiles/claude.json", `{"theme": "light", "fromTheFuture": [1, {"a": null}], "enabledPlugins": {"other@market": false},
		"permissions": {"deny": ["Bash(rm *)"]}, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}`)
	w.Must("sh", "-c", "mkdir ~/.claude && ln -s ~/dotfiles/claude.json ~/.claude/settings.json")
	w.SetJSON(piUserSettings, "fromTheFuture", "kept")
	w.Write("~/.local/bin/vx", "#!/bin/sh\necho another vx\n")
	w.Config("default_gear = \"lazy\"\n")
	w.Write("~/.local/state/marchas/sessions/old.json", "lazy")
	w.Write("~/.local/state/marchas-camps/one/work.txt", "unsaved work")
	settings := func() []any {
		return []any{gjson.Parse(w.Read("~/dotfiles/claude.json")).Value(), gjson.Parse(w.Read(piUserSettings)).Value()}
	}
	before := settings()

	wantText(t, w.Run("marchas-hook", "install").String(), "exit 0", "vx is not marchas's, and was left alone")
	wantText(t, w.Read("~/dotfiles/claude.json"), "marchas@marchas")
	wantText(t, w.Must(installedHook, "uninstall"), "Claude Code: unregistered", "pi: unregistered", "Kept ~/.config/marchas")
	if after := settings(); !reflect.DeepEqual(after, before) {
		t.Errorf("the settings were\n%v\nand are\n%v", before, after)
	}
	w.Must("test", "-L", w.Path(claudeUserSettings))
	wantText(t, w.Must("~/.local/bin/vx"), "another vx")
	if got, want := marchasTraces(w), []string{".config/marchas", ".local/state/marchas"}; !reflect.DeepEqual(got, want) {
		t.Errorf("left behind: %v, want %v", got, want)
	}
	if w.Exists("~/.local/share") || !w.Exists("~/.local/state/marchas/sessions/old.json") {
		t.Error("the folders made for the links should be gone, and the state kept")
	}

	wantText(t, w.Must("marchas-hook", "uninstall", "--purge"), "not installed", "Removed ~/.config/marchas", "marchas-camps")
	if left := marchasTraces(w); len(left) > 0 || w.Read("~/.local/state/marchas-camps/one/work.txt") != "unsaved work" {
		t.Errorf("after a purge there is %v", left)
	}
}

func TestUpgradeUnderOpenSessions(t *testing.T) {
	w := installWorld(t, "home")
	w.Must("marchas-hook", "install")
	// An older release: other binaries, and a file that the new one does not have.
	hook := installedPlugin + "/bin/marchas-hook"
	current := w.Read(hook)
	w.Must("sh", "-c", `printf older >> "$0"`, w.Path(hook))
	w.Write(installedPlugin+"/hosts/retired.ts", "export {}\n")
	w.SetJSON(installedPlugin+"/.marchas-bundle/files.json", "files.-1", "hosts/retired.ts")
	settings := w.Read(claudeUserSettings) + w.Read(piUserSettings)

	var sessions []harness.Session
	for _, host := range []harness.Host{harness.Claude, harness.Pi} {
		s := w.Headless(host, harness.Options{NoPlugin: true})
		wantLazyCaps(t, w, s)
		sessions = append(sessions, s)
	}
	wantText(t, w.Must("marchas-hook", "install"), "Upgraded")
	if w.Read(hook) != current || w.Exists(installedPlugin+"/hosts/retired.ts") {
		t.Error("the older release's files are still there")
	}
	if got := w.Read(claudeUserSettings) + w.Read(piUserSettings); got != settings {
		t.Errorf("the upgrade changed the settings from\n%s\nto\n%s", settings, got)
	}
	for _, s := range sessions {
		s.Send("still there?")
		if last := w.API.Last(); last.Effort() != "medium" || !strings.Contains(last.Tail(), "still there?") {
			t.Errorf("after the upgrade an open session sent %s", last)
		}
	}
}

func TestUpgradeLeavesAPluginSwitchedOff(t *testing.T) {
	w := installWorld(t, "home")
	w.Hide("pi")
	wantText(t, w.Must("marchas-hook", "install"), "pi: not found", "start claude and")
	w.Must("claude", "plugin", "disable", "marchas@marchas")
	wantText(t, w.Run("marchas-hook", "install").String(), "exit 0", "claude plugin enable marchas@marchas")
	if on := gjson.Get(w.Read(claudeUserSettings), `enabledPlugins.marchas\@marchas`); on.Raw != "false" {
		t.Errorf("the plugin's switch is %q", on.Raw)
	}
	w.Must(installedHook, "uninstall")
	if w.Exists(claudeUserSettings) {
		t.Errorf("there was no settings file, and now there is: %s", w.Read(claudeUserSettings))
	}
}

func TestInstallLeavesBrokenSettingsAlone(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		const broken = "{\n  \"theme\": \"dark\",\n}\n"
		file := harness.Pick(host, claudeUserSettings, piUserSettings)
		w := installWorld(t, "home")
		w.Write(file, broken)
		wantText(t, w.Run("marchas-hook", "install").String(),
			"exit 1", w.Path(file)+":3 is not valid JSON", harness.Pick(host, "pi: registered", "Claude Code: registered"))
		if w.Read(file) != broken {
			t.Fatalf("the file is now %q", w.Read(file))
		}

		// As an editor on Windows saves it.
		w.Write(file, "\ufeff{\r\n  \"theme\": \"dark\"\r\n}\r\n")
		w.Must("marchas-hook", "install")
		mended := w.Read(file)
		wantText(t, mended, "marchas", `"theme": "dark"`)

		w.Write(file, mended+"oops")
		wantText(t, w.Run("marchas-hook", "uninstall").String(), "exit 1", "still registered", w.Path(file))
		if w.Read(file) != mended+"oops" || !w.Exists(installedPlugin+"/bin/marchas-hook") {
			t.Error("a plugin that is still registered lost its files, or the settings were touched")
		}
	})
}

func TestInstallFollowsMovedFolders(t *testing.T) {
	w := installWorld(t, "home")
	w.Must("sh", "-c", "cd && mkdir cc && mv .claude.json cc && mv .pi/agent pp")
	for name, dir := range map[string]string{"CLAUDE_CONFIG_DIR": "cc", "PI_CODING_AGENT_DIR": "pp", "XDG_DATA_HOME": "data", "XDG_BIN_HOME": "programs"} {
		w.Setenv(name, w.Path("~/"+dir))
	}
	w.Must("marchas-hook", "install")
	wantText(t, w.Read("~/cc/settings.json"), "data/marchas/plugin")
	wantText(t, w.Read("~/pp/settings.json"), "data/marchas/plugin")
	w.Must("~/programs/marchas-hook", "uninstall")
	if left := marchasTraces(w); len(left) > 0 || w.Exists("~/.local") || w.Exists("~/cc/settings.json") {
		t.Errorf("left behind: %v", left)
	}
}
