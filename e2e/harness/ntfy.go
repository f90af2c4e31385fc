package harness

import (
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// Ntfy is a real ntfy server on loopback, which keeps its messages across a restart.
type Ntfy struct {
	URL    string
	Config string // its server.yml, for `ntfy user` and `ntfy token`

	t      T
	cmd    *exec.Cmd
	exited chan struct{}
	log    stream
}

// StartNtfy starts a server for the length of the test. Each of settings is a
// further line of its server.yml. It limits requests only if one of them
// starts with "visitor-request-limit".
func StartNtfy(t T, settings ...string) *Ntfy {
	t.Helper()
	dir, err := os.MkdirTemp("", "marchas-ntfy-")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	address := listener.Addr().String()
	check(t, listener.Close())

	n := &Ntfy{URL: "http://" + address, Config: filepath.Join(dir, "server.yml"), t: t}
	config := "listen-http: " + address + "\nbase-url: " + n.URL + "\ncache-file: " + filepath.Join(dir, "cache.db") + "\n" +
		strings.Join(settings, "\n") + "\n"
	if !strings.Contains(config, "visitor-request-limit") {
		config += "visitor-request-limit-exempt-hosts: 127.0.0.1\n"
	}
	check(t, os.WriteFile(n.Config, []byte(config), 0o600))
	t.Cleanup(n.Stop)
	n.Start()
	return n
}

// Start starts a stopped server again, at the same address.
func (n *Ntfy) Start() {
	n.t.Helper()
	cmd, exited := exec.Command(Program(n.t, "ntfy"), "serve", "--config", n.Config), make(chan struct{})
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"HOME=" + filepath.Dir(n.Config)}, &n.log, &n.log
	check(n.t, cmd.Start())
	n.cmd, n.exited = cmd, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	Eventually(n.t, "ntfy to listen", func() bool {
		select {
		case <-exited:
			n.t.Fatalf("ntfy exited:\n%s", n.log.String())
		default:
		}
		response, err := http.Get(n.URL + "/v1/health")
		return err == nil && response.Body.Close() == nil
	})
}

// Stop kills the server.
func (n *Ntfy) Stop() {
	if n.cmd != nil {
		_ = n.cmd.Process.Kill()
		<-n.exited
	}
}

// Publish sends text to a topic, as typing it on the phone does.
func (n *Ntfy) Publish(topic, text string) {
	n.t.Helper()
	n.call(http.MethodPost, n.URL+"/"+topic, text, nil)
}

// Messages returns the messages on a topic, oldest first.
func (n *Ntfy) Messages(topic string) []gjson.Result {
	n.t.Helper()
	return gjson.Get(n.call(http.MethodGet, n.URL+"/"+topic+"/json?poll=1", "", nil), `..#(event=="message")#`).Array()
}

// WaitMessage waits for a message whose JSON contains text, and returns the
// latest such.
func (n *Ntfy) WaitMessage(topic, text string) (found gjson.Result) {
	n.t.Helper()
	Eventually(n.t, "a message with "+text+" on "+topic, func() bool {
		for _, message := range n.Messages(topic) {
			if strings.Contains(message.Raw, text) {
				found = message
			}
		}
		return found.Exists()
	})
	return found
}

// Tap presses the button of a message whose label contains label.
func (n *Ntfy) Tap(message gjson.Result, label string) {
	n.t.Helper()
	for _, action := range message.Get("actions").Array() {
		if strings.Contains(action.Get("label").String(), label) {
			method := http.MethodPost
			if action.Get("method").Exists() {
				method = action.Get("method").String()
			}
			n.call(method, action.Get("url").String(), action.Get("body").String(), action.Get("headers").Map())
			return
		}
	}
	n.t.Fatalf("no button %q on %s", label, message.Raw)
}

func (n *Ntfy) call(method, url, body string, headers map[string]gjson.Result) string {
	n.t.Helper()
	if !strings.HasPrefix(url, n.URL+"/") {
		n.t.Fatalf("%s is not on the test's server", url)
	}
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	check(n.t, err)
	for name, value := range headers {
		request.Header.Set(name, value.String())
	}
	response, err := http.DefaultClient.Do(request)
	check(n.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	check(n.t, err)
	if response.StatusCode != http.StatusOK {
		n.t.Fatalf("%s %s: %s: %s", method, url, response.Status, answer)
	}
	return string(answer)
}
