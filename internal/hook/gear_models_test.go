package hook

import (
	"maps"
	"strings"
	"testing"
)

const opus = "claude-opus-5-6"

// stepGives checks "MODEL EFFORT" of a step's answer, where each is empty if it is untouched.
func (s *sitting) stepGives(step fields, want string) {
	s.t.Helper()
	answer := s.send("TurnStep", step)
	s.is(strings.TrimSpace(answer.Get("model").Str+" "+answer.Get("effort").Str), want)
}

func on(model, effort string) fields { return fields{"model": model, "effort": effort} }

func inSubagent(id, model, effort string) fields {
	return fields{"agent_id": id, "model": model, "effort": effort}
}

// inPi makes the session one of pi's, on a model, with credentials for the others too.
func (s *sitting) inPi(model string, others ...string) {
	s.with = fields{"host": "pi", "adapter": true, "model": model, "effort": "medium", "levels": []string{"low", "medium", "high"}}
	s.with["models"] = append(others, model)
}

func TestAGearsModelIsReadAsAnAgentsIs(t *testing.T) {
	for written, want := range map[string]string{
		"Sonnet":                     "sonnet",
		"anthropic/claude-haiku-5-5": "claude-haiku-5-5",
		"sonnet:low":                 "sonnet low",
		"fable#max":                  "fable max",
		"inherit":                    "",
		"opus":                       "",
	} {
		s := newSitting(t)
		s.config("[gears.mine]\nmodel = '" + written + "'\n")
		s.says("marcha mine", "Gear: mine")
		s.stepGives(on(opus, "high"), want)
		s.stepGives(inSubagent("a", opus, "high"), "")
	}
}

func TestWhoseModelWins(t *testing.T) {
	s := newSitting(t)
	s.config("[gears.mine]\nmodel = 'sonnet'\nmin_effort = 'high'\n")
	s.userAgent("own", "model: haiku")
	s.typed("agent own")
	s.says("marcha mine", "own model, haiku, which wins")
	s.stepGives(on(opus, "high"), "haiku")
	s.says("agent off", "model sonnet")
	s.holds(s.typed("marcha").Get("band").Str, "model sonnet")
	s.stepGives(fields{"model": "claude-haiku-4-5"}, "sonnet high")

	s.says("model fable", "by hand wins over the gear's")
	s.stepGives(on("claude-fable-5-2", "high"), "")
	s.typed("marcha mine")
	s.stepGives(on("claude-fable-5-2", "high"), "sonnet")
	s.typed("marcha medium")
	s.stepGives(on("claude-sonnet-5-6", "high"), "claude-fable-5-2") // a resume has adopted the gear's
}

func TestAGearWithAnUnknownModelChangesNothing(t *testing.T) {
	s := newSitting(t)
	s.config("[gears.odd]\nmodel = 'gpt-9'\nmax_effort = 'low'\n[gears.sub]\nsubagent_model = 'sonet'\n")
	s.typed("marcha proactive")
	s.says("marcha odd", "Nothing changed", "gpt-9 is unknown", "write sonnet", "model under [gears.odd]")
	s.says("marcha sub look here", "Nothing changed", "subagent_model under [gears.sub]", "not sent:\nlook here")
	s.sends("high", "xhigh")
	s.says("marcha next", "odd is passed over", "sub is passed over", "Gear: lazy")

	t.Setenv("MARCHAS_GEAR", "odd")
	s = s.as("new")
	s.holds(s.start("startup").Get("systemMessage").Str, "Gear odd goes without its model", "gpt-9")
	s.stepGives(on(opus, "high"), "low")
}

func TestEcoNeverCostsMore(t *testing.T) {
	s := newSitting(t)
	s.typed("marcha ECO")
	s.stepGives(on("claude-haiku-5-5", "medium"), "low")
	s.says("marcha", "The model stays claude-haiku-5-5")
	s.stepGives(on("claude-haiku-5-5", "low"), "")
	s.says("marcha eco", "Except for subagents, this changes nothing")
	s.stepGives(on("my-gateways-model", "medium"), "low")
	s.stepGives(on(opus, "medium"), "sonnet low")
	s.stepGives(inSubagent("a", opus, "high"), "haiku low")
	s.stepGives(inSubagent("b", "claude-haiku-5-5", "low"), "")

	for own, want := range map[string]string{
		"anthropic/claude-opus-5-5": "anthropic/claude-sonnet-5-5",
		"openai/gpt-6":              "",
		"plan/claude-opus-5-5":      "", // another provider's bill
	} {
		s = s.as(strings.ReplaceAll(own, "/", "-"))
		s.inPi(own, "anthropic/claude-sonnet-5-5")
		s.is(s.typed("marcha eco").Get("select.model").Str, want)
	}
}

func TestEcoIsOutsideTheCycleUnlessItIsTheUsers(t *testing.T) {
	s := newSitting(t)
	s.config("[gears.eco]\nshortcut = 'f9'\n")
	s.typed("marcha proactive")
	s.says("marcha next", "Gear: lazy")
	s.says("marcha eco", "model: sonnet")
	s.says("marcha next", "Gear: lazy")

	s.config("[gears.ECO]\nmax_effort = 'high'\n")
	s.typed("marcha proactive")
	s.says("marcha next", "Gear: eco (max effort: high)")
	s.stepGives(on(opus, "max"), "high")
	s.stepGives(inSubagent("a", opus, "max"), "")
}

func TestASubagentsOwnModelWins(t *testing.T) {
	s := newSitting(t)
	s.config("[gears.medium]\nsubagent_model = 'haiku:low'\n")
	s.projectFile(".claude/agents/expert.md", "---\nname: expert\nmodel: opus\n---\nBe right.\n")
	s.send("SubagentStart", fields{"agent_id": "a", "agent_type": "expert"})
	s.send("SubagentStart", fields{"agent_id": "b", "agent_type": "general-purpose"})
	s.stepGives(inSubagent("a", opus, "high"), "low")
	s.stepGives(inSubagent("b", opus, "high"), "haiku low")

	s = s.as("pi")
	s.inPi("a/opus", "a/haiku", "a/fable")
	s.start("startup")
	s.stepGives(inSubagent("a", "a/fable", "high"), "low")
	s.stepGives(inSubagent("b", "a/opus", "high"), "a/haiku low")
}

func TestThePriceOfASwitch(t *testing.T) {
	usd := fields{"a/small": fields{"input": 0.105, "cache_write": 0.131}, "a/tiny": fields{"input": 0.004}, "a/big": fields{"input": 0.262}}
	cached := fields{"cacheRead": 52_000}
	warm := fields{"last_use": fields{"age_ms": 299_000, "usage": cached}, "tokens": 52_400, "usd": usd, "survives": []string{}}
	with := func(more fields) fields {
		cache := maps.Clone(warm)
		maps.Copy(cache, more)
		return cache
	}
	for _, row := range []struct {
		model   string
		cache   fields
		command string
		want    string
	}{
		{"a/big", warm, "marcha small", "The model changes, so about 52k tokens will be sent uncached, for about $0.13."},
		{"a/big", warm, "marcha small why?", "for about $0.13."},
		{"a/big", warm, "marcha tiny", "for less than $0.01."},
		{"a/big", with(fields{"usd": nil}), "marcha small", "52k tokens will be sent uncached."},
		{"a/big", fields{"warm": false}, "marcha small", ""},
		{"a/big", with(fields{"last_use": fields{"age_ms": 300_000, "usage": cached}}), "marcha small", ""},
		{"a/big", with(fields{"last_use": fields{"age_ms": 300_000, "lifetime_ms": 3_600_000, "usage": cached}}), "marcha small", "$0.13"},
		{"a/big", with(fields{"last_use": fields{"rates": fields{"cacheRead": 1, "cacheWrite": 5}}}), "marcha small", ""},
		{"a/big", with(fields{"last_use": fields{"rates": fields{"cacheRead": 1}}}), "marcha small", "$0.13"},
		{"a/big", warm, "marcha proactive", "The effort changes, so about 52k tokens will be sent uncached, for about $0.26."},
		{"a/big", with(fields{"survives": []string{"effort"}}), "marcha proactive", ""},
		{"a/big", warm, "marcha lazy", ""},
		{"a/big", warm, "agent writer", "The system prompt changes"},
		{"a/big", with(fields{"survives": []string{"prompt"}}), "agent writer", ""},
		{"a/big", with(fields{"survives": []string{"prompt"}}), "agent planner", "The list of tools changes"},
		{"a/big", fields{"warm": false}, "agent planner", ""},
		{opus, fields{"warm": true}, "marcha proactive", ""},
		{opus, fields{"warm": true}, "agent writer", ""},
		{"claude-opus-4-7", fields{"warm": true, "tokens": 900}, "marcha proactive", "The effort changes, so about 900 tokens"},
	} {
		s := newSitting(t)
		s.config("[gears.small]\nmodel = 'small'\n[gears.tiny]\nmodel = 'tiny'\n")
		s.userAgent("writer", "description: Writes")
		if s.with = (fields{"adapter": true, "model": row.model, "effort": "medium"}); strings.HasPrefix(row.model, "a/") {
			s.inPi(row.model, "a/small", "a/tiny")
		}
		s.send("TurnStep", nil)
		s.with["underway"], s.with["cache"] = true, row.cache
		said := s.typed(row.command).Get("text").Str
		if strings.Contains(said, "uncached") != (row.want != "") || !strings.Contains(said, row.want) {
			t.Errorf("%s on %s with %v: want %q in %q", row.command, row.model, row.cache, row.want, said)
		}
		if back := s.typed("marcha medium").Get("text").Str; strings.Contains(back, "uncached") {
			t.Errorf("%s: going back before any request loses nothing, and it says %q", row.command, back)
		}
	}
}
