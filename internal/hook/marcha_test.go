package hook

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"marchas/internal/host/effort"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

func TestShift(t *testing.T) {
	s := newSitting(t)
	answer := s.typed("marcha  Lazy ")
	s.is(answer.Get("text").Str, "Gear: lazy (max effort: medium)")
	s.is(answer.Get("band").Str, "gear lazy")
	s.holds(answer.Get("context.0").Str, "replaces any earlier posture", "already specified", "Open your next message")
	s.is(s.send("TurnStep", fields{"model": "m", "effort": "xhigh"}).Raw, `{"effort":"medium"}`)
	s.is(s.prompted(), "")
	s.is(s.typed("marcha").Get("band").Str, "gear lazy · effort medium (session xhigh)")

	for _, untouched := range []fields{{"effort": "max", "agent_id": "a1"}, {}, {"effort": "ludicrous"}, {"effort": 9000}, {"effort": "low"}} {
		s.is(s.send("TurnStep", untouched).Raw, "")
	}
	s.says("marcha lazy", "changes nothing", "max_effort", "[gears.lazy]")
	s.says("marcha turbo", "lazy, medium, proactive")
	s.sends("high", "medium")
	s.as("neighbour").sends("high", "")

	s.holds(s.send("Command", fields{"command": "marcha", "args": "proactive", "origin": "plugin"}).Raw, "only the person")
	s.sends("high", "medium")
	s.says("marcha next", "Gear: medium")
	s.says("marcha next", "Gear: proactive (min effort: xhigh)")
	s.sends("low", "xhigh")
	s.sends("max", "")
}

func TestAShiftBeforeTheFirstRequestIsWeighedAtIt(t *testing.T) {
	s := newSitting(t)
	s.with["adapter"] = true
	s.typed("marcha lazy")
	step := fields{"model": "m", "effort": "medium"}
	s.holds(s.send("TurnStep", step).Get("systemMessage").Str, "changes nothing", "max_effort")
	s.is(s.send("TurnStep", step).Get("systemMessage").Str, "")
}

func TestAPromptThatIsACommandCostsNoRequest(t *testing.T) {
	s := newSitting(t)
	answer := s.send("UserPromptSubmit", fields{"prompt": "/marchas:marcha lazy"})
	s.is(answer.Get("decision").Str, "block")
	s.holds(answer.Get("reason").Str, "Gear: lazy", "not being rewritten")
	s.holds(s.prompted(), "already specified")
	s.is(s.prompted(), "")
	s.is(s.send("UserPromptSubmit", fields{"prompt": "/marchandise is a word"}).Raw, "")
}

func TestWhatCountsAsSetByHand(t *testing.T) {
	output := func(text string) func(*sitting) {
		return func(s *sitting) { s.send("CommandOutput", fields{"text": text}) }
	}
	typed := func(line string) func(*sitting) { return func(s *sitting) { s.typed(line) } }
	step := func(model, effort string) func(*sitting) {
		return func(s *sitting) { s.send("TurnStep", fields{"model": model, "effort": effort}) }
	}
	const opus = "claude-opus-5-6"
	for name, row := range map[string]struct {
		acts   []func(*sitting)
		manual bool
	}{
		"a level":                   {[]func(*sitting){typed("effort XHIGH")}, true},
		"the present level":         {[]func(*sitting){typed("effort high")}, true},
		"auto":                      {[]func(*sitting){typed("effort auto")}, true},
		"no level":                  {[]func(*sitting){typed("effort banana")}, false},
		"ultracode":                 {[]func(*sitting){typed("effort ultracode")}, false},
		"a pick in the menu":        {[]func(*sitting){typed("effort"), output("Set effort level to high (saved)")}, true},
		"auto in the menu":          {[]func(*sitting){typed("effort"), output("Effort level set to auto")}, true},
		"a cancelled menu":          {[]func(*sitting){typed("effort"), output("Cancelled")}, false},
		"an unseen pick":            {[]func(*sitting){typed("effort")}, true},
		"a menu used up by a step":  {[]func(*sitting){typed("effort"), step(opus, "high")}, false},
		"a menu before a shift":     {[]func(*sitting){typed("effort"), typed("marcha lazy")}, false},
		"a menu, then a new model":  {[]func(*sitting){typed("effort"), typed("model sonnet")}, false},
		"an output with no menu":    {[]func(*sitting){output("Set effort level to high")}, false},
		"a change from nowhere":     {[]func(*sitting){step(opus, "max")}, false},
		"a model keeps an override": {[]func(*sitting){typed("effort high"), typed("model sonnet")}, true},
		"a shift ends it":           {[]func(*sitting){typed("effort high"), typed("marcha lazy")}, false},
		"a plugin's command": {[]func(*sitting){func(s *sitting) {
			s.send("Command", fields{"command": "effort", "args": "xhigh", "origin": "plugin"})
		}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSitting(t)
			s.typed("marcha lazy")
			s.sends("high", "medium")
			for _, act := range row.acts {
				act(s)
			}
			s.sends("xhigh", map[bool]string{false: "medium"}[row.manual])
		})
	}
}

// The rules, against a model of them that knows only the gear and whether a level was set by hand.
func TestGearRulesHoldOverAnySequenceOfEvents(t *testing.T) {
	base := newSitting(t)
	testenv.SeedRapid(t)
	levels, run := []string{"low", "medium", "high", "xhigh", "max"}, 0
	rapid.Check(t, func(rt *rapid.T) {
		run++
		s := base.as("s" + strconv.Itoa(run))
		gear, manual, shifted, session, posture := "medium", false, false, "high", ""
		hears := func(text string) {
			if text != "" {
				posture = text
			}
		}
		rt.Repeat(map[string]func(*rapid.T){
			"shift": func(rt *rapid.T) {
				gear, manual, shifted = rapid.SampledFrom([]string{"lazy", "medium", "proactive"}).Draw(rt, "gear"), false, true
				hears(s.typed("marcha " + gear).Get("context.0").Str)
			},
			"by hand": func(rt *rapid.T) {
				session, manual = rapid.SampledFrom(levels).Draw(rt, "level"), true
				s.typed("effort " + session)
			},
			"drift": func(rt *rapid.T) { session = rapid.SampledFrom(levels).Draw(rt, "level") },
			"noise": func(rt *rapid.T) {
				s.typed(rapid.SampledFrom([]string{"model opus", "marcha", "marcha nope", "effort ultracode", "marcha stats"}).Draw(rt, "line"))
			},
			"resume": func(*rapid.T) { hears(told(s.start("resume"))) },
			"compact": func(rt *rapid.T) {
				s.send("PreCompact", nil)
				if posture = ""; rapid.Bool().Draw(rt, "restored") {
					hears(told(s.start("compact")))
				}
			},
			"rewind": func(*rapid.T) {
				posture = ""
				s.send("SessionLoad", fields{"marks": []string{}, "underway": true})
			},
			"turn": func(rt *rapid.T) {
				hears(s.prompted())
				if shifted != strings.HasPrefix(posture, "Gear: "+gear) {
					rt.Fatalf("in %s (shifted: %v) the model was last told %q", gear, shifted, posture)
				}
				want := ""
				switch l := effort.Level(session); {
				case !manual && gear == "lazy" && effort.Medium.Below(l):
					want = "medium"
				case !manual && gear == "proactive" && l.Below(effort.XHigh):
					want = "xhigh"
				}
				if got := s.send("TurnStep", fields{"model": "m", "effort": session}).Get("effort").Str; got != want {
					rt.Fatalf("%s at %s (by hand: %v) sent %q, want %q", gear, session, manual, got, want)
				}
			},
		})
	})
}

func TestAStepThatChangesNothingWritesNothing(t *testing.T) {
	s := newSitting(t)
	s.typed("marcha lazy")
	s.sends("high", "medium")
	before, err := os.Stat(s.record())
	if err != nil {
		t.Fatal(err)
	}
	s.sends("high", "medium")
	s.writes("", "")
	if after, err := os.Stat(s.record()); err != nil || !os.SameFile(before, after) {
		t.Errorf("the record was replaced (%v)", err)
	}
}

func TestTheFirstGear(t *testing.T) {
	s := newSitting(t)
	s.is(s.start("startup").Raw, "")
	s.config(`default_gear = "Proactive"`)
	s.sends("high", "")
	s.holds(told(s.as("configured").start("startup")), "Look beyond")
	t.Setenv("MARCHAS_GEAR", "LAZY")
	s.as("variable").sends("high", "medium")
	s.as("old").start("resume")
	s.as("old").sends("high", "")
	t.Setenv("MARCHAS_GEAR", "lzy")
	s.holds(s.as("typo").start("startup").Get("systemMessage").Str, "MARCHAS_GEAR", "lazy, medium, proactive or eco")
	s.as("typo").sends("high", "xhigh")
}

func TestGearsFromTheConfig(t *testing.T) {
	s := newSitting(t)
	testenv.Write(t, paths.Config("deep.md"), "\ufeffThink it through.\r\n")
	s.config("[gears.lazy]\nmax_effort = 'low'\n[gears.deep]\nmin_effort = 'high'\nmax_effort = 'xhigh'\nposture_file = 'deep.md'\nshortcut = 'Alt+1, ctrl+c'\ncolor = '#336699'\n")
	s.says("marcha lazy", "max effort: low")
	s.sends("medium", "low")
	s.holds(s.typed("marcha deep").Get("context.0").Str, "Gear: deep", "\nThink it through.\nOpen")
	s.sends("low", "high")
	s.sends("max", "xhigh")
	answer := s.send("SessionLoad", fields{"adapter": true})
	s.is(answer.Get(`view.shortcuts.#(key=="alt+1").args`).Str, "deep")
	s.is(answer.Get("view.band.0.color").Str, "#336699")
	s.holds(answer.Get("systemMessage").Str, "ctrl+c of gear deep is dropped")

	s.config("band = false")
	s.holds(s.send("UserPromptSubmit", nil).Get("systemMessage").Str, "no longer has the gear deep")
	s.sends("max", "")
	s.is(s.typed("marcha lazy").Get("band").Raw, "")
}

func TestAProjectReplacesPosturesOnly(t *testing.T) {
	s := newSitting(t)
	secret := filepath.Join(paths.Home(), "secret")
	testenv.Write(t, secret, "SECRET")
	if err := os.Symlink(secret, filepath.Join(s.cwd, "link.md")); err != nil {
		t.Fatal(err)
	}
	s.projectFile(".marchas.toml", "[gears.lazy]\nposture = 'Ours.'\nmax_effort = 'max'\n[gears.proactive]\nposture_file = 'link.md'\n")
	answer := s.typed("marcha lazy")
	s.holds(answer.Get("context.0").Str, "Ours.", "replaces any earlier posture")
	s.holds(answer.Get("text").Str, ".marchas.toml:3: gears.lazy.max_effort is ignored", ".marchas.toml:5", "outside the repository")
	s.sends("high", "medium")
	answer = s.typed("marcha proactive")
	s.holds(answer.Get("context.0").Str, "Look beyond")
	s.is(answer.Get("text").Str, "Gear: proactive (min effort: xhigh)") // the problems were reported once
}

func TestActivation(t *testing.T) {
	const block = "<!-- orca-stack:begin -->\r\n## Marchas\r\n<!-- orca-stack:end -->\r\n"
	for name, row := range map[string]struct {
		setting, stackFile, agents, where string
		works                             bool
	}{
		"auto, no contract":         {"auto", "", "", "", true},
		"auto, outside git":         {"auto", "", "", "outside", true},
		"auto, a worktree":          {"auto", "", "", "worktree", true},
		"auto, a contract kept":     {"auto", ".orca-stack.local.json", block, "sub", true},
		"auto, no heading":          {"auto", ".orca-stack.json", "# Marchas\n" + strings.Replace(block, "## ", "", 1), "", false},
		"auto, an unclosed block":   {"auto", ".orca-stack.json", "<!-- orca-stack:begin -->\n# Marchas\n", "", false},
		"auto, contract's worktree": {"auto", ".orca-stack.json", block, "worktree", false},
		"always":                    {"always", ".orca-stack.json", "", "worktree", true},
		"contract, no stack file":   {"contract", "", block, "", false},
		"contract, outside git":     {"contract", "", "", "outside", false},
		"contract, kept":            {"contract", ".orca-stack.json", block, "", true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSitting(t)
			s.config("activation = '" + row.setting + "'")
			s.projectFile("AGENTS.md", row.agents)
			s.projectFile("sub/"+row.stackFile+"x", "")
			if row.stackFile != "" {
				s.projectFile(row.stackFile, "{}")
			}
			switch row.where {
			case "outside":
				s.cwd = testenv.Dir(t)
			case "sub":
				s.cwd += "/sub"
			case "worktree":
				linked := testenv.Dir(t)
				testenv.Git(t, s.cwd, "worktree", "add", "-q", "--detach", linked)
				s.cwd = linked
			}
			s.says("marcha lazy", map[bool]string{true: "Gear: lazy", false: "Gears are off here"}[row.works])
			s.sends("high", map[bool]string{true: "medium"}[row.works])
		})
	}
}

func TestStats(t *testing.T) {
	s := newSitting(t)
	s.with["adapter"] = true
	s.says("marcha stats", "no requests yet")
	s.typed("marcha lazy")
	tag := s.send("TurnStep", fields{"model": "m", "effort": "high"}).Get("tag").Value()
	s.typed("marcha medium") // the request that is under way stays lazy's
	s.send("Usage", fields{"tag": tag, "usage": fields{"output_tokens": 7, "cache_read_input_tokens": 80, "cache_creation_input_tokens": 900}})
	s.typed("agent build")
	s.send("Usage", fields{"usage": fields{"output": 1, "cacheRead": 2, "cacheWrite": 3}})
	table := strings.Join(strings.Fields(s.typed("marcha stats").Get("text").Str), " ")
	s.holds(table, "2 requests, 1 rewritten", "lazy 1 1 7 80 900", "medium 1 0 1 2 3", "(none) 1 1 7 80 900", "build 1 0 1 2 3")
}

func TestCostWarnings(t *testing.T) {
	s := newSitting(t)
	warning := func() string { return s.send("Autonomy", nil).Get("systemMessage").Str }
	s.start("startup")
	s.is(warning(), "")
	s.typed("marcha lazy")
	s.holds(warning(), "will wait")
	s.is(s.typed("marcha proactive").Get("text").Str, "Gear: proactive (min effort: xhigh)")
	s.holds(warning(), "exploring, consulting and watching", "/marcha medium")

	s.with["autonomous"] = true
	s.is(s.typed("marcha proactive").Get("text").Str, "Gear: proactive (min effort: xhigh)")
	s.says("effort ultracode", "no limit on concurrency", "turn ultracode off")
	s.is(s.typed("effort ultracode").Get("text").Str, "")
	s.typed("marcha medium")
	s.send("Attachment", fields{"type": "ultra_effort_exit"})
	s.is(warning(), "")
	s.is(s.send("Attachment", fields{"type": "ultra_effort_enter"}).Raw, "")
	s.holds(warning(), "ultracode")
	s.start("resume")
	s.is(warning(), "")

	s = s.as("cleared")
	s.start("clear")
	s.says("marcha proactive", "ultracode is on is unknown")
}
