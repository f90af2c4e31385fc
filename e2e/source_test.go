package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"marchas/e2e/harness"
)

// countBuilds puts a go in front of the real one, and returns how often it was asked to build.
func countBuilds(w *harness.World) func() int {
	w.AddGo()
	log := filepath.Join(w.Root, "builds")
	w.Write(log, "")
	w.Write(w.Root+"/counting/go", "#!/bin/sh\necho \"$1\" >>"+log+"\nexec "+w.Bin+"/go \"$@\"\n")
	w.AddPath(w.Root + "/counting")
	return func() int { return strings.Count(w.Read(log), "build\n") }
}

// everythingShown is all that a headless host printed, which includes its notices.
func everythingShown(sessions ...*harness.Headless) string {
	var all strings.Builder
	for _, s := range sessions {
		for _, event := range s.Events() {
			all.WriteString(event.Raw)
		}
		all.WriteString(s.Stderr())
	}
	return all.String()
}

func TestHostsInstallFromAGitURL(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := installWorld(t, "a home")
		w.Hide(string(harness.Pick(host, harness.Pi, harness.Claude)))
		builds := countBuilds(w)
		url, stop := w.ServeSource()
		w.Must(string(host), harness.Pick(host, []string{"plugin", "install", "marchas", "--marketplace", url}, []string{"install", url})...)
		stop()
		w.Setenv("PI_OFFLINE", "1")
		wantText(t, w.Must("marchas-hook", "doctor"), "builds its binaries at the next session's start")

		first, second := w.Headless(host, harness.Options{NoPlugin: true}), w.Headless(host, harness.Options{NoPlugin: true})
		wantLazyCaps(t, w, first)
		wantLazyCaps(t, w, second)
		if builds() != 1 {
			t.Errorf("two sessions that started together built %d times", builds())
		}
		wantText(t, everythingShown(first, second), "this happens once")
		first.Close()
		second.Close()
		wantText(t, w.Must("marchas-hook", "doctor"), "binaries and adapters match")

		// A package takes the place of that copy, so that nothing is loaded twice.
		wantText(t, w.Must("marchas-hook", "install"), "takes the place of the copy in")
		wantText(t, w.Must("marchas-hook", "doctor"), "loads "+w.Path(installedPlugin))
		wantInstalledIn(t, w, host)
	})
}

func TestSourceBuildsAtFirstUse(t *testing.T) {
	checkout := func(w *harness.World) string { return w.Checkout(filepath.Join(w.Root, "mi código")) }
	for _, route := range []struct {
		name    string
		host    harness.Host
		options func(w *harness.World) harness.Options
	}{
		{"claude --plugin-dir .", harness.Claude, func(w *harness.World) harness.Options { return harness.Options{Dir: checkout(w), Plugin: "."} }},
		{"pi -e PATH", harness.Pi, func(w *harness.World) harness.Options { return harness.Options{Plugin: checkout(w)} }},
		{"pi -e URL", harness.Pi, func(w *harness.World) harness.Options {
			url, _ := w.ServeSource()
			return harness.Options{Plugin: url}
		}},
		{"a clone among pi's extensions", harness.Pi, func(w *harness.World) harness.Options {
			url, stop := w.ServeSource()
			w.Git("clone", "--quiet", url, w.Path("~/.pi/agent/extensions/marchas"))
			stop()
			w.Setenv("PI_OFFLINE", "1")
			return harness.Options{NoPlugin: true}
		}},
	} {
		t.Run(route.name, func(t *testing.T) {
			w := harness.New(t)
			builds := countBuilds(w)
			wantLazyCaps(t, w, w.Headless(route.host, route.options(w)))
			if builds() != 1 {
				t.Errorf("it built %d times", builds())
			}
		})
	}
}

// With empty caches the first build outlasts the 40 seconds that Claude Code gives a module's hook.
func TestSlowFirstBuildIsAnnouncedAndAwaited(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		w.AddGo()
		gate := filepath.Join(w.Root, "gate")
		w.Write(w.Root+"/slow/go", "#!/bin/sh\nuntil [ -e "+gate+" ]; do [ -d "+w.Root+" ] || exit; sleep 0.2; done\n"+
			harness.Pick(host, "sleep 42\n", "")+"exec "+w.Bin+"/go \"$@\"\n")
		w.AddPath(w.Root + "/slow")
		source := w.Checkout(filepath.Join(w.Root, "source"))
		s := w.Terminal("", string(host), harness.Pick(host, "--plugin-dir", "-e"), source)
		s.WaitFor("Building marchas")
		s.Type("/marcha lazy")
		s.WaitFor("/marcha lazy")
		s.Key("Enter")
		w.Write(gate, "")
		if screen := s.WaitFor("gear lazy"); !strings.Contains(s.WaitFor("Gear: lazy"), "this happens once") || strings.Contains(screen, "skipped") {
			t.Error("want the notice and the answer, with no hook skipped")
		}
	})
}

func TestSourceWithoutGoSaysSoOnce(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		w.Hide("go")
		w.API.Script("run it", host.Bash("echo $((6*7))"))
		s := w.TUI(host, harness.Options{Plugin: w.Checkout(filepath.Join(w.Root, "source"))})
		s.WaitFor("needs Go")
		s.Send("run it")
		s.Send("and again")
		if got := w.API.Last().LastResult(); got.IsError || strings.TrimSpace(got.Text) != "42" || len(w.API.Efforts()) != 3 {
			t.Errorf("the session did not work as usual: %+v, efforts %v", got, w.API.Efforts())
		}
		if screen := s.History(); strings.Count(screen, "needs Go") != 1 || strings.Contains(strings.ToLower(screen), "error") {
			t.Error("want the one message and no error")
		}
	})
}

func TestBuildScriptRecovers(t *testing.T) {
	w := harness.New(t)
	source := filepath.Join(w.Root, "source")
	w.Write(source+"/hosts/build.sh", w.Read(harness.Source()+"/hosts/build.sh"))
	expectOneLine := func(part string) {
		t.Helper()
		result := w.Run(source + "/hosts/build.sh")
		if result.Code != 1 || result.Stdout != "" || strings.Count(result.Stderr, "\n") != 1 || !strings.Contains(result.Stderr, part) {
			t.Errorf("want one line with %q, got %s", part, result)
		}
	}
	expectOneLine("marchas-hook install")

	w.Write(source+"/go.mod", "module marchas\n")
	for _, name := range []string{"marchas-hook", "hwip-auto", "vx"} {
		w.Write(source+"/cmd/"+name+"/main.go", "package main\n\nfunc main() { broken }\n")
	}
	w.AddGo()
	expectOneLine("build.log")
	wantText(t, w.Read(source+"/bin/build.log"), "undefined: broken")

	// A killed build has left its lock, and the session is set up for another system.
	for _, name := range []string{"marchas-hook", "hwip-auto", "vx"} {
		w.Write(source+"/cmd/"+name+"/main.go", "package main\n\nfunc main() {}\n")
	}
	if err := os.Symlink(w.Must("sh", "-c", "echo $$"), source+"/bin/.building"); err != nil {
		t.Fatal(err)
	}
	w.Setenv("GOOS", "windows")
	wantText(t, w.Must(source+"/hosts/build.sh"), "this happens once")
	w.Must(source + "/bin/vx")
	if left := w.Must("ls", "-A", source+"/bin"); left != "hwip-auto\nmarchas-hook\nvx" || w.Must(source+"/hosts/build.sh") != "" {
		t.Errorf("bin holds %q, or a second call was not silent", left)
	}
}

func TestClaudeValidatesThePlugin(t *testing.T) {
	w := harness.New(t)
	source := w.Checkout(filepath.Join(w.Root, "source"))
	for _, path := range []string{source, source + "/.claude-plugin/plugin.json", harness.Plugin(t)} {
		wantText(t, w.Must("claude", "plugin", "validate", "--strict", path), "Validation passed")
	}
}
