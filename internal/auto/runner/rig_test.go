package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone"
	"marchas/internal/phone/local"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/testenv"
)

// rig is a project whose verifier is red while value.txt says "bad", with a scripted phone.
type rig struct {
	*testing.T
	*Runner
	dir   string
	phone *phonetest.Channel
}

func newRig(t *testing.T) *rig {
	home := testenv.Home(t)
	testenv.MoveClock(t, 0)
	t.Setenv("DBUS_SYSTEM_BUS_ADDRESS", "unix:path="+filepath.Join(home, "no-bus")) // the watcher's systemd-inhibit must not reach the machine's
	// The settings only make a channel count as set up: Dial never reads them.
	testenv.Write(t, filepath.Join(home, ".hwip", "config.json"), `{"apiKey":"made-up","hookId":"h","baseUrl":"http://127.0.0.1:1"}`)
	g := &rig{T: t, dir: testenv.Repo(t), phone: phonetest.New()}
	g.Runner = &Runner{Session: "s", Progress: func(string) {}, Dial: func(*auto.Run) (phone.Channel, error) { return g.phone, nil }}
	g.write("value.txt", "good\n")
	g.verifier("! grep bad value.txt")
	return g
}

// working returns a rig whose run of an hour has started.
func working(t *testing.T) *rig {
	g := newRig(t)
	g.launch()
	return g
}

func (g *rig) launch() {
	g.Helper()
	if out := g.slash("1h mend the parser"); !out.Started {
		g.Fatalf("not started: %s", out.ToUser)
	}
	g.phone.Script(phonetest.Tap("start"))
	g.want(g.call("start", `{"plan":"read, then mend"}`), "status", "started")
}

func (g *rig) verifier(command string) {
	g.write(".marchas.toml", fmt.Sprintf("[verify]\ncommands = [%q]\n", command))
	g.commitAll()
}

func (g *rig) commitAll() {
	g.git("add", "-A")
	g.git("commit", "-qm", "Prepare")
}

func (g *rig) git(args ...string) string  { g.Helper(); return testenv.Git(g, g.dir, args...) }
func (g *rig) write(name, content string) { testenv.Write(g, filepath.Join(g.dir, name), content) }
func (g *rig) read(name string) string {
	g.Helper()
	return testenv.Read(g, filepath.Join(g.dir, name))
}
func (g *rig) remove(name string)      { g.must(os.Remove(filepath.Join(g.dir, name))) }
func (g *rig) at(offset time.Duration) { testenv.MoveClock(g, offset) }
func (g *rig) autoFile() string        { return local.AutoFile(g.dir) }

func (g *rig) must(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

func (g *rig) request(e auto.Request) auto.Outcome {
	g.Helper()
	e.Cwd, e.Project = g.dir, g.dir
	out, err := g.Serve(g.Context(), e)
	g.must(err)
	return out
}

func (g *rig) slash(args string) auto.Outcome {
	g.Helper()
	return g.request(auto.Request{Kind: auto.OnCommand, Text: args})
}

func (g *rig) endTurn() auto.Outcome {
	g.Helper()
	return g.request(auto.Request{Kind: auto.OnTurnEnd})
}

func (g *rig) call(name, input string) Result {
	g.Helper()
	result, err := g.Tool(g.Context(), name, json.RawMessage(input))
	g.must(err)
	return result
}

func (g *rig) refused(name, input, want string) {
	g.Helper()
	if result, err := g.Tool(g.Context(), name, json.RawMessage(input)); err == nil || !strings.Contains(err.Error(), want) {
		g.Fatalf("%s %s gave %v, %v; want a refusal with %q", name, input, result, err, want)
	}
}

// later starts a tool, and returns how to wait for its result.
func (g *rig) later(name, input string) func() Result {
	done := make(chan Result, 1)
	var running sync.WaitGroup
	g.Cleanup(running.Wait) // the test's home must outlast the tool
	running.Go(func() {
		result, err := g.Tool(g.Context(), name, json.RawMessage(input))
		if err != nil {
			result = Result{"error": err.Error()}
		}
		done <- result
	})
	return func() Result { return <-done }
}

// edit opens a unit and changes value.txt.
func (g *rig) edit(title, value string) {
	g.Helper()
	g.call("unit", fmt.Sprintf(`{"title":%q}`, title))
	g.write("value.txt", value+"\n")
}

func (g *rig) commit() Result { g.Helper(); return g.call("commit", `{"message":"fix: the value"}`) }

func (g *rig) want(result Result, key string, value any) {
	g.Helper()
	if fmt.Sprint(result[key]) != fmt.Sprint(value) {
		g.Fatalf("%s is %v, want %v, in %v", key, result[key], value, result)
	}
}

func (g *rig) has(text any, parts ...string) {
	g.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(text), part) {
			g.Fatalf("%q is missing from:\n%v", part, text)
		}
	}
}

func (g *rig) equal(got, want any) {
	g.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		g.Fatalf("got %v, want %v", got, want)
	}
}

func (g *rig) run() *auto.Run {
	g.Helper()
	run, err := g.load()
	g.must(err)
	return run
}

func (g *rig) alter(change func(run *auto.Run, now time.Time)) {
	_, err := g.change(change)
	g.must(err)
}

func (g *rig) report() string { g.Helper(); return g.slash("report").ToUser }

func (g *rig) question() phone.Question {
	questions := g.phone.Questions()
	return questions[len(questions)-1]
}

func (g *rig) over() {
	g.Helper()
	if _, err := os.Stat(g.autoFile()); err == nil || ledger.Live(g.Session) {
		g.Fatalf("the run is not over (auto-HASH: %v)", err)
	}
}

func (g *rig) until(what string, done func() bool) {
	g.Helper()
	for began := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			g.Fatalf("never: %s", what)
		}
	}
}

// hanging starts a tool whose question the phone never answers, and waits for it to be asked.
func (g *rig) hanging(name, input string) func() Result {
	asked := len(g.phone.Questions())
	g.phone.Script(phonetest.Hang())
	result := g.later(name, input)
	g.until("the question is asked", func() bool { return len(g.phone.Questions()) > asked })
	return result
}

// watch starts the watcher. seen waits for a view whose JSON holds a text.
func (g *rig) watch() (seen func(part string), stop func()) {
	var mu sync.Mutex
	var views strings.Builder
	var done sync.WaitGroup
	ctx, cancel := context.WithCancel(g.Context())
	done.Go(func() {
		_ = g.Watch(ctx, func(v View) {
			mu.Lock()
			defer mu.Unlock()
			_ = json.NewEncoder(&views).Encode(v)
		})
	})
	stop = func() { cancel(); done.Wait() }
	g.Cleanup(stop)
	seen = func(part string) {
		g.Helper()
		g.until("the watcher says "+part, func() bool {
			mu.Lock()
			defer mu.Unlock()
			return strings.Contains(views.String(), part)
		})
	}
	seen(`"band"`)
	return seen, stop
}
