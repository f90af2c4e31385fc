package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

// wantSent checks a request's model, by a part of its name, and its effort.
func wantSent(t *testing.T, r *fakeapi.Request, model, effort string) {
	t.Helper()
	if !strings.Contains(r.Model(), model) || r.Effort() != effort {
		t.Fatalf("want %s at %s, and got %v", model, effort, r)
	}
}

// onDefaults is a new user's session: the host's own model and effort.
func onDefaults(w *harness.World, host harness.Host) harness.Options {
	if host == harness.Pi {
		w.Write("~/.pi/agent/settings.json", `{"retry": {"maxRetries": 1, "baseDelayMs": 10}}`)
	}
	return harness.Options{Model: harness.HostDefault, Effort: harness.HostDefault}
}

func TestEcoIsCheaperThanTheDefaultsAndGivesTheModelBack(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		w.Config("[gears.odd]\nmodel = 'sonet'\n")
		w.Write("~/.config/marchas/agents/deep.md", "---\nmodel: fable\n---\nThink deeply.\n")
		s := w.Headless(host, onDefaults(w, host))
		wantTimes(t, s.Send("/marcha eco"), "uncached", 0)
		s.Send("/marcha medium")
		w.API.Script("first", fakeapi.Reply{Text: "hi", Usage: fakeapi.Usage{Input: 5, Output: 5, CacheWrite: 80_000}})
		wantSent(t, wantEffort(t, w, s, "first", "medium"), "opus", "medium")

		wantText(t, s.Send("/marcha odd"), "Nothing changed", "sonet is unknown", "[gears.odd]")
		wantTimes(t, s.Send("/marcha proactive"), "uncached", 0) // these models take their effort per message
		wantText(t, s.Send("/marcha eco"), "about 80k tokens will be sent uncached"+harness.Pick(host, ".", ", for about $0.20."))
		wantSent(t, wantEffort(t, w, s, "second", "low"), "sonnet", "low")

		s.Send("/agent deep")
		wantSent(t, wantEffort(t, w, s, "third", "low"), "fable", "low")
		s.Send("/agent off")
		wantSent(t, wantEffort(t, w, s, "fourth", "low"), "sonnet", "low")
		id := s.ID()
		s.Close()

		s = w.Headless(host, harness.Options{Resume: id})
		wantSent(t, wantEffort(t, w, s, "resumed", "low"), "sonnet", "low")
		s.Send("/marcha medium")
		wantSent(t, wantEffort(t, w, s, "fifth", "medium"), "opus", "medium")
	})
}

func TestEcoBoundsClaudeCodesSubagents(t *testing.T) {
	w := harness.New(t)
	w.Setenv("MARCHAS_GEAR", "eco")
	w.Write("~/.claude/agents/expert.md", "---\nname: expert\ndescription: Knows\nmodel: opus\n---\nBe right.\n")
	w.API.Script("delegate", harness.Delegate("general-purpose", "look around"), harness.Delegate("expert", "judge"), fakeapi.Say("done"))
	w.API.ScriptFor(fakeapi.Subagent, "look around", harness.Claude.Bash("echo hi"), fakeapi.Say("looked"))
	w.Headless(harness.Claude, harness.Options{}).Send("delegate")
	subagents := w.API.Requests(fakeapi.Subagent)
	if len(subagents) != 3 {
		t.Fatalf("subagents' requests: %v", subagents)
	}
	wantSent(t, subagents[0], "haiku", "low")
	wantSent(t, subagents[1], "haiku", "low")
	wantSent(t, subagents[2], "opus", "low")
}

// piDelegation has a tool for each way in which pi's extensions run a subagent: in this process, and in another.
const piDelegation = `import { execFile } from "node:child_process";
export default function (pi) {
  const tool = (name, run) => pi.registerTool({ name, label: name, description: name, parameters: { type: "object", properties: {} },
    execute: async (_id, _input, _signal, _update, ctx) => { await run(ctx); return { content: [{ type: "text", text: "ran" }] } } });
  tool("inside", (ctx) => ctx.modelRegistry.streamSimple(ctx.model,
    { messages: [{ role: "user", content: "child inside", timestamp: 1 }], tools: [{ name: "look", description: "look", parameters: { type: "object", properties: {} } }] },
    { sessionId: "child", reasoning: "high" }).result());
  for (const [name, env] of [["outside", {}], ["background", { PI_SUBAGENT_CHILD: "1" }]]) {
    tool(name, () => new Promise((done) => execFile(process.execPath,
      [process.argv[1], "-p", "--no-session", "--thinking", "high", "-e", process.env.PLUGIN, "child " + name], { env: { ...process.env, ...env } }, done).stdin.end()));
  }
}`

func TestAGearBoundsPisSubagents(t *testing.T) {
	w := harness.New(t)
	w.Config("[gears.tight]\nsubagent_max_effort = 'low'\nsubagent_model = 'fake/other'\n")
	w.Setenv("PLUGIN", harness.Plugin(t))
	extension := filepath.Join(w.Root, "delegation.js")
	w.Write(extension, piDelegation)
	s := w.Headless(harness.Pi, harness.Options{Args: []string{"-e", extension}})
	child := func(way string) *fakeapi.Request {
		t.Helper()
		w.API.Script("delegate", fakeapi.Use(way, fakeapi.Input{}))
		s.Send("delegate")
		requests := w.API.Requests()
		wantSent(t, w.API.Last(), "full", "high")
		wantText(t, requests[len(requests)-2].Tail(), "child "+way)
		return requests[len(requests)-2]
	}
	s.Send("/marcha tight")
	for _, way := range []string{"inside", "outside", "background"} {
		wantSent(t, child(way), "other", "low")
	}
	s.Send("/marcha medium")
	wantSent(t, child("inside"), "full", "high")
}

func TestAGearBoundsWhatAVirtualModelRoutes(t *testing.T) {
	w := harness.New(t)
	extension := filepath.Join(w.Root, "router.js")
	w.Write(extension, `export default (pi) => pi.registerVirtualModel({ provider: "router", id: "auto", name: "Auto", thinkingLevels: ["low", "high"],
  route: ({ messages }, ctx) => ({ model: ctx.modelRegistry.find("fake", /to (\S+)!/.exec(JSON.stringify(messages.findLast((m) => JSON.stringify(m).includes("route to"))))[1]), thinkingLevel: "high" }) })`)
	s := w.TUI(harness.Pi, harness.Options{Model: "router/auto", Effort: "low", Args: []string{"-e", extension}})
	s.Submit("/marcha lazy")
	wantTimes(t, s.WaitFor("gear lazy"), "changes nothing", 0)
	wantEffort(t, w, s, "route to full!", "medium")
	s.WaitFor("gear lazy · effort medium (router high)")
	wantEffort(t, w, s, "route to no-medium!", "low")
	s.WaitFor("effort low (router high)")
	wantEffort(t, w, s, "route to only-high!", "high")
	s.WaitGone("(router high)")
}
