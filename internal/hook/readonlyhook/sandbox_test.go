package readonlyhook

import (
	"strings"
	"testing"

	"marchas/internal/agent"
	"marchas/internal/config"
	"marchas/internal/guard/sandbox"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/facts"
	"marchas/internal/host"
	"marchas/internal/host/tool"
)

func TestWhatEachSystemPutsInTheSandbox(t *testing.T) {
	for _, c := range []struct {
		level             sandbox.Level
		setting           string
		read, unknownLine string
	}{
		{sandbox.None, "auto", "bare", "refused"},
		{sandbox.None, "require", "refused", "refused"},
		{sandbox.FilesOnly, "auto", "open", "refused"},
		{sandbox.LastResort, "auto", "bare", "closed"},
		{sandbox.LastResort, "require", "open", "closed"},
		{sandbox.Full, "auto", "open", "closed"},
	} {
		for command, want := range map[string]string{"ls": c.read, "python3 x.py": c.unknownLine} {
			d := &decision.Decision{
				Event: &event.Common{Host: host.Pi, FromAdapter: true, HasAdapter: true},
				Facts: &facts.Facts{
					ReadOnly:     func() config.ReadOnly { return config.ReadOnly{Sandbox: c.setting} },
					SandboxLevel: func() sandbox.Level { return c.level },
					PrefixHidden: func() (host.Hiding, bool) { return host.Hiding{}, false },
				},
			}
			Judge(d, agent.Role{}, tool.Bash(command))
			Sandbox(d, tool.Bash(command))
			for _, effect := range d.Effects {
				effect(&d.Answer)
			}
			if got := fate(d.Answer); got != want {
				t.Errorf("level %d, sandbox = %q: %s is %s, not %s", c.level, c.setting, command, got, want)
			}
		}
	}
}

func fate(answer event.Answer) string {
	switch {
	case answer.Refused():
		return "refused"
	case strings.Contains(answer.Rewrite, " --closed "):
		return "closed"
	case answer.Rewrite != "":
		return "open"
	}
	return "bare"
}
