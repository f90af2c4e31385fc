package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

// agentWorld has the user's agent "scout", with a model, a level and a list of tools, and names the models.
func agentWorld(t *testing.T, host harness.Host) (w *harness.World, own, scouts string) {
	t.Helper()
	w = harness.New(t)
	w.Write("~/.config/marchas/agents/scout.md", "---\ndescription: Looks around\naliases: recon\nshortcut: f8, ctrl+c\nthinking: low\n"+
		"model: "+harness.Pick(host, "anthropic/claude-sonnet-5-6", "other")+"\ntools: Read, Bash(git log:*)\n---\nSCOUT-PROMPT\n")
	return w, harness.Pick(host, "opus", "full"), harness.Pick(host, "sonnet", "other")
}

func TestAnAgentBringsItsModelLevelToolsAndPrompt(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w, own, scouts := agentWorld(t, host)
		settingsFile := harness.Pick(host, "~/.claude/settings.json", "~/.pi/agent/settings.json")
		w.SetJSON(settingsFile, "theme", "dark")
		s := w.Headless(host, harness.Options{})
		w.API.Script("plain", fakeapi.Reply{Text: "ok", Usage: fakeapi.Usage{CacheWrite: 41000, Output: 10}})
		plain := wantEffort(t, w, s, "plain", "high")
		settings := w.Read(settingsFile)

		wantText(t, s.Send("/agent scuot"), "Did you mean scout?")
		wantText(t, s.Send("/agent RECON"), "Active agent: scout · model ", scouts, "about 41k tokens")
		request := wantEffort(t, w, s, "as scout", "low")
		wantText(t, request.Model(), scouts)
		wantTimes(t, request.Text(), "SCOUT-PROMPT", 1)

		wantText(t, tryTool(t, w, s, host.Bash("git log --oneline")).Text, w.Git("log", "--format=%h"))
		wantText(t, tryTool(t, w, s, host.Bash("git log && touch made.txt")).Text, "Agent scout may not use", "touch made.txt")
		wantText(t, tryTool(t, w, s, host.Write(w.Path("made.txt"), "x")).Text, "Agent scout may not use")
		wantNoFile(t, w, "made.txt")

		s.Send("/marcha proactive")
		wantEffort(t, w, s, "bounded by the gear", "xhigh")
		s.Send("/marcha medium")

		wantText(t, s.Send("/agent thinking medium"), "thinking medium (session)")
		wantText(t, s.Send("/agent model "+harness.Pick(host, "haiku", "up-to-high")), "(session)")
		wantText(t, s.Send("/agent model nonesuch"), "Nothing changed", "nonesuch")
		wantText(t, s.Send("/agents"), "● scout", "(session)", "planner", "read-only", "bundled")
		wantText(t, s.Send("/agent next"), "Active agent: build")
		wantText(t, wantEffort(t, w, s, "as build", "high").Model(), own)
		s.Send("/agent scout")
		wantText(t, wantEffort(t, w, s, "the overrides wait", "medium").Model(), harness.Pick(host, "haiku", "up-to-high"))
		s.Send("/agent model reset")
		wantText(t, s.Send("/agent model"), scouts, "from its file")

		s.Send("/agent off")
		after := wantEffort(t, w, s, "plain again", "high")
		wantText(t, after.Model(), own)
		wantText(t, after.Tail(), "no longer apply")
		wantTimes(t, after.System(), "SCOUT-PROMPT", 0)
		wantTimes(t, wantEffort(t, w, s, "and again", "high").Text(), "no longer apply", 1)
		tryTool(t, w, s, host.Write(w.Path("made.txt"), "free"))
		wantText(t, w.Read("made.txt"), "free")
		if !slices.Equal(slices.Sorted(slices.Values(after.Tools())), slices.Sorted(slices.Values(plain.Tools()))) {
			t.Errorf("tools %v, want those of the plain session, %v", after.Tools(), plain.Tools())
		}
		if got := w.Read(settingsFile); got != settings {
			t.Errorf("the settings changed from %s to %s", settings, got)
		}
	})
}

func TestTheAgentGovernsOverTheHostsControls(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w, _, scouts := agentWorld(t, host)
		s := w.TUI(host, harness.Options{})
		s.Submit("/marcha lazy")
		s.WaitFor("gear lazy")
		s.Key("F8")
		wantText(t, s.WaitFor("Active agent: scout"), "ctrl+c of agent scout is dropped")
		s.Submit(host.SetEffort("xhigh"))
		s.WaitFor("/agent thinking")
		s.Submit("/model " + harness.Pick(host, "haiku", harness.PiUpToHigh))
		s.WaitFor("/agent model")
		wantText(t, wantEffort(t, w, s, "the agent's return", "low").Model(), scouts)
		s.Submit("/agent off")
		s.WaitFor("No active agent")
		wantText(t, wantEffort(t, w, s, "no override of the gear", "medium").Model(), harness.Pick(host, "haiku", "up-to-high"))
	})
}

func TestAnAgentSurvivesResumeCompactionAndFork(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w, own, scouts := agentWorld(t, host)
		s := w.Headless(host, harness.Options{})
		s.Send("plain")
		s.Send("/agent scout")
		s.Send("as scout " + strings.Repeat("filler ", 200))
		s.Send("/compact")
		wantTimes(t, wantEffort(t, w, s, "compacted", "low").Text(), "SCOUT-PROMPT", 1)
		id := s.ID()
		s.Close()

		for _, fork := range []bool{true, false} {
			s = w.Headless(host, harness.Options{Resume: id, Fork: fork, Model: harness.HostDefault})
			request := wantEffort(t, w, s, "taken up", "low")
			wantText(t, request.Model(), scouts)
			wantTimes(t, request.Text(), "SCOUT-PROMPT", 1)
			tryTool(t, w, s, host.Bash("touch made.txt"))
			wantNoFile(t, w, "made.txt")
			s.Send("/agent off")
			tryTool(t, w, s, host.Write(w.Path(fmt.Sprint(fork)), "free"))
			wantText(t, w.Read(fmt.Sprint(fork)), "free")
			wantText(t, w.API.Last().Model(), own)
			s.Close()
		}
	})
}

func TestStartingWithAnAgent(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		w.Write(harness.Pick(host, "CLAUDE.md", "AGENTS.md"), "PROJECT-RULES\n")
		w.Write(harness.Pick(host, "~/.claude", "~/.pi/agent")+"/skills/juggle/SKILL.md", "---\nname: juggle\ndescription: SKILL-BLURB\n---\nJuggle.\n")
		w.Write(".claude/agents/bare.md", "---\nsystemPromptMode: replace\ninheritProjectContext: false\ninheritSkills: false\n---\nBARE-PROMPT\n")
		s := w.Headless(host, harness.Options{})
		plain := wantEffort(t, w, s, "plain", "high")
		wantText(t, plain.Text(), "PROJECT-RULES", "SKILL-BLURB")
		wantTimes(t, s.Send("/agent bare"), "can't honour", harness.Pick(host, 1, 0))
		s.Close()

		w.Setenv("MARCHAS_AGENT", "bare")
		bare := wantEffort(t, w, w.TUI(host, harness.Options{}), "bare", "high")
		wantText(t, bare.System(), "BARE-PROMPT")
		wantTimes(t, bare.Text(), "BARE-PROMPT", 1)
		wantTimes(t, bare.Text(), "PROJECT-RULES", 0)
		wantTimes(t, bare.Text(), "SKILL-BLURB", 0)
		if len(bare.System()) >= len(plain.System()) {
			t.Error("the prompt's prefix was not replaced")
		}

		w.Setenv("MARCHAS_AGENT", harness.Pick(host, "plannr", ""))
		tui := w.TUI(host, harness.Options{Args: harness.Pick(host, nil, []string{"--agent", "plannr"})})
		tui.WaitFor(`unknown agent "plannr"`)
		wantText(t, tryTool(t, w, tui, host.Bash("touch made.txt")).Text, "No tool runs")
		wantNoFile(t, w, "made.txt")
		wantTimes(t, tui.History(), "Choose", 1)
		tui.Key("F6")
		tui.WaitFor("Active agent: build")
		tryTool(t, w, tui, host.Bash("echo free > made.txt"))
		wantText(t, w.Read("made.txt"), "free")
	})
}

func TestPisAgentFlagHoldsWithoutAStateFolder(t *testing.T) {
	host, w := harness.Pi, harness.New(t)
	w.Write("~/in-the-way", "")
	w.Setenv("XDG_STATE_HOME", w.Path("~/in-the-way"))
	s := w.Headless(host, harness.Options{Args: []string{"--agent", "planner"}})
	wantText(t, tryTool(t, w, s, host.Bash("touch made.txt")).Text, "read-only")
	wantText(t, w.API.Last().Text(), "You are the planner")
	wantNoFile(t, w, "made.txt")

	if err := os.Remove(w.Path("~/in-the-way")); err != nil {
		t.Fatal(err)
	}
	s.Send("/agent build")
	tryTool(t, w, s, host.Bash("echo free > made.txt"))
	wantText(t, w.Read("made.txt"), "free")
}

func TestAnUnknownFirstAgentShowsInPrintMode(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		harness.Program(t, string(host))
		w := harness.New(t)
		w.Setenv("MARCHAS_AGENT", "plannr")
		flags := harness.Pick(host, []string{"--plugin-dir"}, []string{"--model", harness.PiModel, "-e"})
		wantTimes(t, w.Run(string(host), append(flags, harness.Plugin(t), "-p", "hello")...).String(), `unknown agent "plannr"`, 1)
	})
}

func TestAgentsInTheTerminal(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		for n := range 30 {
			w.Write(fmt.Sprintf("~/.claude/agents/crew-%02d.md", n), fmt.Sprintf("---\nname: crew-%02d\ndescription: Hand number %[1]d\n---\nCREW-%02[1]d\n", n))
		}
		s := w.TUI(host, harness.Options{})
		wantEffort(t, w, s, "alpha", "high")
		wantEffort(t, w, s, "beta", "high")

		s.Submit("/agent")
		s.WaitFor("Hand number 1")
		s.Key(slices.Repeat([]string{"Down"}, 26)...)
		s.WaitFor("Hand number 25")
		s.Key("Enter")
		s.WaitFor("Active agent: crew-25")
		wantText(t, wantEffort(t, w, s, "gamma", "high").Text(), "CREW-25")

		s.Submit("/agent")
		s.WaitFor("Filter:")
		s.Type("w-1x")
		s.WaitFor("No agent matches")
		s.Key("BSpace")
		s.WaitFor("Hand number 12")
		s.Key("Down", "Down", "Enter")
		s.WaitFor("Active agent: crew-12")

		s.Type("/agent crew-1")
		s.WaitFor("Hand number 11")
		s.Key("C-u")
		s.Key("F5")
		s.WaitFor("agent planner · read-only")
		wantEffort(t, w, s, "delta", "high")

		rewindTo(s, host, "beta")
		tryTool(t, w, s, host.Write(w.Path("made.txt"), "x"))
		wantNoFile(t, w, "made.txt")
		wantTimes(t, w.API.Last().Text(), "made you the agent planner", 1)
		wantTimes(t, w.API.Last().Text(), "CREW-25", 0)

		s.Submit(host.Clear())
		s.WaitFor("restrictions of agent planner have ended")
		s.WaitGone("· read-only")
		tryTool(t, w, s, host.Write(w.Path("made.txt"), "free"))
		wantText(t, w.Read("made.txt"), "free")
	})
}

func TestPiReadsAgentFilesAgainAtReload(t *testing.T) {
	w := harness.New(t)
	s := w.TUI(harness.Pi, harness.Options{})
	s.Submit("/marcha lazy")
	s.WaitFor("gear lazy")
	wantEffort(t, w, s, "before", "medium")
	w.Write(".pi/agents/late.md", "---\nshortcut: f9\ntools: read grep\n---\nLATE-PROMPT\n")
	s.Submit("/reload")
	s.WaitFor("Reloaded")
	s.Key("F9")
	s.WaitFor("Active agent: late")
	s.Submit("/marcha proactive")
	s.WaitFor("gear proactive")
	if got := wantEffort(t, w, s, "after", "xhigh").Tools(); !slices.Equal(got, []string{"read", "grep"}) {
		t.Errorf("tools %v, want read and grep", got)
	}
}

func TestPiSkipsAnUntrustedProjectsAgents(t *testing.T) {
	w := harness.New(t)
	w.Write(".pi/agents/local.md", "LOCAL-PROMPT\n")
	wantText(t, w.Headless(harness.Pi, harness.Options{}).Send("/agent local"), "Active agent: local")
	wantText(t, w.Headless(harness.Pi, harness.Options{Args: []string{"--no-approve"}}).Send("/agent local"), "Unknown agent")
}

// Claude Code cuts a command hook's context past 10,000 characters.
func TestALongPromptArrivesWhole(t *testing.T) {
	w := harness.New(t)
	w.Write("~/.config/marchas/agents/long.md", "---\ndescription: Long\n---\n"+strings.Repeat("Mind the details of this sentence.\n", 450)+"LAST-WORD\n")
	w.Setenv("MARCHAS_AGENT", "long")
	s := w.Headless(harness.Claude, harness.Options{})
	for _, prompt := range []string{"at the start", "again", "/compact", "after the compaction", "once more"} {
		if s.Send(prompt); prompt != "/compact" {
			wantTimes(t, w.API.Last().Text(), "LAST-WORD", 1)
		}
	}
}
