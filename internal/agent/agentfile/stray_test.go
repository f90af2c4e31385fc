package agentfile

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"marchas/internal/agent"
	"marchas/internal/host"
	"marchas/internal/host/tool"
	"marchas/internal/sys/testenv"
	"marchas/internal/sys/text"
)

func TestASlipInAFenceNamesTheRestrictionsLine(t *testing.T) {
	const keys = "name: a\nacceptanceRole: read-only\n"
	for content, line := range map[string]int{
		keys + "---\nPrompt.":                                             2,
		"---\n---\n" + keys + "---\nPrompt.":                              4,
		"----\n" + keys + "---\nPrompt.":                                  3,
		"—\n" + keys + "—\nPrompt.":                                       3,
		"# Title\n\n---\n" + keys + "---\n":                               5,
		"```markdown\n---\n" + keys + "---\n```":                          4,
		keys + "\nPrompt.":                                                2,
		"+++\nname = \"a\"\nacceptanceRole = \"read-only\"\n+++\nPrompt.": 3,
	} {
		if got := parse("a.md", agent.User, content).broken; got == nil || got.Line != line {
			t.Errorf("%q: got %v, want a fault on line %d", content, got, line)
		}
	}
}

func TestProseAboutRestrictionsIsNoSlip(t *testing.T) {
	const example = "```\n---\nname: b\ntools: Read\nreadonly: true\n---\n```\n"
	for _, content := range []string{
		"---\nname: a\ntools: Read\n--------\nPrompt.\n\n---\nMore.",
		"---\nname: a\n---\nWrite files like this:\n" + example,
		"Write files like this:\n" + example,
		"---\nname: a\n---\nTools: Read, Grep\n",
		"---\ndescription: Uses these tools: Read, Grep.\n---\nPrompt.",
		"---\ndescription: One\ntools that read are its own\nRead only what is asked\n---\nPrompt.",
		"---\nmetadata:\n  tools: Read\n---\nPrompt.",
		"Read only the diff.\n\n---\n\nRole: reviewer\n",
	} {
		if f := parse("a.md", agent.User, content); f.broken != nil || f.Unenforced != nil {
			t.Errorf("%q: %v %v", content, f.broken, f.warnings)
		}
	}
}

// restricting has files in each dialect, with calls that each refuses.
var restricting = map[string][]string{
	"name: «a»\ndescription: «Reviews code»\nacceptanceRole: read-only\nmodel: «opus»": {"Write a"},
	"description: «Reviews code»\nreadonly: true":                                      {"Write a"},
	"description: «Reviews code»\npermissionMode: plan\ncolor: «red»":                  {"Write a"},
	"name: «a»\ndescription: «Looks»\ntools: Read, Bash(«git log:*»)":                  {"Write a", "Bash rm x"},
	"model: «opus»\ntools:\n  - Read\n  - Grep":                                        {"Write a", "Bash rm x"},
	"description: «Builds»\ndisallowedTools: WebFetch, Bash, Read(«.env)»":             {"WebFetch", "Bash ls", "Read .env"},
	"description: «Builds»\ntools:\n  write: false\n  bash: false":                     {"Write a", "Bash ls"},
	"mode: «primary»\npermission:\n  edit: deny\n  bash:\n«    \"rm *\"»: deny":        {"Write a", "Bash rm x"},
	"mode: «primary»\npermissions:\n  - action: edit\n    resource: «\"*\"»\n    effect: deny\n" +
		"  - action: shell\n    resource: «\"rm *\"»\n    effect: deny": {"Write a", "Bash rm x"},
}

func refuses(role agent.Role, written string) bool {
	name, argument, _ := strings.Cut(written, " ")
	call := host.Pi.Call(name, "/repo")
	if call.Job == tool.Shell {
		call.Command = argument
	} else {
		call.Path = argument
	}
	return (role.ReadOnly && call.Job.ChangesFiles()) || role.Permit(call, agent.Place{Root: "/repo"}).Decision == tool.Deny
}

func TestNoSingleSlipLoosensAnAgentInSilence(t *testing.T) {
	testenv.SeedRapid(t)
	for header, calls := range restricting {
		clean := "---\n" + header + "\n---\n«You review code.»\n"
		if f := parse("a.md", agent.User, testenv.Unslipped(clean)); f.broken != nil {
			t.Fatalf("%s: %v", clean, f.broken)
		}
		rapid.Check(t, func(t *rapid.T) {
			for range 5 {
				content := testenv.Slip(t, clean)
				f := parse("a.md", agent.User, text.Decode([]byte(content)))
				for _, call := range calls {
					if namesALine := f.broken != nil && f.broken.Line > 0; !namesALine && !refuses(f.Role(), call) {
						t.Fatalf("%s\nlets %q through, with %v", content, call, f.warnings)
					}
				}
			}
		})
	}
}
