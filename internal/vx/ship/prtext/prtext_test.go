package prtext

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const goodWhat = "One.\nTwo.\nThree."

func TestTitle(t *testing.T) {
	long := strings.Repeat("word ", 30)
	for _, row := range []struct {
		proposed string
		subjects []string
		want     string
	}{
		{" feat(a)!: good\n", []string{"x"}, "feat(a)!: good"},
		{"", []string{"Only one"}, "Only one"},
		{"Not conventional", []string{"feat: a", "docs: b", "chore: c", "fixup"}, "docs: b"},
		{"feat: two\nlines", []string{"First", "Second"}, "First"},
		{"feat: " + long, []string{long}, long[:71] + "…"},
		{"feat: on localhost:80", []string{"feat: a", "fix: in /home/ana"}, "feat: a"},
		{"", []string{"in /home/ana"}, "chore: ship t"},
		{"fix: thanks @ana, closes #1", nil, "fix: thanks @\u200bana, closes #\u200b1"},
	} {
		got := sanitiser().Compose(Draft{Task: "t", ProposedTitle: row.proposed, ProposedWhat: goodWhat, Subjects: row.subjects})
		if got.Title != row.want || !strings.Contains(got.Block, goodWhat) {
			t.Errorf("%q: got %q, want %q and the reviewer's What", row.proposed, got.Title, row.want)
		}
	}
}

func TestWhatIsReplacedWhole(t *testing.T) {
	for what, reason := range map[string]string{
		"":                            "is missing",
		"One.\nTwo.":                  "not 3 to 8 lines",
		strings.Repeat("One.\n", 9):   "not 3 to 8 lines",
		"## What\n" + goodWhat:        "a heading",
		goodWhat + "\n===":            "a heading",
		goodWhat + "\n```":            "a code block",
		goodWhat + "\nlocalhost:3000": "a localhost port",
	} {
		got := sanitiser().Compose(Draft{ProposedTitle: "feat: kept", ProposedWhat: what, Subjects: []string{"a", "~/x", "b"}})
		if got.Title != "feat: kept" || !strings.Contains(got.Block, "## What\n\n- a\n- b\n\n## Changes") || !strings.Contains(got.Notices[0], reason) {
			t.Errorf("%q: %+v", what, got)
		}
		if want := 1 + strings.Count(what, "localhost"); !strings.Contains(got.Notices[1], fmt.Sprint("dropped ", want, " line")) {
			t.Errorf("%q: %q", what, got.Notices)
		}
	}
}

func TestTheLargestBlockFits(t *testing.T) {
	many := slices.Repeat([]string{strings.Repeat("@<b", maxItem/3)}, 30)
	for _, body := range []string{"", strings.Repeat("語", BodyLimit/3)} {
		if got := sanitiser().Compose(Draft{Body: body, Subjects: many, Notes: many, Paths: many}); len(got.Block) > 60_000 || !strings.Contains(got.Block, " more\n") {
			t.Errorf("the block has %d bytes", len(got.Block))
		}
	}
}

func TestSplice(t *testing.T) {
	marks := strings.NewReplacer("[", beginMarker, "]", endMarker)
	for description, want := range map[string]string{
		"":                           "NEW",
		"mine":                       "mine\n\nNEW",
		"a\r\n[\r\nold\r\n]\r\nb":    "a\r\nNEW\r\nb",
		"[\nold, then mine":          "[\nold, then mine\n\nNEW",
		"[\nmine\n[\nold\n] mine":    "[\nmine\nNEW mine",
		"]\n> [\nmine\n[\nold\n]\n]": "]\n> [\nmine\nNEW\n]",
	} {
		if got, err := Splice(marks.Replace(description), "NEW"); err != nil || got != marks.Replace(want) {
			t.Errorf("%q: got %q, %v", description, got, err)
		}
	}
	if _, err := Splice(strings.Repeat("x", descriptionLimit), "NEW"); err == nil {
		t.Error("a description past GitHub's limit was accepted")
	}
	block := sanitiser().Compose(Draft{Body: "a\n" + endMarker + "\nb"}).Block
	if got, _ := Splice(block, "NEW"); got != "NEW" {
		t.Errorf("a marker in --body left %q behind", got)
	}
}

func TestHugePassagesAreNotReadToTheirEnd(t *testing.T) {
	huge := strings.Repeat("word ", 1<<18) + "/home/ana/x"
	got := sanitiser().Compose(Draft{Task: "t", ProposedTitle: "feat: " + huge, ProposedWhat: goodWhat + huge, Subjects: []string{"feat: a"}, Notes: []string{huge}})
	if notices := strings.Join(got.Notices, "\n"); strings.Count(notices, "far too long") != 2 || strings.Contains(notices, "dropped") {
		t.Errorf("the notices are %q", notices)
	}
	if got.Title != "feat: a" || strings.Contains(got.Block, "One.") || strings.Contains(got.Block, "/home") || !strings.Contains(got.Block, "- word word") {
		t.Errorf("got %q and %q", got.Title, got.Block)
	}
}

func TestALongPassageIsNotCutInsideASecret(t *testing.T) {
	note := "see" + strings.Repeat(" ", maxRead-15) + "ghp_" + strings.Repeat("a", 36)
	if got := sanitiser().List([]string{note}); got != "- see …" {
		t.Errorf("got %q", got)
	}
}

func TestAMentionInAListIsBrokenOnce(t *testing.T) {
	if got := sanitiser().List([]string{"for @ana"}); got != "- for @\u200bana" {
		t.Errorf("got %q", got)
	}
}
