package hook

import (
	"os"
	"strings"
	"testing"

	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

func (s *sitting) runsOn(hosts, want string) {
	s.t.Helper()
	s.is(s.send("TurnStep", fields{"model": hosts, "effort": "high"}).Get("model").Str, want)
}

func TestSwitch(t *testing.T) {
	s := newSitting(t)
	s.userAgent("Scout", "aliases: recon\nmodel: anthropic/claude-sonnet-5-6\nthinking: minimal")
	s.userAgent("shy", "advertise: false")
	s.sends("high", "")
	answer := s.typed("agent recon")
	s.holds(answer.Get("text").Str, "Active agent: Scout · model claude-sonnet-5-6", "uncached")
	s.holds(answer.Get("context.0").Str, "Prompt of Scout.")
	s.is(s.send("TurnStep", fields{"model": "claude-opus-5-6", "effort": "high"}).Raw, `{"model":"claude-sonnet-5-6","effort":"low"}`)
	s.is(s.send("TurnStep", fields{"model": "claude-opus-5-6", "effort": "high", "agent_id": "a"}).Raw, "")
	s.is(s.typed("agent scout").Get("context").Raw, "")

	s.says("agent scuot", "Did you mean Scout?", "Nothing changed")
	s.holds(s.send("Command", fields{"command": "agent", "args": "off", "origin": "plugin"}).Raw, "only the person")
	s.says("agent", "● Scout", "shy", "hidden")
	for _, next := range []string{"build", "planner", "Scout"} {
		s.says("agent next", "Active agent: "+next)
	}
	picker := s.send("Command", fields{"command": "agent", "picker": true}).Get("picker.#.value").Raw
	s.is(picker, `["use build","use planner","use Scout","off"]`)
	s.says("agent shy", "Active agent: shy")

	s.holds(s.typed("agent off").Get("context.0").Str, "no longer apply")
	s.is(s.typed("agent off").Get("context").Raw+s.prompted(), "")
	s.runsOn("claude-opus-5-6", "")
}

func TestAModelThatCannotBeUsedLeavesTheRest(t *testing.T) {
	s := newSitting(t)
	s.userAgent("far", "model: openai/gpt-5.5\nthinking: max\nsystemPromptMode: replace\nhooks:\n  Stop: x")
	s.says("agent far", "Active agent: far", "openai/gpt-5.5 is unknown", "can't honour systemPromptMode: replace")
	s.runsOn("claude-opus-5-6", "")
	s.sends("high", "max")
}

func TestOverrides(t *testing.T) {
	s := newSitting(t)
	s.userAgent("scout", "model: sonnet\nthinking: low")
	s.says("agent model haiku", "No agent is active")
	s.typed("agent scout")
	s.says("agent model haiku", "haiku (session)")
	s.says("agent thinking MAX", "max (session)")
	s.says("agent thinking lots", "Nothing changed", "xhigh")
	s.typed("agent build")
	s.runsOn("claude-opus-5-6", "")
	s.says("agents", "haiku (session)", "max (session)")
	s.typed("agent scout")
	s.runsOn("claude-opus-5-6", "haiku")

	s.userAgent("scout", "model: fable\nthinking: low")
	s.runsOn("claude-opus-5-6", "haiku") // a step reads no files
	s.says("agent model", "fable, from its file", "the file wins")
	s.userAgent("scout", "model: sonnet\nthinking: low")
	s.says("agent model", "sonnet, from its file")
	s.sends("high", "max")
	s.says("agent thinking reset", "low, from its file")
	s.says("agent effort high", "high (session)")
	s.says("agent use", "/agent NAME")
	s.userAgent("effort", "model: sonnet")
	s.says("agent effort", "Active agent: effort")
}

func TestTheHostsControlsDoNotOverrideAnAgentsOwn(t *testing.T) {
	s := newSitting(t)
	s.userAgent("scout", "model: sonnet\nthinking: xhigh")
	s.typed("marcha lazy")
	s.typed("agent scout")
	s.says("effort max", "/agent thinking")
	s.says("model haiku", "/agent model")
	s.sends("max", "medium")
	s.typed("agent build")
	s.sends("max", "medium")
	s.is(s.typed("effort max").Get("text").Str+s.typed("model haiku").Get("text").Str, "")
	s.sends("max", "")
}

func TestThePersonsModelReturnsAfterAResumeAdoptedTheAgents(t *testing.T) {
	s := newSitting(t)
	s.userAgent("scout", "model: sonnet")
	s.typed("agent scout")
	s.runsOn("claude-opus-5-6", "sonnet")
	s.start("resume")
	s.runsOn("claude-sonnet-5-6", "")
	s.says("agent off", "claude-opus-5-6")
	s.runsOn("claude-sonnet-5-6", "claude-opus-5-6")
	s.typed("model claude-sonnet-5-6")
	s.runsOn("claude-sonnet-5-6", "")
}

func TestBrokenAndVanishedFiles(t *testing.T) {
	s := newSitting(t)
	s.userAgent("broken", "thinking: lots")
	s.userAgent("careful", "acceptanceRole: read-only\ndescription: \"\\e[2Jwiped\"")
	s.says("agent careful", "Active agent: careful", "broken.md:2")
	if picker := s.send("Command", fields{"command": "agent", "picker": true}).Get("picker.1.label").Str; !strings.Contains(picker, `\x1b[2Jwiped`) {
		t.Errorf("the escape is not spelled out in %q", picker)
	}
	if err := os.Remove(paths.Config("agents", "careful.md")); err != nil {
		t.Fatal(err)
	}
	s.holds(s.start("resume").Get("systemMessage").Str, "gone or broken")
	s.writes("", "deny")
	s.holds(told(s.start("compact")), "Prompt of careful.")
}

func TestAnUnknownFirstAgentStopsEveryTool(t *testing.T) {
	s := newSitting(t)
	t.Setenv("MARCHAS_AGENT", "plannr")
	s.holds(s.start("startup").Get("systemMessage").Str, `"plannr"`, "planner")
	decision, reason := s.ruling("Read", fields{"file_path": "a"}, nil)
	s.holds(decision+reason, "deny", "plannr")
	s.typed("agent off")
	s.start("resume")
	s.writes("", "")
}

func TestPisToolsAreUndoneExactly(t *testing.T) {
	s := newSitting(t)
	s.with = fields{"host": "pi", "adapter": true}
	s.userAgent("finder", "tools: Read, Grep, Agent")
	offered := func(active ...string) string {
		all := []string{"read", "bash", "write", "grep", "subagent", "theirs", "idle"}
		return s.send("ToolList", fields{"tools": all, "active": active}).Get("tools").Raw
	}
	s.typed("agent finder")
	s.is(offered("read", "bash", "write", "subagent", "theirs"), `["read","grep"]`)
	s.typed("agent planner")
	s.is(offered("read", "grep", "idle"), `["read","bash","theirs","idle"]`)
	s.typed("agent off")
	s.is(offered("read", "bash", "idle"), `["read","bash","write","subagent","idle"]`)
	s.send("SessionLoad", nil) // a rewind to when finder was active
	s.is(offered("read", "grep"), `["read","bash","write","subagent","theirs"]`)
}

func TestTheModelCannotSwitch(t *testing.T) {
	s := newSitting(t)
	scheduled, _ := s.ruling("CronCreate", fields{"prompt": "/marchas:agent off"}, nil)
	s.is(scheduled, "deny")
	s.userAgent("listed", "tools: Read, Bash")
	s.typed("agent listed")
	s.send("UserPromptSubmit", fields{"prompt": "/marchas:agent off", "source": "schedule_wakeup"})
	s.runs("echo '{}' | env -i /opt/bin/marchas-hook", "deny")
	s.runs("marchas-hook status && grep -r marchas .", "")
	t.Setenv("PI_SESSION_ID", s.id)
	s.says("agent off", "only the person")
	s.writes("", "deny")

	s.userAgent("listed", "description: loosened")
	s.holds(s.start("resume").Get("systemMessage").Str, "restrictions of agent listed have changed", "all tools")
}

func TestTheVariableOnAResume(t *testing.T) {
	s := newSitting(t)
	instructions := s.typed("agent build").Get("context.0").Str
	t.Setenv("MARCHAS_AGENT", "planner")
	fork := s.as("fork")
	fork.with = transcript(t, instructions)
	fork.start("fork")
	fork.writes("", "deny")
	s.start("resume")
	s.writes("", "deny")

	s.typed("agent build")
	s.start("resume")
	s.writes("", "")
	later := s.as("later")
	later.start("fork")
	later.send("SessionLoad", fields{"marks": []string{}, "parent_session_id": s.id})
	later.writes("", "")
}

func TestARecordWithOnlyAnAgentsName(t *testing.T) {
	s := newSitting(t)
	testenv.Write(t, s.record(), `{"version":1,"gear":"medium","agent":"planner"}`)
	s.writes("", "deny")
}
