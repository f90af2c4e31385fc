package e2e

import (
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"marchas/e2e/harness"
	"marchas/e2e/programs"
	"marchas/internal/sys/version"
)

// The package is installed by a user who is not root, has no Go, and has spaces in their home.
func TestPackageInstallsForAnOrdinaryUser(t *testing.T) {
	harness.Program(t, "goreleaser")
	w := installWorld(t, "José de la Peña")
	builder := harness.New(t)
	builder.AddGo()
	builder.Setenv("MARCHAS_TEST_CACHE", programs.Cache())
	source := builder.Checkout(filepath.Join(builder.Root, "source"))
	builder.Must("make", "-C", source, "dist")

	name := func(system, arch string) string { return fmt.Sprintf("marchas_%s_%s_%s", version.Number, system, arch) }
	for _, system := range []string{"linux", "darwin"} {
		for _, arch := range []string{"amd64", "arm64"} {
			archive := name(system, arch) + ".tar.gz"
			sum := sha256.Sum256([]byte(builder.Read(source + "/dist/" + archive)))
			wantText(t, builder.Read(source+"/dist/checksums.txt"), fmt.Sprintf("%x  %s\n", sum, archive))
			w.Must("tar", "-xzf", source+"/dist/"+archive, "-C", w.Root)
			for _, program := range []string{"marchas-hook", "hwip-auto", "vx"} {
				info, err := buildinfo.ReadFile(filepath.Join(w.Root, name(system, arch), program))
				if err != nil {
					t.Fatal(err)
				}
				wantText(t, info.String(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0", "marchas/cmd/"+program)
				notices := w.Read(filepath.Join(w.Root, name(system, arch), "THIRD-PARTY-NOTICES.txt"))
				wantText(t, notices, "\nGo "+info.GoVersion+": LICENSE\n", "Permission is hereby granted")
				for _, library := range info.Deps {
					wantText(t, notices, "\n"+library.Path+" "+library.Version+": ")
				}
			}
		}
	}

	w.Hide("go")
	w.DropRoot()
	if w.Must("id", "-u") == "0" {
		t.Fatal("still root")
	}
	unpacked := filepath.Join(w.Root, name(runtime.GOOS, runtime.GOARCH))
	wantText(t, w.Must(unpacked+"/marchas-hook", "install"), "Claude Code: registered", "pi: registered")
	if err := os.RemoveAll(unpacked); err != nil {
		t.Fatal(err)
	}
	wantInstalledIn(t, w, harness.Claude, harness.Pi)
	wantText(t, w.Must(installedHook, "doctor"), "No problems")

	w.Must(installedHook, "uninstall", "--purge")
	for _, host := range []harness.Host{harness.Claude, harness.Pi} {
		s := w.Headless(host, harness.Options{NoPlugin: true})
		if shown := s.Send("anyone there?"); strings.TrimSpace(shown) != "ok" || w.API.Last().Effort() != "high" {
			t.Errorf("after uninstall %s showed %q and sent %s", host, shown, w.API.Last())
		}
	}
}

func TestDemoShowsEachGearOnTheWire(t *testing.T) {
	harness.Program(t, "claude")
	out, err := harness.Go("run", "./e2e/cmd/demo").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	wantText(t, string(out), "Gear: lazy (max effort: medium)", ", effort medium\n", ", effort high\n", ", effort xhigh\n")
}
