package config

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"marchas/internal/sys/testenv"
)

func TestASlipInARestrictionIsLostWithItsLine(t *testing.T) {
	for _, row := range []struct {
		content string
		section Section
		line    int // 0 if nothing is lost
	}{
		{"[verify]\nlint = ['make lint']\ntest = [\"go test -run Foo\\.Bar\"]", VerifySection, 3},
		{"[verify]\nlint = ['a']\ntest = [“b”]", VerifySection, 3},
		{"[verify]\ntests = ['a']", VerifySection, 2},
		{"\n[verfy]\ntest = ['a']", VerifySection, 2},
		{"[checks]\ntest = ['a']", VerifySection, 1},
		{"[verify\ntest = ['a']", VerifySection, 1},
		{"test = ['a']", VerifySection, 1},
		{"[verify]\ntest = 'a'\n[Verify]\ntest = 'b'", VerifySection, 2},
		{"[verify]\ntest = 'a'\n[gears.lazy]\npostur = 'test it'", VerifySection, 0},
		{"[verify]\n// caf\xe9\ntest = 'a'\n[readonly]\ndeny = [", VerifySection, 0},
		{strings.Repeat("?\n", 30) + "[verify]\ntest = 'a'", VerifySection, 1},
		{"[readonly\ndeny = ['a']", ReadOnlySection, 1},
		{"[read only]\ndeny = ['a']", ReadOnlySection, 1},
		{"[readonly]\nsandbox = 'require'\n[readonly]\ndeny = ['a']", ReadOnlySection, 3},
		{"[readonly]\ndeny = ['a' 'b']", ReadOnlySection, 2},
		{"[readonly]\ndeny: ['a']", ReadOnlySection, 2},
		{"[readonly]\nblock = ['a']", ReadOnlySection, 2},
		{"[readonly]\ndeny = ['a'] // why", ReadOnlySection, 2},
		{"[readonly]\ndeny = ['a'] # caf\xe9", ReadOnlySection, 2},
		{"[readonly]\ndeny = ['Read(.env)']", ReadOnlySection, 2},
		{"[readonly]\nsandbox = 'required'", ReadOnlySection, 2},
		{"[readonly]\nsandbox = 'off'\nunknown = 'sandbox'\nallow = ['make']", ReadOnlySection, 0},
		{"[readonly]\nallow = [make]\ndeny = 'a'", ReadOnlySection, 0},
		{"[readonly]\ndeny = 'a'\n[verify]\ntest = [", ReadOnlySection, 0},
	} {
		_, problems := ParseProject(ProjectFile, []byte(row.content))
		line := 0
		if lost := Lost(problems, row.section); lost != nil {
			line = lost.Line
		}
		if line != row.line {
			t.Errorf("%q: lost on line %d, want %d: %v", row.content, line, row.line, problems)
		}
	}
}

func TestManyOtherFaultsDoNotHideALoss(t *testing.T) {
	var content []byte
	for letter := 'a'; letter < 'z'; letter++ {
		content = fmt.Appendf(content, "a%c = 1\n", letter)
	}
	if _, problems := ParseProject(ProjectFile, append(content, "[verify]\ntset = 'a'"...)); Lost(problems, VerifySection) == nil {
		t.Errorf("nothing is lost among %v", problems)
	}
}

func TestSettingsThatCannotBeReadRefuse(t *testing.T) {
	testenv.Home(t)
	if refusal := LoadReadOnly(t.TempDir()).Refusal(); refusal != "" {
		t.Errorf("with no file: %s", refusal)
	}
	if err := os.MkdirAll(UserPath(), 0o700); err != nil {
		t.Fatal(err)
	}
	if refusal := LoadReadOnly().Refusal(); !strings.Contains(refusal, UserPath()) {
		t.Errorf("with a folder in the file's place: %q", refusal)
	}
}

func TestADenyListIsReadAsItWasMeant(t *testing.T) {
	for written, want := range map[string][]string{
		`"git log, WebFetch"`:          {"git log", "WebFetch"},
		`["git log,WebFetch"]`:         {"git log", "WebFetch", "git log,WebFetch"},
		`[" “rm” ", "bash (git log)"]`: {"rm", "Bash(git log)"},
	} {
		if user, problems := parseUser("[readonly]\ndeny = " + written); !slices.Equal(user.ReadOnly.Deny, want) || problems != nil {
			t.Errorf("%s: got %q, %v", written, user.ReadOnly.Deny, problems)
		}
	}
}

const (
	restrictingUser = `default_agent = "«planner»"
band = true

[gears.lazy]
max_effort = "low"

[readonly]
allow = ["«make lint»"]
deny = [
  "«git log»",
  "«WebFetch»",
]
sandbox = "require"
unknown = "refuse"

[camp]
copy = ["«.env»"]
`
	restrictingProject = `[readonly]
deny = ["«kubectl»", "«git log»"]
sandbox = "require"

[gears.lazy]
posture = "«Go slowly.»"

[verify]
lint = "«make lint»"
test = ["«make test»", "«make e2e»"]
`
)

// holds reports whether each wanted value is still there, perhaps with what a slip put beside it.
func holds(got []string, want ...string) bool {
	return !slices.ContainsFunc(want, func(value string) bool { return !strings.Contains(strings.Join(got, "\n"), value) })
}

func namesALine(problems []Problem, section Section) bool {
	lost := Lost(problems, section)
	return lost != nil && lost.Line > 0
}

func TestNoSingleSlipLoosensAFileInSilence(t *testing.T) {
	testenv.SeedRapid(t)
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			content := testenv.Slip(t, restrictingUser)
			user, problems := parseUser(content)
			r := user.ReadOnly
			kept := holds(r.Deny, "git log", "WebFetch") && r.Sandbox == "require" && r.Unknown == "refuse"
			if !kept && !namesALine(problems, ReadOnlySection) {
				t.Fatalf("%s\nreads as %+v, with %v", content, r, problems)
			}
			if user.DefaultAgent == "" && !namesALine(problems, DefaultAgentSection) {
				t.Fatalf("%s\nloses default_agent, with %v", content, problems)
			}

			content = testenv.Slip(t, restrictingProject)
			project, problems := ParseProject(ProjectFile, []byte(content))
			kept = holds(project.ReadOnly.Deny, "kubectl", "git log") && project.ReadOnly.Sandbox == "require"
			if !kept && !namesALine(problems, ReadOnlySection) {
				t.Fatalf("%s\nreads as %+v, with %v", content, project.ReadOnly, problems)
			}
			kept = holds(project.Verify.Lint, "make lint") && holds(project.Verify.Test, "make test", "make e2e")
			if !kept && !namesALine(problems, VerifySection) {
				t.Fatalf("%s\nreads as %+v, with %v", content, project.Verify, problems)
			}
		}
	})
}

func TestAgentsAreChangedByName(t *testing.T) {
	user, problems := parseUser("default_agent = ' planner'\n[agents.Planner]\nmodel = 'opus'\nthinking = 'HIGH'\nshortcut = 'F9, alt + 1'\n[agents.build]\nshortcut = 'b'")
	want := map[string]Agent{"planner": {"opus", "high", "F9, alt + 1"}, "build": {}}
	if user.DefaultAgent != "planner" || !reflect.DeepEqual(user.Agents, want) || len(problems) != 1 || problems[0].Line != 7 {
		t.Errorf("got %+v, %v", user, problems)
	}
	if keys := user.Agents["planner"].Shortcuts(); !slices.Equal(keys, []string{"f9", "alt+1"}) {
		t.Errorf("got the keys %q", keys)
	}
}
