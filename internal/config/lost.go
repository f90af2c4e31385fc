package config

import (
	"reflect"
	"slices"
	"strings"

	"marchas/internal/sys/text"
)

// Section is a part of a file that restricts, or a set of them. A fault elsewhere costs a convenience
// and gets a notice. One in such a part must stop whatever relies on it: see [Lost].
type Section uint8

// The sections that restrict.
const (
	ReadOnlySection     Section = 1 << iota // [readonly]
	VerifySection                           // [verify]
	DefaultAgentSection                     // default_agent, which may name a restricted agent
	LandVerifySection                       // verify in [land]
	BudgetSection                           // [budget]

	// wholeFile is lost with a file that can't be read. Losing default_agent stops every session, and losing
	// a budget warns at every prompt, so those take a sign that the file sets them.
	wholeFile = ^Section(0) &^ (DefaultAgentSection | BudgetSection)
)

// Lost returns the first problem that may have cost the section a restriction, or nil if all of it applies.
// That covers a slip in the section, a misspelt or missing header, and a file that can't be read.
func Lost(problems []Problem, section Section) *Problem {
	if at := slices.IndexFunc(problems, func(p Problem) bool { return p.lost&section != 0 }); at >= 0 {
		return &problems[at]
	}
	return nil
}

// restriction says by which words a section is known.
type restriction struct {
	section Section
	name    string
	keys    []string // those that restrict, which give the section away even under another header
	loose   []string // those that only loosen, and can be lost safely
}

func restrictionsOf(file reflect.Type) []restriction {
	all := []restriction{
		{ReadOnlySection, "readonly", []string{"deny", "sandbox", "unknown"}, []string{"allow"}},
		{VerifySection, "verify", keysOf(reflect.TypeFor[Verify]()), nil},
		{DefaultAgentSection, "default_agent", nil, nil},
		{LandVerifySection, "land.verify", []string{"verify"}, nil},
		{BudgetSection, "budget", []string{"session", "day", "plan_percent"}, nil},
	}
	return slices.DeleteFunc(all, func(r restriction) bool {
		_, inFile := fieldAt(file, strings.Split(r.name, "."))
		return !inFile
	})
}

// lostWith says which sections lose something if the key at path is ignored. The path may be misspelt.
func (d *decoder) lostWith(path []string) Section {
	var lost Section
	for _, r := range d.restrictions() {
		if len(path) > 0 && r.claims(path) {
			lost |= r.section
		}
	}
	return lost
}

func (r restriction) claims(path []string) bool {
	key := path[len(path)-1]
	resembledByKey := func(word string) bool { return resembles(key, word) }
	if resembledByKey(r.name) || resembles(strings.Join(path, ""), r.name) || slices.ContainsFunc(r.keys, resembledByKey) {
		return true
	}
	return resembles(path[0], r.name) && !slices.ContainsFunc(r.loose, resembledByKey)
}

// lostBelow adds the keys of an ignored table to lostWith.
func (d *decoder) lostBelow(path []string, value any) Section {
	const deepest = 4 // no setting lies deeper, and a file can nest without end
	lost := d.lostWith(path)
	if table, ok := value.(map[string]any); ok && len(path) < deepest {
		for key, inner := range table {
			lost |= d.lostBelow(append(slices.Clip(path), key), inner)
		}
	}
	return lost
}

// lostInLines says which sections lose something if lines that are not TOML are ignored. They stood under table.
func (d *decoder) lostInLines(table []string, lines []string) Section {
	var lost Section
	for _, line := range lines {
		if isComment(line) {
			continue
		}
		if isHeader(line) {
			table = nil
		}
		// A broken line has no sure key: it is any word before its last = or :, or else any word at all.
		if end := strings.LastIndexAny(line, "=:"); end > 0 {
			line = line[:end]
		}
		words := strings.FieldsFunc(line, func(r rune) bool { return !isKeyLetter(r) })
		for _, word := range append(words, strings.Join(words, "")) { // a stray sign may have cut the key in two
			lost |= d.lostWith(append(slices.Clip(table), word))
		}
	}
	return lost
}

func resembles(written, word string) bool { return text.Resembles(plainKey(written), plainKey(word)) }
