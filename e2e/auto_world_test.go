package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

// autoWorld is a project with a verifier, an origin, a phone and a clock that the test moves.
type autoWorld struct {
	*harness.World
	t     *testing.T
	host  harness.Host
	phone *harness.Phone
	// replies feeds the model, one reply a request; requests are those that wait for one.
	replies  chan fakeapi.Reply
	requests chan *fakeapi.Request
	last     *fakeapi.Request
}

func newAutoWorld(t *testing.T, host harness.Host) *autoWorld {
	w := &autoWorld{World: harness.New(t), t: t, host: host, replies: make(chan fakeapi.Reply), requests: make(chan *fakeapi.Request, 100)}
	w.phone = w.Phone()
	w.Setenv("MARCHAS_CLOCK_FILE", filepath.Join(w.Root, "clock"))
	w.Write(".marchas.toml", "[verify]\ntest = ['! grep bad value.txt']\n")
	w.Write("value.txt", "start\n")
	w.Git("add", "-A")
	w.Git("commit", "-qm", "Add the check")
	w.Git("init", "-q", "--bare", filepath.Join(w.Root, "origin.git"))
	w.Git("remote", "add", "origin", filepath.Join(w.Root, "origin.git"))
	w.Write("mine.txt", "predates the run")
	w.API.On(fakeapi.Rule{Times: fakeapi.Always, Func: func(r *fakeapi.Request) fakeapi.Reply {
		w.requests <- r
		select {
		case reply := <-w.replies:
			return reply
		case <-t.Context().Done():
			return fakeapi.Say("bye")
		}
	}})
	return w
}

func (w *autoWorld) clockAt(offset time.Duration) {
	path := filepath.Join(w.Root, "clock")
	w.Write(path+".new", offset.String())
	if err := os.Rename(path+".new", path); err != nil {
		w.t.Fatal(err)
	}
}

// next waits for the model's next request, which must bring these words, and returns what is new in it.
func (w *autoWorld) next(want ...string) string {
	w.t.Helper()
	select {
	case w.last = <-w.requests:
	case <-time.After(harness.Patience):
		w.t.Fatalf("no request came with %q", want)
	}
	wantText(w.t, w.last.Tail(), want...)
	return w.last.Tail()
}

// does gives the model's reply, and waits for the request that follows.
func (w *autoWorld) does(reply fakeapi.Reply, want ...string) string {
	w.t.Helper()
	w.replies <- reply
	return w.next(want...)
}

func (w *autoWorld) tool(name, input string) fakeapi.Reply {
	return fakeapi.Use(harness.Pick(w.host, "mcp__marchas__hwip_", "hwip_")+name, gjson.Parse(input).Value())
}

func (w *autoWorld) value(content string) fakeapi.Reply {
	return w.host.Bash("echo " + content + " > value.txt")
}

func (w *autoWorld) offered() bool {
	return slices.ContainsFunc(w.last.Tools(), func(name string) bool { return strings.HasSuffix(name, "hwip_commit") })
}

// begin types the command and taps Start.
func (w *autoWorld) begin(s harness.Session) {
	w.t.Helper()
	s.Submit("/hwip-auto 1h fix the value")
	if w.next("Task: fix the value", "Only green counts"); !w.offered() {
		w.t.Error("the run's first request lacks its tools")
	}
	w.replies <- w.tool("start", `{"plan":"look, then fix"}`)
	wantText(w.t, w.phone.Press("Start").Get("message").Str, "fix the value", "1h", "look, then fix", "! grep bad value.txt", "auto/")
	w.next(`"status":"started"`)
}

func (w *autoWorld) deadlineFiles() []string {
	files, _ := filepath.Glob(w.Path("~/.local/state/hwip/auto-*"))
	return files
}

// fails answers with an API error for as long as the host retries, until the phone has its words.
func (w *autoWorld) fails(words string) {
	w.t.Helper()
	w.replies <- fakeapi.Fail(400, words)
	harness.Eventually(w.t, "the phone hears "+words, func() bool {
		if len(w.requests) > 0 {
			w.next()
			w.replies <- fakeapi.Fail(400, words)
		}
		return strings.Contains(fmt.Sprint(w.phone.Screen()), words)
	})
}

func (w *autoWorld) awaitStatus(want string) {
	w.t.Helper()
	harness.Eventually(w.t, "the status says "+want, func() bool { return strings.Contains(w.Run("hwip-auto", "status").Stdout, want) })
}
