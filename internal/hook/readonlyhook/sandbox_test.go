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
		level                      sandbox.Level
		setting, unknown           string
		read, scratch, unknownLine string
	}{
		{sandbox.None, "auto", "", "bare", "refused", "refused"},
		{sandbox.None, "require", "", "refused", "refused", "refused"},
		{sandbox.FilesOnly, "auto", "", "open", "open", "refused"},
		{sandbox.LastResort, "auto", "", "bare", "open", "closed"},
		{sandbox.LastResort, "auto", "refuse", "bare", "refused", "refused"},
		{sandbox.LastResort, "require", "", "open", "open", "closed"},
		{sandbox.Full, "auto", "", "open", "open", "closed"},
		{sandbox.Full, "auto", "refuse", "open", "open", "refused"},
		{sandbox.Full, "off", "", "bare", "refused", "refused"},
	} {
		for command, want := range map[string]string{"ls": c.read, `ls >"$TMPDIR/names"`: c.scratch, "python3 x.py": c.unknownLine} {
			d := &decision.Decision{
				Event: &event.Common{Host: host.Pi, FromAdapter: true, HasAdapter: true},
				Facts: &facts.Facts{
					ReadOnly:     func() config.ReadOnly { return config.ReadOnly{Sandbox: c.setting, Unknown: c.unknown} },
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
				t.Errorf("level %d, sandbox = %q, unknown = %q: %s is %s, not %s", c.level, c.setting, c.unknown, command, got, want)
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
