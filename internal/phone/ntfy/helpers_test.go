package ntfy

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"marchas/e2e/harness"
	"marchas/internal/phone"
	"marchas/internal/phone/local"
)

const topic = "questions"

func start(t *testing.T, settings ...string) *harness.Phone {
	t.Helper()
	return harness.StartNtfy(t, settings...).Phone(topic)
}

// connect returns a channel with short waits.
func connect(server string, run phone.Run) *Channel {
	c := New(local.NewNtfy(server, topic, ""), run)
	c.pace.retry, c.pace.refill = 20*time.Millisecond, 200*time.Millisecond
	return c
}

func choices(n int) phone.Question {
	q := phone.Question{Title: "Which?"}
	for i := range n {
		q.Actions = append(q.Actions, phone.Action{ID: fmt.Sprint("id", i+1), Label: fmt.Sprint("Choice ", i+1)})
	}
	return q
}

func notify(t *testing.T, c *Channel, n phone.Notice) {
	t.Helper()
	if err := c.Notify(t.Context(), n); err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, s, part string) {
	t.Helper()
	if !strings.Contains(s, part) {
		t.Errorf("%q is not in %q", part, s)
	}
}

func labels(message gjson.Result) string { return strings.Join(harness.Labels(message), ",") }

// A line stands between the channel and the real server, to break and to count.
type line struct {
	server  *httptest.Server
	forward http.HandlerFunc

	mu       sync.Mutex
	tamper   func(w http.ResponseWriter, r *http.Request) (handled bool)
	requests []string
}

// throughLine returns a channel whose requests go over a line. Its buttons
// still point at the server, as the phone's network is another.
func throughLine(t *testing.T, p *harness.Phone, run phone.Run) (*Channel, *line) {
	t.Helper()
	target, err := url.Parse(p.URL)
	if err != nil {
		t.Fatal(err)
	}
	l := &line{}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.FlushInterval = -1
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	l.forward = func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		direct := strings.ReplaceAll(string(body), "http://"+r.Host, p.URL)
		r.Body, r.ContentLength = io.NopCloser(strings.NewReader(direct)), int64(len(direct))
		proxy.ServeHTTP(w, r)
	}
	l.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		l.requests = append(l.requests, r.Method+" "+r.URL.String())
		tamper := l.tamper
		l.mu.Unlock()
		if tamper == nil || !tamper(w, r) {
			l.forward(w, r)
		}
	}))
	t.Cleanup(l.server.Close)
	return connect(l.server.URL, run), l
}

// set changes how the line misbehaves, and drops the connections that it has.
func (l *line) set(tamper func(w http.ResponseWriter, r *http.Request) bool) {
	l.mu.Lock()
	l.tamper = tamper
	l.mu.Unlock()
	l.server.CloseClientConnections()
}

func (l *line) count(part string) (n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, request := range l.requests {
		if strings.Contains(request, part) {
			n++
		}
	}
	return n
}

func isStream(r *http.Request) bool {
	return strings.HasSuffix(r.URL.Path, "/json") && !r.URL.Query().Has("poll")
}

func refuseStreams(w http.ResponseWriter, r *http.Request) bool {
	if isStream(r) {
		w.WriteHeader(http.StatusBadGateway)
	}
	return isStream(r)
}

// A locked server denies everything but the layout that the manual gives.
type locked struct {
	*harness.Phone
	runner, person string // tokens
}

func startLocked(t *testing.T) locked {
	t.Helper()
	l := locked{Phone: start(t, "auth-file: "+filepath.Join(t.TempDir(), "auth.db"), "auth-default-access: deny-all", "auth-bcrypt-cost: 4")}
	token := regexp.MustCompile(`tk_\w+`)
	l.admin(t, "user", "add", "runner")
	l.admin(t, "user", "add", "phone")
	l.runner, l.person = token.FindString(l.admin(t, "token", "add", "runner")), token.FindString(l.admin(t, "token", "add", "phone"))
	for _, grant := range []string{"runner T write", "runner T-tap read", "runner T-say read", "phone T read", "phone T-say read-write", "everyone T-tap write"} {
		l.admin(t, strings.Fields("access "+strings.Replace(grant, "T", topic, 1))...)
	}
	return l
}

func (l locked) admin(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command(harness.Program(t, "ntfy"), args...)
	cmd.Env = []string{"NTFY_CONFIG_FILE=" + l.Config, "NTFY_PASSWORD=made-up", "HOME=" + filepath.Dir(l.Config)}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("ntfy %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (l locked) as(token string) *Channel {
	c := connect(l.URL, phone.Run{})
	c.Token = token
	return c
}

// subscribe returns a wait for the next question, as the phone's account sees it.
// It streams, since polling would race with the channel for the address's account.
func (l locked) subscribe(t *testing.T) func() gjson.Result {
	t.Helper()
	reply, err := l.as(l.person).request(t.Context(), http.MethodGet, "/"+topic+"/json", nil)
	if err != nil {
		t.Fatal(err)
	}
	limit := time.AfterFunc(time.Minute, func() { _ = reply.Close() })
	t.Cleanup(func() { limit.Stop() })
	lines := bufio.NewScanner(reply)
	return func() gjson.Result {
		t.Helper()
		for lines.Scan() {
			if message := gjson.Parse(lines.Text()); message.Get("actions").Exists() {
				return message
			}
		}
		t.Fatal("no question reached the phone")
		return gjson.Result{}
	}
}
