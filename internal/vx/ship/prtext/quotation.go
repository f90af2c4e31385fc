package prtext

import (
	"regexp"
	"strings"
	"unicode"
)

// A quotation is six words in a row, or a whole shorter sentence that is too
// long to be a coincidence, or that stands in quotation marks. Anything less is
// how a change gets described: a task to add a greeting may say that it does.
const (
	quotationWeight = 12 // a word weighs 2, a character of an unspaced script 1
	shortSentence   = 30 // bytes
)

var (
	sentenceEnd = regexp.MustCompile(`[.!?]\s|[\n。]`)
	inMarks     = regexp.MustCompile(`["“«「][^"”»」]+["”»」]|\B'[^']+'\B`)
)

// quotable holds the word runs that quote the prompt: true for those that do so
// anywhere, and false for those that need quotation marks.
type quotable map[string]bool

type word struct {
	text   string
	line   int
	weight int
}

func newQuotable(prompts []string) quotable {
	q := quotable{}
	for _, prompt := range prompts {
		prompt = visible(prompt)
		all := words(prompt)
		for i := range all {
			if run, full := window(all[i:]); full {
				q[join(run)] = true
			}
		}
		for _, sentence := range append(sentenceEnd.Split(prompt, -1), prompt) {
			if run, full := window(words(sentence)); !full && len(run) > 1 {
				q[join(run)] = len(join(run)) >= shortSentence
			}
		}
	}
	return q
}

// quotedLines returns the indexes of passage's lines that take part in a
// quotation, whatever its case, punctuation and wrapping.
func (q quotable) quotedLines(passage string) map[int]bool {
	if len(q) == 0 {
		return nil
	}
	lines := map[int]bool{}
	for i, line := range strings.Split(passage, "\n") {
		for _, span := range inMarks.FindAllString(line, -1) {
			if _, known := q[join(words(span))]; known {
				lines[i] = true
			}
		}
	}
	all := words(passage)
	for i := range all {
		run, _ := window(all[i:])
		for ; len(run) > 0; run = run[:len(run)-1] {
			if q[join(run)] {
				for _, w := range run {
					lines[w.line] = true
				}
				break
			}
		}
	}
	return lines
}

// window returns the first words that weigh enough, or all if they do not.
func window(all []word) (run []word, full bool) {
	weight := 0
	for i, w := range all {
		if weight += w.weight; weight >= quotationWeight {
			return all[:i+1], true
		}
	}
	return all, false
}

func join(run []word) string {
	texts := make([]string, len(run))
	for i, w := range run {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

func words(passage string) []word {
	unspaced := func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	}
	var all []word
	for i, line := range strings.Split(strings.ToLower(passage), "\n") {
		for field := range strings.FieldsFuncSeq(line, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }) {
			if !strings.ContainsFunc(field, unspaced) {
				all = append(all, word{field, i, 2})
				continue
			}
			for _, r := range field {
				all = append(all, word{string(r), i, 1})
			}
		}
	}
	return all
}
