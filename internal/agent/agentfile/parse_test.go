package agentfile

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"marchas/internal/agent"
	"marchas/internal/host/effort"
	"marchas/internal/host/tool"
	"marchas/internal/sys/text"
)

func parseHeader(header string) *file {
	return parse("a.md", agent.User, "---\n"+header+"\n---\nThe prompt.\n")
}

type (
	def    = agent.Definition
	limits = agent.Limits
)

func allow(names ...string) func(*def) {
	return func(d *def) { d.Limits[0].Allowlist, d.Limits[0].Allow = true, names }
}

func readOnly(d *def) { d.ReadOnly = true }

func TestHeaders(t *testing.T) {
	for header, change := range map[string]func(*def){
		"": func(*def) {},
		"defaultContext: fork\ncolor: '#fff'\nextra: {a":  func(*def) {},
		"Name: Big One  # a comment":                      func(d *def) { d.Name = "Big One" },
		"  name: b\n  readonly: yes":                      func(d *def) { d.Name, d.ReadOnly = "b", true },
		"name: b\nname: b # again":                        func(d *def) { d.Name = "b" },
		"name: \"b\\e[2J\"":                               func(d *def) { d.Name = `b\x1b[2J` },
		"description: red \x1b[31m":                       func(d *def) { d.Description = `red \x1b[31m` },
		"description: one\n  two\nowner: me":              func(d *def) { d.Description = "one two" },
		"description: Fixes #12 # a comment":              func(d *def) { d.Description = "Fixes #12" },
		"description: \"Quoted\" and more":                func(d *def) { d.Description = `"Quoted" and more` },
		"description: [WIP] soon":                         func(d *def) { d.Description = "[WIP] soon" },
		"description: |\n  a\n  # b\n  readonly: true":    func(d *def) { d.Description = "a\n# b\nreadonly: true" },
		"description: a\n acceptanceRole: read-only":      func(d *def) { d.Description, d.ReadOnly = "a", true },
		"description: <example>\nmodel: b\n</example>":    func(d *def) { d.Description = "<example>\nmodel: b\n</example>" },
		"description: <example> open\nreadonly: true":     func(d *def) { d.Description, d.ReadOnly = "<example> open", true },
		"aliases: [b, \"c d\"]\nshortcut: F7, Ctrl + K":   func(d *def) { d.Aliases, d.Shortcuts = []string{"b", "c d"}, []string{"f7", "ctrl+k"} },
		"mode: subagent":                                  func(d *def) { d.Advertise = false },
		"model: a/b:HIGH":                                 func(d *def) { d.Model, d.Effort = "a/b", effort.High },
		"model: b:30b\neffort: low\nthinking: 'Max'":      func(d *def) { d.Model, d.Effort = "b:30b", effort.Max },
		"default_thinking: none\nvariant: fast":           func(d *def) { d.Effort = effort.Off },
		"systemPromptMode: Replace":                       func(d *def) { d.ReplacePrompt = true },
		"prompt_mode: replace":                            func(d *def) { d.ReplacePrompt = true },
		"inheritProjectContext: false\ninheritSkills: no": func(d *def) { d.HideContext, d.HideSkills = true, true },
		"acceptance_role:Read_Only":                       readOnly,
		"acceptanceRole: “read-only”":                     readOnly,
		"acceptanceRole:\n  read-only":                    readOnly,
		"acceptanceRole: writer\npermissionMode: plan":    readOnly,
		"tools: *":                          func(*def) {},
		"tools: ['*']":                      func(*def) {},
		"tools:":                            allow(),
		"tools: Nonesuch":                   allow("nonesuch"),
		"tools: Bash (git Log:*) Read":      allow("bash(git Log:*)", "read"),
		"tools: [Agent(a, b),\n  'Read'\n]": allow("agent(a, b)", "read"),
		"tools: \"Read\", \"Grep\"":         allow("read", "grep"),
		"tools: >\n  Read,\n  Grep":         allow("read", "grep"),
		"tools:\n\t- Bash(npm run: *) # c\n#- Write\n\t- Read": allow("bash(npm run: *)", "read"),
		"tools: {read: true, \"*\": false}":                    func(d *def) { d.Limits[0].Allowlist, d.Limits[0].Allow = true, []string{} },
		"tools: {db_*: false, db_get: true}": func(d *def) {
			d.Limits[0].Deny, d.Limits[0].Rules = []string{}, []agent.Rule{{Tool: "db_*", Decision: tool.Deny}, {Tool: "db_get"}}
		},
		"tools: Read, Grep\nallowed-tools: [Read]": func(d *def) {
			allow("read", "grep")(d)
			d.Limits = append(d.Limits, limits{Source: agent.User, Allowlist: true, Allow: []string{"read"}})
		},
		"role: read-only":                readOnly,
		"acceptenceRole: read-only":      readOnly,
		"category: read-only":            func(*def) {},
		"model: a/b#high":                func(d *def) { d.Model, d.Effort = "a/b", effort.High },
		"model: a/b#fast":                func(d *def) { d.Model = "a/b" },
		"permissions:\n  webfetch: deny": func(d *def) { d.Limits[0].Rules = []agent.Rule{{Tool: "webfetch", Decision: tool.Deny}} },
		"permissions:\n- action: edit\n  resource: \"*\"\n  effect: deny\n- { action: shell, resource: git *, effect: ask }": func(d *def) {
			d.ReadOnly, d.Limits[0].Rules = true, []agent.Rule{{Tool: "edit", Decision: tool.Deny}, {Tool: "bash", Pattern: "git *", Decision: tool.Ask}}
		},
		"readonly: true\ntools: Bash, Edit(docs/**)": func(d *def) {
			allow("bash", "edit(docs/**)")(d)
			d.ReadOnly, d.Limits[0].EditsPaths = true, true
		},
		"tools:\n\t*: false\n\tread: true":      allow("read"),
		"tools: All tools except Bash":          func(d *def) { d.Limits[0].Deny = []string{"bash"} },
		"disallowed_tools: [Edit(*.go), Write]": func(d *def) { d.Limits[0].Deny = []string{"edit(*.go)", "write"} },
		"permission: deny": func(d *def) {
			d.ReadOnly, d.Limits[0].Rules = true, []agent.Rule{{Tool: "*", Decision: tool.Deny}}
		},
		"permission:\n  edit:\n    '*': deny\n    '*.md': allow\n  bash:\n    git *: ask": func(d *def) {
			d.Limits[0].Rules = []agent.Rule{{Tool: "edit", Decision: tool.Deny}, {Tool: "edit", Pattern: "*.md"}, {Tool: "bash", Pattern: "git *", Decision: tool.Ask}}
		},
	} {
		want := def{File: "a.md", Source: agent.User, Name: "a", Stem: "a", Advertise: true, Prompt: "The prompt.", Limits: []limits{{Source: agent.User}}}
		change(&want)
		if got := parseHeader(header); got.broken != nil || !reflect.DeepEqual(got.Definition, want) {
			t.Errorf("%q: %v\n got %+v\nwant %+v", header, got.broken, got.Definition, want)
		}
	}
}

func TestBrokenHeadersNameTheLine(t *testing.T) {
	for _, c := range []struct {
		header string
		line   int
		says   string
	}{
		{"name: a\nreadonly: ture", 3, `"ture"`},
		{"permissionMode: plna", 2, `"plna"`},
		{"systemPromptMode: swap", 2, "append or replace"},
		{"name: a\nacceptanceRole read-only", 3, "key: value"},
		{"name: a\nreadonly = true", 3, "key: value"},
		{"readonly: true\n\nread_only: false", 4, "line 2"},
		{"tools: Bash(git log, Read", 2, "bracket"},
		{"tools: [Read, Bash", 2, "bracket"},
		{"tools:\n  read: true\n  bash: maybe", 4, `"bash"`},
		{"disallowedTools:\n  write: true", 2, "list"},
		{"permission:\n  bash:\n    'rm *': never", 4, `"never"`},
		{"permission:\n  edit: *other", 2, "YAML"},
		{"permission: " + strings.Repeat("[", 60_000), 2, "too long"},
		{"name: " + strings.Repeat("n", 101), 2, "100"},
		{strings.Repeat("a: 1\n", 300), 202, "200 keys"},
		{"tools:" + strings.Repeat("\n- 'a'", 100_000), 2, "64 KiB"},
		{"name: \x00", 2, "not text"},
		{"description: a\nreadonly = true", 3, "part of description"},
		{"description: Reviews code acceptanceRole: read-only", 2, "line of its own"},
		{"description: a\nprose\ntool: Read", 4, "did you mean tools"},
		{"permission:\n  bash:\n    rm *\": deny", 4, "quote"},
		{"disallowedTools: Wrtie", 2, "did you mean Write"},
		{"permission:\n  edti: deny", 3, "did you mean Edit"},
		{"permission:\n  bash: ask\nedit: deny", 4, "indent"},
		{"permissions:\n  - action: edit\n    effect: deny", 3, "one resource"},
		{"name: a\n---\nreadonly: true", 4, "ends on line 3"},
	} {
		if got := parseHeader(c.header).broken; got == nil || got.Line != c.line || !strings.Contains(got.Message, c.says) {
			t.Errorf("%.60q: got %+v, want %q on line %d", c.header, got, c.says, c.line)
		}
	}
}

func TestNoRestrictionIsDroppedInSilence(t *testing.T) {
	for header, want := range map[string]string{
		"permission:\n  external_directory: deny": "permission.external_directory",
		"hooks:\n  PreToolUse: []":                "hooks",
		"isolation: worktree":                     "isolation",
		"permissionMode: dontAsk":                 "permissionMode: dontAsk",
		"blockedCommands: rm":                     "blockedCommands",
	} {
		f := parseHeader(header)
		if !reflect.DeepEqual(f.Unenforced, []string{want}) || len(f.warnings) != 1 || !strings.Contains(f.warnings[0].Message, want) {
			t.Errorf("%q: unenforced %q, warnings %v", header, f.Unenforced, f.warnings)
		}
	}
	if f := parse("a.md", agent.User, "# Title\n---\nmodel: opus\n---\n"); len(f.Unenforced) != 1 || f.warnings[0].Line != 3 {
		t.Errorf("a header below a title: %v", f.warnings)
	}
}

func TestWarnings(t *testing.T) {
	for header, want := range map[string]string{
		"tools: []":                         "no tools",
		"tools: Read, Bash":                 "can still write",
		"tools: Read, Jira":                 "jira",
		"tools: Read, LS":                   "retired",
		"tools: MultiEdit":                  "retired",
		"variant: fast":                     `"fast"`,
		"mcpServers: [a]":                   "never acted on",
		"permissionMode: bypassPermissions": "never acted on",
	} {
		if f := parseHeader(header); len(f.warnings) != 1 || !strings.Contains(f.warnings[0].Message, want) {
			t.Errorf("%q: %v", header, f.warnings)
		}
	}
}

func samples(t testing.TB) []string {
	t.Helper()
	paths, _ := filepath.Glob("testdata/samples/*.md")
	contents := make([]string, len(paths))
	for i, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		contents[i] = text.Decode(data)
	}
	if len(contents) == 0 {
		t.Fatal("no samples")
	}
	return contents
}

func TestAFileReadsAlikeHoweverItIsSaved(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"CRLF and a BOM": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"blank lines":    func(s string) string { return "\n \n" + s + "\n\n" },
		"padded fences":  func(s string) string { return strings.Replace(s, "---\n", "--- \t\n", 1) },
		"UTF-16": func(s string) string {
			data := []byte{0xff, 0xfe}
			for _, unit := range utf16.Encode([]rune(s)) {
				data = append(data, byte(unit), byte(unit>>8))
			}
			return string(data)
		},
	} {
		for _, clean := range samples(t) {
			want, got := parse("a.md", agent.User, clean), parse("a.md", agent.User, text.Decode([]byte(save(clean))))
			if strings.HasPrefix(clean, fence) && !reflect.DeepEqual(got.Definition, want.Definition) {
				t.Errorf("%s:\n got %+v\nwant %+v", name, got.Definition, want.Definition)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, content := range samples(f) {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		got := parse("a.md", agent.User, text.Decode([]byte(content)))
		if got.broken == nil && (got.Name == "" || strings.Contains(got.Name+got.Description+got.Model, "\x1b")) {
			t.Errorf("loaded as %+v", got.Definition)
		}
		// Whatever else a header holds, a role at its top is never lost.
		if rest, ok := strings.CutPrefix(content, "---\n"); ok {
			if got := parse("a.md", agent.User, "---\nreadonly: true\nid: a\n"+rest); got.broken == nil && !got.ReadOnly {
				t.Error("the role was lost")
			}
		}
	})
}
