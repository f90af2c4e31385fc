package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"marchas/internal/host"
	"marchas/internal/sys/console"
	"marchas/internal/sys/testenv"
)

func TestUninstallFollowsAStoredReceipt(t *testing.T) {
	sample := testenv.Read(t, "testdata/installed-v1.json")
	home := testenv.Home(t)
	t.Setenv("PATH", "")
	testenv.Write(t, receiptFile().Path, strings.ReplaceAll(sample, "HOME", home))
	replaced := filepath.Join(home, "old bin", "hwip-auto")
	testenv.Write(t, replaced, "the person's own, put there since")
	if err := os.Symlink(filepath.Join(PluginDir(), "bin", "vx"), filepath.Join(home, "old bin", "vx")); err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(filepath.Join(home, "made", "inner"), 0o755); err != nil {
		t.Fatal(err)
	}

	var said strings.Builder
	if err := Uninstall(t.Context(), console.Console{Stdout: &said, Stderr: &said}, false); err != nil {
		t.Fatal(err)
	}
	for path, stays := range map[string]bool{replaced: true, home + "/old bin/vx": false, home + "/made": false, root(): false} {
		if _, err := os.Lstat(path); stays != (err == nil) {
			t.Errorf("%s: %v", path, err)
		}
	}
	if !strings.Contains(said.String(), "Claude Code was not found, so its entry for marchas stays") {
		t.Errorf("it said:\n%s", &said)
	}
}

func TestCheckObject(t *testing.T) {
	for content, want := range map[string]string{
		"": "", " \n": "", "{}": "", "{\r\n\"a\": 1\r\n}\r\n": "",
		"{": "f:1 ", "{\n// why\n}": "f:2 ", "{}\n\nx": "f:3 ", "[]": "JSON object", "null": "JSON object",
	} {
		err := checkObject("f", []byte(content))
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v, want %q", content, err, want)
		}
	}
}

func TestCheckEncoding(t *testing.T) {
	const littleEndian, bigEndian = "\xff\xfe{\x00}\x00", "\xfe\xff\x00{\x00}"
	for _, c := range []struct {
		plugins       plugins
		content, want string
	}{
		{claude{}, "\ufeff{\"a\": \"ñ \ufffd\"}", ""},
		{claude{}, littleEndian, ""},
		{claude{}, bigEndian, "UTF-16"},
		{claude{}, "{\n\"a\": \"espa\xf1ol\"}", "f:2 is not UTF-8"},
		{pi{}, "{\"a\": \"\xe9\"}", "f:1 is not UTF-8"},
		{pi{}, littleEndian, "UTF-16"},
	} {
		err := Host{Host: host.Named("any"), plugins: c.plugins}.checkEncoding("f", []byte(c.content))
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%T, %q: %v, want %q", c.plugins, c.content, err, c.want)
		}
	}
}
