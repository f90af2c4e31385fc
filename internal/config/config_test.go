package config

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"marchas/internal/sys/testenv"
)

func loadUser(t *testing.T, content string) (User, string) {
	t.Helper()
	testenv.Write(t, UserPath(), content)
	user, problems := LoadUser()
	var lines []string
	for _, problem := range problems {
		lines = append(lines, strings.TrimPrefix(problem.String(), UserPath()))
	}
	return user, strings.Join(lines, "\n")
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	testenv.Home(t)
	const clean = "default_gear = \"lazy\"\n[gears.lazy]\nmax_effort = \"low\"\n[readonly]\ndeny = [\"git log\"]\n"
	want, problems := loadUser(t, clean)
	if problems != "" || want.Gears["lazy"].MaxEffort != "low" {
		t.Fatalf("%+v: %s", want, problems)
	}
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for _, content := range []string{
		"\ufeff" + clean, utf16, strings.ReplaceAll(clean, "\n", "\r\n\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		"Default-Gear = 'lazy'\n[Gears.LAZY]\nMAX_EFFORT = ' Low'\n[ReadOnly]\ndeny = 'git log'",
	} {
		if got, problems := loadUser(t, content); problems != "" || !reflect.DeepEqual(got, want) {
			t.Errorf("%q reads as %+v: %s", content, got, problems)
		}
	}
}

func TestAProblemNamesItsLineAndCostsOnlyItself(t *testing.T) {
	testenv.Home(t)
	const rest = "\n[readonly]\ndeny = ['rm']\n"
	for content, want := range map[string]string{
		"\ndefault_gaer = 'lazy'":                               `:2: default_gaer is not a setting; the nearest is "default_gear"`,
		"[gears.lazy]\ncolor = 'red'\nmax_efort = 'low'":        `:3: gears.lazy.max_efort is not a setting; the nearest is "max_effort"`,
		"[gear.lazy]\nmax_effort = 'low'":                       `:1: gear is not a setting; the nearest is "gears"`,
		"[gears.lazy]\nmax_effort = 'tiny'":                     `:2: gears.lazy.max_effort must be off, minimal, low, medium, high, xhigh or max, not "tiny"`,
		"[gears.x]\nmin_effort = 'max'\nmax_effort = 'low'":     ":2: gears.x.min_effort is ignored",
		"[gears.stats]":                                         ":1: gears.stats is ignored",
		"[gears.lazy]\ncolor = 'plaid'":                         ":2: gears.lazy.color must be #rrggbb",
		"default_gear = 'turbo'":                                ":1: default_gear must be lazy, medium, proactive or eco",
		"band = 'no'":                                           ":1: band must be true or false",
		"gears = 3":                                             ":1: gears must be a table",
		"\n\ndefault_gear = lazy":                               ":3: ",
		"[gears.lazy\nmax_effort = 'low'":                       ":1: ",
		"[camp]\ncopy = ['a',\n 'b'":                            ":2: ",
		"activation = 'always'\nactivation = 'auto'\nband=true": ":2: ",
	} {
		user, problems := loadUser(t, content+rest)
		if !strings.HasPrefix(problems, want) || len(user.ReadOnly.Deny) != 1 {
			t.Errorf("%q: got %q and the deny list %v, want %q", content, problems, user.ReadOnly.Deny, want)
		}
	}
}

func TestAFilePastTheLimitIsRefused(t *testing.T) {
	testenv.Home(t)
	if _, problems := loadUser(t, strings.Repeat("#\n", sizeLimit)); !strings.Contains(problems, "the limit is 256 KiB") {
		t.Error(problems)
	}
}

func FuzzParseProject(f *testing.F) {
	for _, seed := range []string{"[verify]\ntest = ['a']", "[readonly]\nallow = 'x'\nsandbox = 'off'", "a = {b = [1, {c = 2}]}\n[[gears]]", "[", "x = '''"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		project, problems := ParseProject(ProjectFile, []byte(content))
		got := ReadOnly{Sandbox: "require", Unknown: "refuse"}.tightened(project.ReadOnly)
		if got.Sandbox != "require" || got.Unknown != "refuse" || len(got.Allow) > 0 || len(problems) > mostProblems+2 {
			t.Errorf("loosened to %+v, with %d problems", got, len(problems))
		}
	})
}

func TestTheGuardsSettingsAreFoundInAnySpelling(t *testing.T) {
	testenv.Home(t)
	for _, table := range []string{"[readonly]\n", "[ ReadOnly ]\r\n", "[read-only]\n", "READONLY.", `"read\u006Fnly".`} {
		tightens, silent := t.TempDir(), t.TempDir()
		testenv.Write(t, UserPath(), table+"deny = 'mine'")
		testenv.Write(t, filepath.Join(tightens, ProjectFile), table+"deny = 'theirs'")
		testenv.Write(t, filepath.Join(silent, ProjectFile), "[verify]\ntest = 'true'")
		want := ReadOnly{Deny: []string{"mine", "theirs"}, Sandbox: "auto"}
		if got := LoadReadOnly(silent, tightens); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v", table, got)
		}
	}
}
