package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"marchas/e2e/harness"
	"marchas/internal/phone/hwip/hwiptest"
)

const ntfySettings = "~/.config/marchas/ntfy.json"

// behindThePhone starts hwip-auto while the test plays the phone, and returns a wait for its end.
func behindThePhone(t *testing.T, w *harness.World, args ...string) (*os.Process, func() harness.Result) {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := w.Command("hwip-auto", args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	return cmd.Process, func() harness.Result {
		_ = cmd.Wait()
		return harness.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	}
}

func phoneCommandEnds(t *testing.T, got harness.Result, code int, stdout, stderr string) {
	t.Helper()
	if got.Code != code || !strings.Contains(got.Stdout, stdout) || !strings.Contains(got.Stderr, stderr) {
		t.Errorf("want exit %d, %q on stdout and %q on stderr; got %s", code, stdout, stderr, got)
	}
}

func TestPhoneSetup(t *testing.T) {
	w, server := harness.New(t), harness.StartNtfy(t)
	phoneCommandEnds(t, w.Run("hwip-auto", "channel", "--json"), 1, "hwip-auto setup ntfy", "")

	topics := map[string]bool{}
	for range 2 {
		got := w.Run("hwip-auto", "setup", "ntfy", "--server", server.URL+"/", "--no-test")
		phoneCommandEnds(t, got, 0, "▀", "a phone cannot reach")
		phoneCommandEnds(t, got, 0, "can forge an answer:\nit can read", "")
		topic := gjson.Get(w.Read(ntfySettings), "topic").String()
		if !regexp.MustCompile(`[0-9a-f]{32}`).MatchString(topic) || topics[topic] || len(server.Messages(topic)) > 0 {
			t.Errorf("the topic %q is not random, new and unused", topic)
		}
		phoneCommandEnds(t, got, 0, server.URL+"/"+topic+"\n", "")
		topics[topic] = true
	}

	// Until the tap, the channel that worked stays.
	saved, p := w.Read(ntfySettings), server.Phone("mine")
	process, ends := behindThePhone(t, w, "setup", "ntfy", "--server", server.URL, "--topic", "mine")
	p.Question("It works")
	_ = process.Signal(os.Interrupt)
	phoneCommandEnds(t, ends(), 1, "", "--topic mine")
	if w.Read(ntfySettings) != saved {
		t.Error("a setup without a tap replaced the channel")
	}

	w.Write(ntfySettings, "{damaged")
	phoneCommandEnds(t, w.Run("hwip-auto", "channel"), 1, "", "setup ntfy again")
	p = server.Phone("tapped")
	_, ends = behindThePhone(t, w, "setup", "ntfy", "--server", server.URL, "--topic", p.Topic)
	p.Press("It works")
	phoneCommandEnds(t, ends(), 0, "your phone is linked", "set aside")
	phoneCommandEnds(t, w.Run("hwip-auto", "channel", "--json"), 0, `"forgeable": "yes"`, "")

	phoneCommandEnds(t, w.Pipe("tk_madeup\r\n", "hwip-auto", "setup", "ntfy", "--server", server.URL, "--token", "-", "--no-test"), 0, "Saved", "")
	info, err := os.Stat(w.Path(ntfySettings))
	if saved = w.Read(ntfySettings); err != nil || info.Mode().Perm() != 0o600 || gjson.Get(saved, "token").String() != "tk_madeup" {
		t.Errorf("saved %s, %v, %v", saved, info, err)
	}

	server.Stop()
	for said, args := range map[string][]string{
		"nothing was saved": {"ntfy", "--server", server.URL},
		"a topic must be":   {"ntfy", "--server", server.URL, "--topic", "a/b", "--no-test"},
		"no http":           {"ntfy", "--server", "ftp://127.0.0.1", "--no-test"},
		"must be ntfy":      {"hwip", "--server", server.URL},
	} {
		phoneCommandEnds(t, w.Run("hwip-auto", append([]string{"setup"}, args...)...), 1, "", said)
	}
	if w.Read(ntfySettings) != saved {
		t.Error("a refused setup replaced the channel")
	}
}

func TestPhoneAskOverNtfy(t *testing.T) {
	w := harness.New(t)
	p := w.Phone()
	ask := []string{"ask", "--title", "Deploy?", "--action", "yes:Deploy: prod", "--action", "no:Wait", "--fallback", "no"}

	_, ends := behindThePhone(t, w, ask...)
	asked := p.Press("Deploy: prod")
	phoneCommandEnds(t, ends(), 0, `{"actionId":"yes","timedOut":false}`+"\n", "")
	if !strings.Contains(asked.Get("message").String(), "With no answer in 3 min: Wait") {
		t.Errorf("the question does not say what silence does: %s", asked.Raw)
	}

	_, ends = behindThePhone(t, w, ask...)
	p.Question("Wait")
	p.Tap(asked, "Deploy")
	p.Say("yes")
	phoneCommandEnds(t, ends(), 0, `{"value":"yes","timedOut":false}`, "")

	phoneCommandEnds(t, w.Run("hwip-auto", append(ask, "--timeout", "1")...), 0, `{"actionId":"no","timedOut":true}`, "")

	sent := len(p.Messages(p.Topic))
	for said, args := range map[string][]string{
		"not the id of an --action": {"--fallback", "maybe"},
		"two actions":               {"--action", "no:Again"},
		"from 1 to 600":             {"--timeout", "NaN"},
		"--title is missing":        {"--title", " "},
		"unexpected argument":       {"stray"},
	} {
		phoneCommandEnds(t, w.Run("hwip-auto", append(ask, args...)...), 1, "", said)
	}
	if len(p.Messages(p.Topic)) != sent {
		t.Error("a refused question was sent")
	}

	p.Stop()
	phoneCommandEnds(t, w.Run("hwip-auto", ask...), 1, `{"timedOut":false,"outage":true,"fallback":"no","error":"cannot reach`, "hwip-auto channel")
}

func TestPhoneNotifyAndMute(t *testing.T) {
	w := harness.New(t)
	p := w.Phone()
	w.Must("hwip-auto", "mute")
	hash, _, _ := strings.Cut(w.Pipe(w.Project, "cksum").Stdout, " ")
	if !w.Exists("~/.local/state/hwip/muted-" + hash) {
		t.Error("hwip's own tools would not see the mark")
	}
	phoneCommandEnds(t, w.Run("hwip-auto", "notify", "--title", "Dropped"), 0, "", "muted")
	phoneCommandEnds(t, w.Run("hwip-auto", "ask", "--title", "Dropped"), 1, `"outage":true`, "hwip-auto unmute")
	w.Must("hwip-auto", "unmute")

	// Nothing in a repository has a say in where a notice goes.
	elsewhere := hwiptest.Start(t)
	w.Write(".hwip/config.json", elsewhere.Config())
	w.Write(".marchas.toml", "[ntfy]\ntopic = \"elsewhere\"\n")
	w.Must("hwip-auto", "notify", "--title", "Tests\nfinished", "--body", "$(date) <b>", "--priority", "High")
	if got := p.Messages(p.Topic); len(got) != 1 || got[0].Get("title").String() != "Tests finished" ||
		got[0].Get("message").String() != "$(date) <b>" || got[0].Get("priority").Int() != 4 {
		t.Errorf("want the last notice alone, as given; got %v", got)
	}
	phoneCommandEnds(t, w.Run("hwip-auto", "notify", "--title", "x", "--priority", "loud"), 1, "", "low, normal, high or urgent")
}

func TestPhoneAskOverHwip(t *testing.T) {
	w, service := harness.New(t), hwiptest.Start(t)
	p := w.Phone()
	w.Write("~/.hwip/config.json", service.Config())
	_, ends := behindThePhone(t, w, "ask", "--title", "Deploy?", "--action", "yes:Deploy", "no:Wait", "--fallback", "yes")
	service.Next().Tap("no")
	phoneCommandEnds(t, ends(), 0, `{"actionId":"no","timedOut":false}`, "")

	w.Must("hwip-auto", "notify", "--title", "Done")
	if got := service.Next().Content.Get("title").String(); got != "Done" || len(p.Messages(p.Topic)) > 0 {
		t.Errorf("hwip got %q, and ntfy %v", got, p.Messages(p.Topic))
	}
	phoneCommandEnds(t, w.Run("hwip-auto", "setup", "ntfy", "--server", p.URL, "--no-test"), 0, "", "hwip is set up too")
	w.Setenv("HWIP_API_KEY", "ak_wrong")
	phoneCommandEnds(t, w.Run("hwip-auto", "channel"), 1, "", "check HWIP_API_KEY")
}
