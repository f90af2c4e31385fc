package local

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"marchas/internal/sys/hint"
	"marchas/internal/sys/testenv"
)

func TestHashIsCksum(t *testing.T) {
	if got := Hash("/home/ana/app"); got != "3507355912" {
		t.Errorf("got %s", got)
	}
	for _, dir := range []string{"", "/", "/home/ana/app/", "/tmp/año 1", strings.Repeat("/x", 128), strings.Repeat("/long", 20_000)} {
		cksum := exec.Command("cksum")
		cksum.Stdin = strings.NewReader(dir)
		out, err := cksum.Output()
		if want, _, _ := strings.Cut(string(out), " "); err != nil || Hash(dir) != want {
			t.Errorf("%.20q: got %s, want %s (%v)", dir, Hash(dir), want, err)
		}
	}
}

func TestProjectFiles(t *testing.T) {
	home := testenv.Home(t)
	if got := AutoFile(ProjectDir("/home/ana/app")); got != home+"/.local/state/hwip/auto-3507355912" {
		t.Errorf("got %s", got)
	}
	for set, want := range map[string]string{"/as//spelled/": "/as//spelled/", "": "/start", "${CLAUDE_PROJECT_DIR}": "/start"} {
		t.Setenv("CLAUDE_PROJECT_DIR", set)
		if got := ProjectDir("/start"); got != want {
			t.Errorf("with %q: got %s", set, got)
		}
	}
}

func TestMute(t *testing.T) {
	project := testenv.Home(t)
	t.Cleanup(func() { _ = os.Remove(legacyMuteFile(project)) })
	for name, mute := range map[string]func(){
		"ours":   func() { _ = Mute(project) },
		"hwip's": func() { testenv.Write(t, filepath.Join(project, ".local/state/hwip/muted-"+Hash(project)), "") },
		"legacy": func() { testenv.Write(t, "/tmp/hwip-muted-"+Hash(project), "") },
	} {
		if mute(); !Muted(project) || Muted(project+"/other") {
			t.Errorf("%s mark does not mute this project alone", name)
		}
		if err := errors.Join(Unmute(project), Unmute(project)); err != nil || Muted(project) {
			t.Errorf("%s mark is not undone: %v", name, err)
		}
	}
	testenv.Write(t, legacyMuteFile(project), "")
	if os.Chown(legacyMuteFile(project), os.Getuid()+1, -1) == nil && Muted(project) {
		t.Error("another user's legacy mark mutes")
	}
}

func TestConfigured(t *testing.T) {
	const file = `{"apiKey":"ak_secret","hookId":"h"}`
	for _, test := range []struct {
		name, hwip, env string
		ntfy            bool
		mode            os.FileMode
		want            string // the channel, or a part of the error and its hints
	}{
		{name: "nothing", want: "hwip-auto setup ntfy"},
		{name: "ntfy", ntfy: true, want: "=ntfy"},
		{name: "hwip comes first", hwip: file, ntfy: true, want: "=hwip"},
		{name: "hwip one-way", hwip: `{"apiKey":"ak_secret"}`, ntfy: true, want: "=ntfy"},
		{name: "empty file", hwip: " \n", ntfy: true, want: "=ntfy"},
		{name: "environment", env: "HWIP_HOOK_ID=h HWIP_API_KEY=k", want: "=hwip"},
		{name: "placeholder", env: "HWIP_HOOK_ID=${HWIP_HOOK_ID}", want: "no two-way channel"},
		{name: "saved on Windows", hwip: "\ufeff{\r\n\"ApiKey\": \" ak_secret \",\r\n\"hookID\": \"h\"\r\n}\r\n", want: "=hwip"},
		{name: "group may write", hwip: file, mode: 0o664, want: "=hwip"},
		{name: "anyone may write", hwip: file, mode: 0o666, want: "chmod 600"},
		{name: "ignored beside ntfy", hwip: file, mode: 0o666, ntfy: true, want: "=ntfy"},
		{name: "no key", hwip: `{"hookId":"h"}`, want: "no API key"},
		{name: "key with a line break", hwip: `{"apiKey":"ak_secret\nX: y","hookId":"h"}`, want: "API key holds"},
		{name: "hook id with a path", hwip: `{"apiKey":"ak_secret","hookId":"../x"}`, want: "hook id must be"},
		{name: "broken beside ntfy", hwip: "{\n\"apiKey\": ak_secret\n}", ntfy: true, want: "config.json:2: not valid JSON"},
		{name: "wrong type", hwip: "{\n\n\"hookId\": 7}", want: "config.json:3: hookId must be text"},
		{name: "no object", hwip: "[]", want: "one JSON object"},
		{name: "huge", hwip: strings.Repeat(" ", 2<<20), want: "too large"},
		{name: "broken, address unknown", hwip: "{", env: "HWIP_HOOK_ID=h HWIP_API_KEY=k", want: "config.json:1"},
		{name: "broken, not needed", hwip: "{", env: "HWIP_HOOK_ID=h HWIP_API_KEY=k HWIP_BASE_URL=http://127.0.0.1:1", want: "=hwip"},
	} {
		t.Run(test.name, func(t *testing.T) {
			testenv.Home(t)
			if test.hwip != "" {
				testenv.Write(t, HwipFile(), test.hwip)
				_ = os.Chmod(HwipFile(), test.mode|0o600)
			}
			if test.ntfy {
				testenv.Write(t, NtfyFile(), testenv.Read(t, "testdata/ntfy-v1.json"))
			}
			for pair := range strings.FieldsSeq(test.env) {
				name, value, _ := strings.Cut(pair, "=")
				t.Setenv(name, value)
			}
			name, err := Configured()
			got := "=" + name
			if err != nil {
				got = fmt.Sprint(err, hint.All(err))
			}
			if !strings.Contains(got, test.want) || strings.Contains(got, "ak_secret") {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestEnvironmentBeatsHwipsFile(t *testing.T) {
	testenv.Home(t)
	testenv.Write(t, HwipFile(), `{"apiKey":"k1","hookId":"h1","baseUrl":"u1","deviceId":"d1"}`)
	if got, _ := LoadHwip(); got != (Hwip{APIKey: "k1", HookID: "h1", BaseURL: "u1", DeviceID: "d1", KeyBaseURL: "u1"}) {
		t.Errorf("from the file: %+v", got)
	}
	for name, value := range map[string]string{"API_KEY": "k2", "HOOK_ID": "h2", "BASE_URL": "u2", "DEVICE_ID": "d2", "SESSION_ID": "s2"} {
		t.Setenv("HWIP_"+name, value)
	}
	if got, _ := LoadHwip(); got != (Hwip{APIKey: "k2", HookID: "h2", BaseURL: "u2", DeviceID: "d2", SessionID: "s2", KeyBaseURL: "u2"}) {
		t.Errorf("from the environment: %+v", got)
	}
}

func TestNtfySettings(t *testing.T) {
	testenv.Home(t)
	testenv.Write(t, NtfyFile(), testenv.Read(t, "testdata/ntfy-v1.json"))
	if got, err := LoadNtfy(); err != nil || got != NewNtfy("http://127.0.0.1:1", "q", "tk_madeup") {
		t.Errorf("format 1 opens as %+v, %v", got, err)
	}
	long := strings.Repeat("a", 60)
	for topic, ok := range map[string]bool{long + "bbbb": true, long + "-tap": true, long + "-say": true, long + "bbbbb": false, "a.b": false, "a,b": false, "": false} {
		if err := NewNtfy("", topic, "").Validate(); (err == nil) != ok {
			t.Errorf("topic %q: %v", topic, err)
		}
	}
}

func TestLinksNoNetwork(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".", "..").Output()
	if err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(string(out)) {
		if name == "net" || name == "crypto/tls" {
			t.Errorf("links %s", name)
		}
	}
}
