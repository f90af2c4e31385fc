package readonly

import "strings"

// scanner reads the scripts of sed and awk.
type scanner struct {
	rest     string
	brackets bool // a delimiter inside [...] does not end a pattern
}

// next takes one byte, or returns 0 at the end.
func (s *scanner) next() byte {
	if s.rest == "" {
		return 0
	}
	c := s.rest[0]
	s.rest = s.rest[1:]
	return c
}

func (s *scanner) take(n int) string {
	taken := s.rest[:n]
	s.rest = s.rest[n:]
	return taken
}

// skip takes the leading bytes that are in set.
func (s *scanner) skip(set string) string {
	return s.take(len(s.rest) - len(strings.TrimLeft(s.rest, set)))
}

// until takes the leading bytes that are not in set.
func (s *scanner) until(set string) string {
	if at := strings.IndexAny(s.rest, set); at >= 0 {
		return s.take(at)
	}
	return s.take(len(s.rest))
}

// delimited takes a string or a pattern, and its closing delimiter, which must
// be on the same line.
func (s *scanner) delimited(delimiter byte, pattern bool) (string, bool) {
	for i := 0; i < len(s.rest) && s.rest[i] != '\n'; i++ {
		switch c := s.rest[i]; {
		case c == delimiter:
			return s.take(i + 1)[:i], true
		case c == '\\':
			i++
		case c == '[' && pattern && s.brackets:
			i += bracketLength(s.rest[i:]) - 1
		}
	}
	return "", false
}

// bracketLength returns the length of the [...] that text starts with, or all
// of it if that is not closed.
func bracketLength(text string) int {
	i := 1
	for _, first := range []byte("^]") {
		if i < len(text) && text[i] == first {
			i++
		}
	}
	for ; i < len(text) && text[i] != '\n'; i++ {
		if text[i] == ']' {
			return i + 1
		}
		if text[i] == '[' && i+1 < len(text) && strings.IndexByte(":.=", text[i+1]) >= 0 {
			end := strings.Index(text[i+2:], text[i+1:i+2]+"]")
			if end < 0 {
				break
			}
			i += end + 3
		}
	}
	return len(text)
}
