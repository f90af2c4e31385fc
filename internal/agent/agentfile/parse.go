package agentfile

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/config"
	"marchas/internal/host"
	"marchas/internal/host/effort"
	"marchas/internal/host/tool"
	"marchas/internal/sys/text"
)

const (
	maxNameLength = 100
	maxWarnings   = 20 // for one file
)

// file is one agent file and what became of it.
type file struct {
	agent.Definition
	id       string // the folded name
	content  string
	plugin   string // what stands before its name, if it is a plugin's: "kit:"
	fields   []*field
	rank     int // its place among the files read; a later one takes precedence
	disabled bool
	guard    *file           // the user's restricted agent whose name this project file has taken
	broken   *config.Problem // the first fault
	warnings []config.Problem
}

// parse reads decoded content. It never fails: see the result's broken.
func parse(path string, source agent.Source, content string) *file {
	base := filepath.Base(path)
	stem := text.Line(strings.TrimSuffix(base, filepath.Ext(base)))
	f := &file{content: content, Definition: agent.Definition{
		File: path, Source: source, Name: stem, Stem: stem, Limits: []agent.Limits{{Source: source}},
	}}
	if before, _, found := strings.Cut(content, "\x00"); found {
		f.fail(strings.Count(before, "\n")+1, "is not text; save it as UTF-8")
		return f
	}
	if strings.TrimSpace(content) == "" {
		f.fail(1, "is empty; give it a prompt, or remove it")
		return f
	}
	if f.split(); f.broken != nil {
		return f
	}
	f.disabled = f.flag("disable", false) || f.flag("disabled", false) || !f.flag("enabled", true)
	f.readIdentity()
	f.readModel()
	f.readPrompt()
	f.readTools()
	f.readPermission("permission")
	f.readPermission("permissions")
	f.readRole()
	f.noteUnusedKeys()
	return f
}

func (f *file) field(id string) *field {
	for _, v := range f.fields {
		if v.id == id {
			return v
		}
	}
	return nil
}

func (f *file) has(id string) bool { return f.field(id) != nil }

// line is where a key stands, or 1 if the file lacks it.
func (f *file) line(id string) int {
	if v := f.field(id); v != nil {
		return v.line
	}
	return 1
}

func (f *file) word(id string) string {
	if v := f.field(id); v != nil {
		return v.word()
	}
	return ""
}

func (f *file) names(ids ...string) []string {
	var names []string
	for _, id := range ids {
		if v := f.field(id); v != nil {
			for _, name := range v.names() {
				names = append(names, text.Line(name))
			}
		}
	}
	return names
}

func (f *file) flag(id string, unset bool) bool {
	word := f.word(id)
	if word == "" {
		return unset
	}
	value, ok := parseBool(word)
	if !ok {
		f.failChoice(id, "true", "false")
		return unset
	}
	return value
}

// choice returns the one of choices that a key names, or "" if it is absent or wrong.
func (f *file) choice(id string, choices ...string) string {
	word := keyID(f.word(id))
	if at := slices.IndexFunc(choices, func(choice string) bool { return keyID(choice) == word }); at >= 0 {
		return choices[at]
	}
	if word != "" {
		f.failChoice(id, choices...)
	}
	return ""
}

func (f *file) failChoice(id string, choices ...string) {
	v := f.field(id)
	f.fail(v.line, "%s: %q is not known; use %s", v.key, text.Cut(v.word(), 40), text.Or(choices))
}

func (f *file) fail(line int, format string, args ...any) {
	if f.broken == nil || line < f.broken.Line {
		f.broken = &config.Problem{File: f.File, Line: line, Message: fmt.Sprintf(format, args...)}
	}
}

func (f *file) warn(line int, format string, args ...any) {
	if len(f.warnings) < maxWarnings {
		f.warnings = append(f.warnings, config.Problem{File: f.File, Line: line, Message: fmt.Sprintf(format, args...)})
	}
}

// unenforced records a restriction that marchas cannot hold the agent to.
func (f *file) unenforced(line int, what, why string) {
	what = text.Line(text.Cut(what, 80))
	f.Unenforced = append(f.Unenforced, what)
	f.warnings = append(f.warnings, config.Problem{File: f.File, Line: line, Message: what + " is not enforced: " + why})
}

func (f *file) readIdentity() {
	if name := text.Line(f.word("name")); name != "" {
		f.Name = name
	}
	f.id = fold(f.Name)
	if f.Name == "" || text.Cut(f.Name, maxNameLength) != f.Name {
		f.fail(f.line("name"), "the name must have between 1 and %d characters", maxNameLength)
	}
	if v := f.field("description"); v != nil {
		f.Description = text.Plain(v.prose())
	}
	if f.Handoff = text.Line(f.word("handoff")); strings.EqualFold(f.Handoff, "none") {
		f.Handoff = f.Name // it keeps its plans, and stays
	}
	f.Aliases = f.names("aliases", "alias")
	for _, key := range f.names("shortcut", "shortcuts") {
		if key = strings.ToLower(strings.ReplaceAll(key, " ", "")); key != "none" {
			f.Shortcuts = append(f.Shortcuts, key)
		}
	}
	f.Advertise = f.flag("advertise", !f.flag("hidden", false) && !strings.EqualFold(f.word("mode"), "subagent"))
}

func (f *file) readModel() {
	var variant string
	if f.Model, f.Effort, variant = effort.SplitModel(f.word("model")); variant != "" && f.Effort == "" {
		f.warn(f.line("model"), "model: the variant %q is no effort, so it is ignored", text.Cut(variant, 40))
	}
	// A file for several hosts may give an effort to each. The last of these wins.
	for _, id := range [...]string{"defaultthinking", "variant", "reasoningeffort", "effort", "thinking"} {
		word := keyID(f.word(id))
		parsed, isLevel := effort.Parse(word)
		switch {
		case isLevel:
			f.Effort = parsed
		case word == "none" || word == "false":
			f.Effort = effort.Off
		case word == "" || word == "inherit" || word == "auto" || word == "default":
		case id == "variant" || (id == "effort" && isNumber(word)): // valid in their own hosts
			f.warn(f.line(id), "%s: %q is no effort, so it is ignored", id, text.Cut(f.word(id), 40))
		default:
			f.failChoice(id, effort.Names()...)
		}
	}
}

func isNumber(word string) bool {
	_, err := strconv.Atoi(word)
	return err == nil
}

func (f *file) readPrompt() {
	id := "systempromptmode"
	if !f.has(id) {
		id = "promptmode"
	}
	f.ReplacePrompt = f.choice(id, "append", "replace") == "replace"
	f.HideContext = !f.flag("inheritprojectcontext", true)
	f.HideSkills = !f.flag("inheritskills", true)
}

func (f *file) noteUnusedKeys() {
	for _, v := range f.fields {
		switch {
		case v.saysReadOnly():
			f.warn(v.line, "%s is read as acceptanceRole, which is the key to write", v.key)
		case v.id == "hooks":
			f.unenforced(v.line, v.key, "a switch never runs an agent's hooks")
		case v.id == "isolation" || v.id == "sandbox":
			if on, isFlag := parseBool(v.word()); on || !isFlag {
				f.unenforced(v.line, v.key, "a switch stays in the session's own folder and process")
			}
		case v.id == "mcpservers" || v.id == "initialprompt":
			f.warn(v.line, "%s is never acted on by a switch", v.key)
		case kindOf(v.id) == unknown:
			f.noteUnknownKey(v)
		}
	}
}

// noteUnknownKey refuses a slip in a key of ours, and warns of a restriction that only another program knows.
func (f *file) noteUnknownKey(v *field) {
	value := strings.ToLower(v.written())
	isSwitch := value == "false" || strings.Contains(value, "deny") || strings.HasSuffix(value, "ask")
	switch near := cmp.Or(nearRestriction(v.id), strayRestriction(v.key+": "+v.inline)); {
	case v.id == "effect" || (host.JobOf(v.id) != tool.Other && isSwitch):
		f.fail(v.line, "%s would not be enforced here; indent it below tools, permission or permissions", v.key)
	case near != "":
		f.fail(v.line, "the key %s is not known, so it would not be enforced; did you mean %s?", text.Cut(v.key, 40), near)
	case soundsRestrictive(v.id):
		f.unenforced(v.line, v.key, "the key is not known; use tools, disallowedTools or acceptanceRole")
	}
}
