package readonly

import (
	"strings"

	"marchas/internal/shell"
)

// checkNode passes a check of syntax, and a one-liner that prints a part of a JSON file.
func checkNode(c *call) finding {
	switch {
	case len(c.words) != 2:
	case isOneOf(c.words[0], "--check -c") && !strings.HasPrefix(c.words[1].Prefix, "-"):
		return c.doubt(c.words[1], c.words[1].Dash)
	case isOneOf(c.words[0], "-e -p --eval --print") && c.words[1].Kind == shell.Literal && nodeOnlyParses(c, c.words[1].Text):
		return finding{}
	}
	return unknown("runs code that cannot be judged")
}

// nodeOnlyParses reports whether code loads a JSON file and can reach nothing that writes. Every way out
// of plain data is a global, a constructor or a member whose name is computed, and it may have none.
func nodeOnlyParses(c *call, code string) bool {
	const (
		functions = "console.log JSON.stringify JSON.parse Object.keys Object.values Object.entries Array.isArray"
		names     = "const let for of in if else typeof null true false undefined pkg data json config deps key value item name"
	)
	if strings.ContainsAny(code, "\r\u2028\u2029") || strings.Contains(code, "constructor") || strings.Contains(code, "proto") || strings.Contains(code, "__") {
		return false
	}
	s, parses := scanner{rest: code}, false
	for s.skip(" \t\n"); s.rest != ""; s.skip(" \t\n") {
		name := s.skip(nameCharacters)
		switch {
		case name == "require" && nodeReadsFile(&s):
			parses = parses || strings.Contains(code, "JSON.parse")
		case name == "require":
			file, ok := nodeLiteral(&s, '(', ')')
			if parses = true; !ok || !strings.HasSuffix(file, ".json") || c.folder.mayBeScript(c.command.Dir, file) {
				return false
			}
		case shell.Among(name, "console JSON Object Array"):
			if !shell.Among(name+string(s.next())+s.skip(nameCharacters), functions) {
				return false
			}
		case name != "":
			isOwn := len(name) == 1 || strings.Trim(name, "0123456789") == "" // node -e has fs, os and vm as globals
			if !isOwn && !shell.Among(name, names) {
				return false
			}
		case strings.HasPrefix(s.rest, "..."):
			s.take(3)
		case s.rest[0] == '.':
			s.next()
			s.skip(nameCharacters)
		case s.rest[0] == '[':
			if _, ok := nodeLiteral(&s, '[', ']'); !ok {
				return false
			}
		case s.rest[0] == '\'' || s.rest[0] == '"':
			if text, ok := s.delimited(s.next(), false); !ok || strings.Contains(strings.ReplaceAll(text, `\n`, ""), `\`) {
				return false
			}
		case strings.IndexByte("(){},;:=+?!|&*>", s.next()) < 0: // no comment, pattern or template
			return false
		}
	}
	return parses
}

// nodeReadsFile takes ('fs').readFileSync('name', 'utf8'), if that comes next. Other options could empty the file.
func nodeReadsFile(s *scanner) bool {
	ahead := *s
	if module, ok := nodeLiteral(&ahead, '(', ')'); !ok || module != "fs" || ahead.until("(") != ".readFileSync" {
		return false
	}
	withEncoding := ahead
	if _, ok := nodeLiteral(&ahead, '(', ')'); !ok {
		_, ok = nodeLiteral(&withEncoding, '(', ',')
		encoding := strings.Trim(withEncoding.until(")"), " ")
		if ahead = withEncoding; !ok || !shell.Among(encoding, `'utf8' "utf8" 'utf-8' "utf-8"`) || ahead.next() != ')' {
			return false
		}
	}
	*s = ahead
	return true
}

// nodeLiteral takes a plain string or a number between two brackets.
func nodeLiteral(s *scanner, opening, closing byte) (text string, ok bool) {
	if s.next() != opening {
		return "", false
	}
	if text, ok = s.skip("0123456789"), true; strings.IndexAny(s.rest, `'"`) == 0 && text == "" {
		text, ok = s.delimited(s.next(), false)
	}
	return text, ok && !strings.Contains(text, `\`) && s.next() == closing
}
