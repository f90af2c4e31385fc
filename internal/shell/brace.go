package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Braces are expanded in words up to this long, into at most this many words.
const (
	maxBraceLength = 2048
	maxBraceWords  = 512
)

// braces returns the parts of each word that brace expansion makes of node.
// If they cannot be listed, it returns the word as it is, and false.
func (w *walker) braces(node *syntax.Word) ([][]syntax.WordPart, bool) {
	unchanged := [][]syntax.WordPart{node.Parts}
	if !slices.ContainsFunc(node.Parts, func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && strings.Contains(lit.Value, "{")
	}) {
		return unchanged, true
	}
	// Braces work on text, so each other part stands in it as NUL, its index, NUL.
	var flat strings.Builder
	for i, part := range node.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			flat.WriteString(lit.Value)
		} else {
			flat.WriteString("\x00" + strconv.Itoa(i) + "\x00")
		}
	}
	text := flat.String()
	if !strings.Contains(text, ",") && !strings.Contains(text, "..") {
		return unchanged, true
	}
	texts, ok := w.expandBraces(text)
	if !ok || strings.Contains(text, "$") {
		w.opaque(w.text(node), "has braces whose expansion cannot be listed")
		return unchanged, false
	}
	if w.lang == posix && texts[0] != text {
		w.opaque(w.text(node), "has braces, which not every sh expands; use bash -c")
	}
	var words [][]syntax.WordPart
	for _, text := range texts {
		var parts []syntax.WordPart
		for i, piece := range strings.Split(text, "\x00") {
			if i%2 == 1 {
				index, _ := strconv.Atoi(piece)
				parts = append(parts, node.Parts[index])
				w.spend(len(w.text(node.Parts[index])))
			} else if piece != "" {
				if len(parts) > 0 && extendsName(parts[len(parts)-1], piece) {
					return unchanged, false
				}
				parts = append(parts, &syntax.Lit{Value: piece})
			}
		}
		words = append(words, parts)
	}
	return words, true
}

// extendsName reports whether text would lengthen a variable's name, as in $x{a,b}.
func extendsName(part syntax.WordPart, text string) bool {
	param, ok := part.(*syntax.ParamExp)
	return ok && param.Short && only(text[:1], letters+digits+"_")
}

func (w *walker) expandBraces(text string) ([]string, bool) {
	if len(text) > maxBraceLength {
		return nil, false
	}
	for open := 0; open < len(text); open++ {
		if text[open] == '\\' {
			open++
			continue
		}
		if text[open] != '{' {
			continue
		}
		items, end := braceItems(text, open)
		if !w.spend(1 + (end-open)/8) {
			return nil, false
		}
		if end == len(text) {
			continue
		}
		if len(items) == 1 {
			// After {a} or {}, bash goes on looking for a comma and another brace.
			_, later := braceItems(text, end)
			var ok bool
			items, ok = sequence(items[0])
			mayGoOn := items == nil && later < len(text)
			if !ok || mayGoOn || !w.spend(len(text)/8) {
				return nil, false
			}
			if items == nil {
				continue
			}
		}
		return w.joinBraces(text[:open], items, text[end+1:])
	}
	return []string{text}, true
}

func (w *walker) joinBraces(before string, items []string, after string) ([]string, bool) {
	tails, ok := w.expandBraces(after)
	if !ok {
		return nil, false
	}
	var texts []string
	for _, item := range items {
		middles, ok := w.expandBraces(item)
		if !ok || len(texts)+len(middles)*len(tails) > maxBraceWords {
			return nil, false
		}
		for _, middle := range middles {
			for _, tail := range tails {
				texts = append(texts, before+middle+tail)
				w.spend(8 + len(before) + len(middle) + len(tail))
			}
		}
	}
	return texts, w.err == nil
}

// braceItems splits the braces that open at text[open] at their own commas,
// and returns where they close, or len(text).
func braceItems(text string, open int) (items []string, end int) {
	depth, start := 0, open+1
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == '}':
			return append(items, text[start:i]), i
		case c == ',' && depth == 0:
			items, start = append(items, text[start:i]), i+1
		}
	}
	return nil, len(text)
}

// sequence expands 1..5 or a..e. It returns no items for other text, and false
// for a sequence that it cannot list.
func sequence(text string) (items []string, ok bool) {
	bounds := strings.Split(text, "..")
	if len(bounds) == 1 {
		return nil, true
	}
	step := 1
	if len(bounds) == 3 {
		step, _ = strconv.Atoi(bounds[2])
	}
	from, errFrom := strconv.ParseInt(bounds[0], 10, 32)
	to, errTo := strconv.ParseInt(bounds[1], 10, 32)
	width := 0
	for _, bound := range bounds[:2] {
		if len(bound) > 1 && strings.HasPrefix(strings.TrimPrefix(bound, "-"), "0") {
			width = max(len(bounds[0]), len(bounds[1]))
		}
	}
	format := func(n int64) string {
		text := strconv.FormatInt(n, 10)
		return strings.Repeat("0", max(width-len(text), 0)) + text
	}
	if errFrom != nil || errTo != nil {
		// Between Z and a lie the backquote and the backslash.
		ends := bounds[0] + bounds[1]
		sameCase := only(ends, letters[:26]) || only(ends, letters[26:])
		if len(bounds[0]) != 1 || len(ends) != 2 || !sameCase {
			return nil, false
		}
		from, to = int64(ends[0]), int64(ends[1])
		format = func(n int64) string { return string(rune(n)) }
	}
	if len(bounds) > 3 || step <= 0 || (width > 0 && min(from, to) < 0) {
		return nil, false
	}
	count := max(to-from, from-to)/int64(step) + 1
	if to < from {
		step = -step
	}
	if count > maxBraceWords {
		return nil, false
	}
	for i := range count {
		items = append(items, format(from+i*int64(step)))
	}
	return items, true
}
