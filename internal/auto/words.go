package auto

import (
	"slices"
	"strings"
	"unicode"
)

// wordsOf splits what a person wrote into lower-case words, without punctuation,
// quotes and emoji. A question mark stays on its word: "done?" ends nothing.
func wordsOf(s string) []string {
	s = strings.NewReplacer("’", "", "'", "", "?", "? ").Replace(strings.ToLower(s))
	return strings.FieldsFunc(s, func(c rune) bool { return notInWord(c) && c != '?' })
}

func notInWord(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }

// isFiller reports whether a word adds nothing to "stop" or "no".
func isFiller(word string) bool {
	switch word {
	case "ok", "okay", "please", "pls", "now", "right", "it", "this", "that", "the", "run", "here", "thanks", "thank", "you", "just", "were", "im", "for", "working":
		return true
	}
	return meansAll(word)
}

func meansAll(word string) bool {
	return word == "all" || word == "everything" || word == "both" || word == "runs"
}

func onlyFiller(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !isFiller(word) })
}

// says reports whether words hold one of these, and otherwise only filler.
func says(words []string, these ...string) bool {
	rest := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(these, word) })
	return len(rest) < len(words) && onlyFiller(rest)
}

// EndsRun reports whether free text plainly ends the run: "stop 🛑", "Done!" and
// "ok, please stop now" do; "stop using mocks" and "done?" do not.
func EndsRun(written string) bool {
	words := wordsOf(written)
	if len(words) == 0 {
		return strings.ContainsAny(written, "🛑⛔⏹")
	}
	return says(words, stopWords()...)
}

func stopWords() []string { return []string{"stop", "done", "exit", "quit", "cancel", "abort", "halt"} }

func isStopWord(word string) bool { return slices.Contains(stopWords(), word) }

// StopsAll reports whether free text ends every run. "all done" ends only one.
func StopsAll(written string) bool {
	words := wordsOf(written)
	return EndsRun(written) && !slices.Contains(words, "done") && slices.ContainsFunc(words, meansAll)
}

// Consent is what words say to "start an autonomous run?".
type Consent int

// The answers in words.
const (
	Amends Consent = iota // start, and follow the words
	Agrees                // start
	Waits                 // not yet, or not like this
	Declines
)

// ConsentOf reads words that answer the opening question. Only their first
// clause can hold the run back: "no, use Postgres" does, "no new packages" does not.
func ConsentOf(written string) Consent {
	clause, more := written, ""
	if i := strings.IndexAny(written, ",.;:!\n—"); i > 0 {
		clause, more = written[:i], written[i:]
	}
	clause, _, _ = strings.Cut(clause, " - ")
	all, first := wordsOf(written), wordsOf(clause)
	no := []string{"no", "n", "nope", "nah", "nein", "non", "não", "нет", "not", "dont", "do", "never", "mind", "nevermind", "way", "start", "stop", "cancel", "abort"}
	later := []string{"wait", "hold", "hang", "on", "off", "later", "yet", "a", "one", "sec", "second", "minute", "moment", "pause", "me"}
	holdsBack := func(words []string) bool {
		begins := func(word string) bool {
			return !slices.Contains([]string{"do", "start", "on", "a", "me", "way", "mind"}, word) && !isFiller(word)
		}
		return says(words, slices.Concat(no, later)...) && slices.ContainsFunc(words, begins)
	}
	switch {
	case len(all) == 0 && strings.ContainsAny(written, "👎❌🚫✋🙅"):
		return Declines
	case says(all, "yes", "y", "yeah", "yep", "sure", "go", "ahead", "do", "start", "ok", "okay"), len(all) == 0:
		return Agrees
	case holdsBack(all) && says(all, no...):
		return Declines
	case holdsBack(first), more != "" && holdsBack(all), beginsWithHold(all):
		return Waits
	}
	return Amends
}

// beginsWithHold knows the openings that hold a run back whatever follows them: "wait until I'm home".
func beginsWithHold(words []string) bool {
	for len(words) > 0 && (isFiller(words[0]) || words[0] == "no") {
		words = words[1:]
	}
	opening := strings.ReplaceAll(strings.Join(words, " "), "?", "") + " "
	return slices.ContainsFunc([]string{"wait ", "hold on ", "hold off ", "hang on ", "not yet ", "not now ", "dont start ", "do not start "},
		func(hold string) bool { return strings.HasPrefix(opening, hold) })
}
