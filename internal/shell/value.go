package shell

import (
	"slices"
	"strings"
)

// What is tracked of a value is bounded, to keep the time linear.
const (
	maxValues      = 32
	maxValueLength = 4096
)

// value is what is known of a string that exists only at run time.
type value struct {
	exact   []string // all that it can be, or nil
	numeric bool     // a 1 in exact may stand for any number
	prefix  string
	empty   bool   // it may be ""
	dash    Chance // it may start with a dash
	split   Chance // Never: it has no blank or wildcard; else the chance that splitting it yields a dash
	plural  bool   // it may be a list, and not only one name with a blank in it
	path    bool   // a dash after a slash would be a file's odd name
	named   bool   // it holds nothing but names of files and characters that no language takes for code

	column firstColumn
}

// firstColumn is what each line of a command's output starts with.
type firstColumn uint8

const (
	anyText    firstColumn = iota
	countBlank             // as from wc
	countTab               // as from du
	countColon             // as from grep -n
	stashColon             // as from git stash list
	hashBlank              // as from git log --oneline
	repoName               // the JSON of gh repo view --json owner,name
)

func startingWith(column firstColumn) value {
	v := anything()
	v.column = column
	return v
}

func anything() value { return value{empty: true, dash: Possibly, split: Possibly, plural: true} }

// number is an integer. Its sign is ignored: -5 is no program's writing option.
func number() value { return value{exact: []string{"1"}, numeric: true, path: true} }

// fileName is one or more names of existing files.
func fileName() value { return value{dash: OddName, split: OddName, path: true, named: true} }

func absolutePath() value { return value{prefix: "/", split: OddName, path: true, named: true} }

// token is a word such as a hash or a user's name.
func token() value { return value{} }

func exactly(text string) value {
	v := value{exact: []string{text}, prefix: text, empty: text == ""}
	if strings.HasPrefix(text, "-") {
		v.dash = Possibly
	}
	v.path = v.dash == Never && !strings.Contains(text, "/-")
	v.named = only(text, letters+digits+"_-./")
	if strings.ContainsAny(text, blanks+"*?[") {
		v.split, v.plural = OddName, true
		if strings.Contains(text, " -") || strings.Contains(text, "\t-") || strings.Contains(text, "\n-") || strings.TrimRight(text, blanks) != text {
			v.split = Possibly
		}
	}
	return v
}

// only returns the one string that v can be.
func (v value) only() (string, bool) {
	if len(v.exact) == 1 && !v.numeric {
		return v.exact[0], true
	}
	return "", false
}

// open forgets the exact strings.
func (v value) open() value {
	v.exact, v.numeric = nil, false
	return v
}

func (v value) orEmpty() value { return v.or(exactly("")) }

// or returns what holds for both v and other.
func (v value) or(other value) value {
	shared := 0
	for shared < min(len(v.prefix), len(other.prefix)) && v.prefix[shared] == other.prefix[shared] {
		shared++
	}
	either := value{
		prefix: v.prefix[:shared], empty: v.empty || other.empty, path: v.path && other.path, named: v.named && other.named,
		dash: max(v.dash, other.dash), split: max(v.split, other.split), plural: v.plural || other.plural,
	}
	if v.exact == nil || other.exact == nil {
		return either
	}
	either.exact, either.numeric = slices.Clip(v.exact), v.numeric || other.numeric
	for _, text := range other.exact {
		if !slices.Contains(either.exact, text) {
			either.exact = append(either.exact, text)
		}
	}
	switch {
	case len(either.exact) <= maxValues:
		return either
	case either.isNumber() && either.split == Never && !either.empty:
		return number()
	}
	return either.open()
}

// then returns what holds for v followed by next.
func (v value) then(next value) value {
	if text, ok := v.only(); ok && text == "" {
		return next
	}
	joined := value{
		prefix: v.prefix, empty: v.empty && next.empty, path: v.path && next.path, named: v.named && next.named,
		dash: v.dash, split: max(v.split, next.split), plural: v.plural || next.plural,
	}
	if v.empty {
		joined.dash = max(v.dash, next.dash)
	}
	if _, ok := v.only(); ok && len(v.prefix)+len(next.prefix) <= maxValueLength {
		joined.prefix += next.prefix
	}
	if len(v.exact)*len(next.exact) > maxValues {
		return joined
	}
	for _, left := range v.exact {
		for _, right := range next.exact {
			if len(left)+len(right) > maxValueLength {
				return joined.open()
			}
			joined.exact = append(joined.exact, left+right)
		}
	}
	joined.numeric = joined.exact != nil && (v.numeric || next.numeric)
	return joined
}

// piece returns what holds for each line or field of v.
func (v value) piece() value {
	if v.split == Never {
		return v
	}
	if v.isNumber() {
		return number().list()
	}
	return value{dash: max(v.dash, v.split), split: v.split, path: v.path && v.split != Possibly, named: v.named, plural: v.plural}
}

// list returns what holds for several strings like v with blanks between them.
func (v value) list() value {
	v.split, v.plural, v.column = max(v.split, v.dash, OddName), true, anyText
	if v.isNumber() {
		v.exact, v.numeric, v.prefix = number().exact, true, ""
		if v.empty {
			v.exact = append(v.exact, "")
		}
		return v
	}
	return v.open()
}

// field returns what holds for each word that splitting v makes.
func (v value) field() value {
	if v.isNumber() {
		return number()
	}
	return v.piece()
}

// head returns what holds for v with its end cut off.
func (v value) head() value {
	return value{empty: true, dash: v.dash, split: v.split, path: v.path, named: v.named, plural: v.plural}
}

// tail returns what holds for the part of v after one of its slashes.
func (v value) tail() value {
	if !v.path {
		return anything()
	}
	return value{empty: true, dash: max(v.dash, OddName), split: v.split, path: true, named: v.named, plural: v.plural}
}

// isNumber reports whether arithmetic on v can evaluate nothing but digits.
func (v value) isNumber() bool {
	return v.exact != nil && !slices.ContainsFunc(v.exact, func(text string) bool {
		if hex, ok := strings.CutPrefix(text, "0x"); ok {
			return !only(hex, digits+"abcdefABCDEF")
		}
		unsigned, negative := strings.CutPrefix(text, "-")
		looksLikeOption := negative && (unsigned == "" || !only(unsigned[:1], digits))
		return looksLikeOption || !only(unsigned, digits+blanks+"+#.")
	})
}

// isInert reports whether arithmetic on v can do no more than look up a variable
// that bash does not set.
func (v value) isInert() bool {
	if v.isNumber() {
		return true
	}
	return v.exact != nil && !slices.ContainsFunc(v.exact, func(text string) bool {
		_, special := setByBash(text)
		return special || !only(text, letters+digits+"_")
	})
}

func (v value) equal(other value) bool {
	return slices.Equal(v.exact, other.exact) && v.numeric == other.numeric && v.prefix == other.prefix &&
		v.empty == other.empty && v.dash == other.dash && v.split == other.split && v.path == other.path &&
		v.named == other.named && v.plural == other.plural && v.column == other.column
}
