package marchas_test

import (
	"hash/fnv"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"marchas/internal/cmd/autocmd"
	"marchas/internal/cmd/hookcmd"
	"marchas/internal/cmd/vxcmd"
	"marchas/internal/phone/local"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/testenv"
)

// The samples are what the binaries of 0.1.0 wrote, at about the time writtenAt. Never edit one: users have such files.
// Only the home folder, the ntfy server and the two file names that depend on the home folder were made neutral.
const (
	samples      = "testdata/released/0.1.0"
	sampleHome   = "/home/user"
	sampleServer = "http://127.0.0.1:8080"
)

var writtenAt = time.Date(2026, time.December, 29, 4, 16, 0, 0, time.UTC)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"hwip-auto":    func() { os.Exit(autocmd.Main()) },
		"marchas-hook": func() { os.Exit(hookcmd.Main()) },
		"vx":           func() { os.Exit(vxcmd.Main()) },
	})
}

func TestWhatTheReleaseStoredOpensWhole(t *testing.T) {
	var requests sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { requests.Store(r.URL.String(), true) }))
	t.Cleanup(server.Close)
	testscript.Run(t, testscript.Params{
		Files:               []string{samples + ".txtar"},
		RequireExplicitExec: true,
		Setup:               func(env *testscript.Env) error { return layOutSamples(t, env, server.URL) },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"event": sendEvent,
			"kept":  wantKept,
			// requested TEXT waits for a request to the phone's server whose address holds TEXT.
			"requested": func(ts *testscript.TestScript, _ bool, args []string) {
				for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
					for address := range requests.Range {
						if strings.Contains(address.(string), args[0]) {
							return
						}
					}
				}
				ts.Fatalf("no request holds %s", args[0])
			},
		},
	})
}

// layOutSamples makes $WORK the home of the user who stored the samples, with a second copy of them in $WORK/before.
func layOutSamples(t *testing.T, env *testscript.Env, server string) error {
	t.Helper()
	home := env.WorkDir
	project := filepath.Join(home, "project")
	for name, value := range map[string]string{
		"HOME": home, "XDG_CONFIG_HOME": home + "/config", "XDG_STATE_HOME": home + "/state", "XDG_DATA_HOME": home + "/share",
		"GIT_CONFIG_NOSYSTEM": "1", "TZ": "UTC", "SERVER": server, clock.OffsetVariable: home + "/clock",
	} {
		env.Setenv(name, value)
	}
	testenv.Write(t, home+"/clock", time.Until(writtenAt).String())

	// Beside the three programs there is only git, so that install finds no host of the developer's.
	git, err := exec.LookPath("git")
	if err != nil {
		return err
	}
	if err := os.Symlink(git, home+"/git"); err != nil {
		return err
	}
	env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0]+string(os.PathListSeparator)+home)

	handover := fnv.New64a()
	_, _ = handover.Write([]byte("4242 " + project)) // the host's process id, and its project
	names := strings.NewReplacer("-HASH", "-"+local.Hash(project), "-DIGEST", "-"+strconv.FormatUint(handover.Sum64(), 36))
	values := strings.NewReplacer(sampleHome+"/.local/state", home+"/state", sampleHome+"/.local/share", home+"/share",
		sampleHome, home, sampleServer, server)
	return fs.WalkDir(os.DirFS(samples), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content := values.Replace(testenv.Read(t, filepath.Join(samples, path)))
		testenv.Write(t, filepath.Join(home, "before", path), content)
		placed := filepath.Join(home, names.Replace(path))
		testenv.Write(t, placed, content)
		return os.Chtimes(placed, writtenAt, writtenAt)
	})
}

// sendEvent is "event SESSION NAME [FIELDS]".
func sendEvent(ts *testscript.TestScript, _ bool, args []string) {
	fields := append([]string{`"session_id":"` + args[0] + `"`, `"hook_event_name":"` + args[1] + `"`, `"cwd":"` + ts.MkAbs(".") + `"`}, args[2:]...)
	cmd := exec.Command("marchas-hook")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("{"+strings.Join(fields, ",")+"}"), ts.Stdout(), ts.Stderr()
	for _, name := range []string{"HOME", "PATH", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", clock.OffsetVariable} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	ts.Check(cmd.Run())
}

// wantKept is "kept FILE [KEY...]": the record has been written anew, and holds every value of the sample but the keys named.
func wantKept(ts *testscript.TestScript, _ bool, args []string) {
	before, after := ts.ReadFile(ts.Getenv("WORK")+"/before/"+args[0]), ts.ReadFile(ts.Getenv("WORK")+"/"+args[0])
	if before == after {
		ts.Fatalf("%s was not written, so this shows nothing", args[0])
	}
	var compare func(path string, value gjson.Result)
	compare = func(path string, value gjson.Result) {
		switch {
		case path == "version" || slices.Contains(args[1:], path): // a migration may raise the version
		case value.Type == gjson.JSON:
			for key, inner := range value.ForEach {
				compare(strings.TrimPrefix(path+"."+gjson.Escape(key.String()), "."), inner)
			}
		case gjson.Get(after, path).Raw != value.Raw:
			ts.Fatalf("%s was %s, and the record is now %s", path, value.Raw, after)
		}
	}
	compare("", gjson.Parse(before))
}
