package e2e

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"marchas/e2e/harness"
)

// wantFinding runs doctor, which must fail exactly if the finding sought is a problem.
func wantFinding(t *testing.T, w *harness.World, status, check, detail, fix string) {
	t.Helper()
	result := w.Run("marchas-hook", "doctor", "--json")
	found := false
	for _, f := range gjson.Get(result.Stdout, "checks").Array() {
		if f.Get("status").String() == "problem" && f.Get("fix").String() == "" {
			t.Errorf("a problem without a fix: %s", f)
		}
		found = found || (f.Get("status").String() == status && f.Get("check").String() == check &&
			strings.Contains(f.Get("detail").String(), detail) && strings.Contains(f.Get("fix").String(), fix))
	}
	if healthy := status != "problem"; !found || healthy != (result.Code == 0) || healthy != gjson.Get(result.Stdout, "ok").Bool() {
		t.Errorf("want %s in %s with %q and the fix %q, got %s", status, check, detail, fix, result)
	}
}

func TestDoctorChecksTheHosts(t *testing.T) {
	w := installWorld(t, "home")
	wantFinding(t, w, "problem", "plugin", "no host loads marchas", "marchas-hook install")
	w.Must("marchas-hook", "install")
	wantText(t, w.Must("marchas-hook", "doctor"), "Claude Code 2.1.358 loads", "pi 1.10.0 loads", "adapters match", "barrier", "No problems")

	w.Write("~/guard/index.js", "export default () => {}")
	w.Must("pi", "install", w.Path("~/guard"))
	wantFinding(t, w, "note", "pi", "guard", "move marchas to the end")

	w.Write("~/.pi/agent/extensions/clone/package.json", `{"name": "marchas"}`)
	wantFinding(t, w, "problem", "pi", "a second copy", "extensions/clone")
	w.Must("rm", "-r", w.Path("~/.pi/agent/extensions"))
	w.Must("pi", "remove", w.Path(installedPlugin))
	wantFinding(t, w, "problem", "pi", "lost its registration", "marchas-hook install")
	w.Hide("pi")

	w.Write(w.Bin+"/claude", "#!/bin/sh\n[ \"$1\" = --version ] && echo '2.1.99 (Claude Code)' && exit\nexec "+harness.Program(t, "claude")+" \"$@\"\n")
	wantFinding(t, w, "note", "claude", "effort and model are not rewritten", "2.1.287")
	w.SetJSON(claudeUserSettings, "disableAllHooks", true)
	wantFinding(t, w, "problem", "claude", "disableAllHooks", "take that setting out")
	w.Write(claudeUserSettings, "[]")
	wantFinding(t, w, "problem", "claude", "settings.json", "mend")
	w.Hide("claude")
	wantFinding(t, w, "problem", "hosts", "no host", "install Claude Code or pi")
}

func TestDoctorChecksAllElse(t *testing.T) {
	w := installWorld(t, "home")
	harness.Program(t, "gh")
	w.Hide("pi")
	w.Must("marchas-hook", "install")
	for _, fault := range []struct{ file, content, check, detail, fix string }{
		{installedPlugin + "/hosts/pi/marchas.ts", "// older\n", "plugin", "does not match its binary: hosts/pi/marchas.ts", "install"},
		{installedPlugin + "/bin/vx", "#!/bin/sh\necho vx 0.0.1\n", "plugin", "different versions", "install"},
		{"~/.config/marchas/config.toml", "\ndefault_geer = \"lazy\"\n", "config", "config.toml:2", "edit"},
		{".marchas.toml", "[verify\n", "config", ".marchas.toml:", "edit"},
		{".pi/agents/odd.md", "---\nname: odd\ndescription: Odd\nthinking: enormous\n---\nHello\n", "agents", "odd.md:4", "edit"},
		{"~/.local/state/marchas", "a file in the folder's place", "state", "can't be written", "XDG_STATE_HOME"},
	} {
		path := w.Path(fault.file)
		had := w.Exists(path)
		if had {
			w.Must("mv", path, w.Root+"/sound")
		}
		w.Write(path, fault.content)
		wantFinding(t, w, "problem", fault.check, fault.detail, fault.fix)
		w.Must("rm", path)
		if had {
			w.Must("mv", w.Root+"/sound", path)
		}
	}

	wantFinding(t, w, "note", "gh", "gh 2.102.0 is not logged in", "gh auth login")
	w.Setenv("GH_TOKEN", "made-up")
	wantFinding(t, w, "ok", "gh", "logged in", "")
	w.Setenv("GH_TOKEN", "github_pat_made-up")
	wantFinding(t, w, "note", "gh", "fine-grained", "gh auth login")
	w.Hide("gh")
	wantFinding(t, w, "note", "gh", "not installed", "install")

	wantFinding(t, w, "note", "phone", "no channel", "hwip-auto setup ntfy")
	ntfy := harness.StartNtfy(t)
	w.Must("hwip-auto", "setup", "ntfy", "--server", ntfy.URL, "--topic", "doctor", "--no-test")
	wantFinding(t, w, "ok", "phone", ntfy.URL, "")
	if sent := ntfy.Messages("doctor"); len(sent) > 0 {
		t.Errorf("doctor rang the phone: %v", sent)
	}
	ntfy.Stop()
	wantFinding(t, w, "problem", "phone", "", "")
	ntfy.Start()

	w.Hide("git")
	wantFinding(t, w, "problem", "git", "git does not run", "install git 2.38")
}
