package config

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

func TestAProjectHasItsOwnPreparation(t *testing.T) {
	testenv.Home(t)
	app := filepath.Join(paths.Home(), "Src", "my.App")
	if err := os.MkdirAll(app, 0o700); err != nil {
		t.Fatal(err)
	}
	user, problems := parseUser(`[camp]
copy = ".env"
setup = "general"
[camp.projects."~/Src/my.App/"]
setup = "by path"
[camp.projects."my.App"]
copy = []
[camp.projects.Shop]
setup = "by name"
[camp.projects."work/shop"]
setup = "by its end"
`)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	for root, want := range map[string]string{
		app: "{[.env] [by path]}", "/other/my.App": "{[] [general]}", "/other/lib": "{[.env] [general]}",
		"/work/shop": "{[.env] [by its end]}", "/homework/shop": "{[.env] [by name]}",
	} {
		if got := fmt.Sprint(user.Camp.For(root)); got != want {
			t.Errorf("%s: got %s, want %s", root, got, want)
		}
	}
}

func TestASlipInLandVerifyIsKnown(t *testing.T) {
	for source, want := range map[string]bool{
		"[land]\nverify = true": false, "band = 3\n[land]\nmerge_method = 'x'": false,
		"[land]\nverify = yes": true, "[land]\nverfy = true": true, "[lnad]\nverify = true": true, "[land\nverify = true": true, "verify = true": true,
	} {
		if _, problems := parseUser(source); (Lost(problems, LandVerifySection) != nil) != want {
			t.Errorf("%q: got %v", source, problems)
		}
	}
}
