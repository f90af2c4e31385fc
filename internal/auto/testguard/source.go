package testguard

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"marchas/internal/shell"
)

type test struct {
	name, body string
	hollow     bool // it does nothing that could fail
}

const quotedName = "\\s*(?:'([^'\\n]*)'|\"([^\"\\n]*)\"|`([^`]*)`)"

var declaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:` + strings.Join([]string{
		`func (?:\([^)]*\) )?((?:Test|Fuzz|Example|test)\w*)\(`,
		`(?:async )?def (test\w*)`,
		`(?:function )?(test_\w+) *\(\) *\{`,
		`public function (test\w+)`,
		`[xf]?(?:it|test)(?:\.\w+)*\.(?:each|for|skipIf|runIf)\b(?s:.*?)[)` + "`" + `]\(` + quotedName,
		`(?:await |Deno\.)?[xf]?(?:it|test|@test|specify|testWidgets|TEST_CASE)(?:\.\w+)*[( ]` + quotedName,
		`TEST(?:_F|_P)?\((\w+, *\w+)\)`,
		`#\[(?:\w+::)?test[^\]]*\][^{]*?fn (\w+)`,
		`(?:@Test|@ParameterizedTest|\[(?:Fact|Theory|Test|TestMethod))\b[^{]*?(?:void|fun|Task) (\w+)`,
	}, "|") + `)`)
})

// signature matches what is left of a declaration after the test's name.
var signature = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[^{}]*?(?:=>|\bdo\b)|\s*,\s*(?:async\s*)?\([^()]*\)\s*=>|[^{}\n]*\s*\{)`)
})

var pythonSignature = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?s:.*?)\)[^:()\n]*:`) })

// idle matches a body that can't fail: one of filler alone, or one that returns at once.
var idle = sync.OnceValue(func() *regexp.Regexp {
	const filler = `(?:[\s{}();.]|pass\b|end\b|Ok\b|_ = \w+|\w+\.(?:Parallel|Helper)\(\)|(?:\w+\.[lL]ogf?|print|println!)\(.*|` +
		`(?i:(?:self\.)?assert(?:true|!)?[ (]true\b)|expect\(true\)\.toBe\(true\))*`
	return regexp.MustCompile(`^` + filler + `(?:$|return[ \t]*(?:[;}\n]|$))`)
})

// tests lists the tests that a file declares, given its source without comments.
func tests(name, source string) []test {
	extension := path.Ext(name)
	var found []test
	for _, m := range declaration().FindAllStringSubmatchIndex(source, -1) {
		for group := 2; group < len(m); group += 2 {
			if m[group] < 0 || (extension == ".go" && !goCollects(source[m[group]:m[group+1]])) {
				continue
			}
			body := block(source[m[1]:], indentOf(source[m[0]:]))
			head := signature()
			if extension == ".py" {
				head = pythonSignature()
			}
			hollow := idle().MatchString(body[len(head.FindString(body)):])
			found = append(found, test{source[m[group]:m[group+1]], strings.Join(strings.Fields(body), " "), hollow})
		}
	}
	return found
}

func goCollects(name string) bool {
	rest, isTest := strings.CutPrefix(name, "Test")
	return name[0] != 't' && (!isTest || rest == "" || rest[0] < 'a' || rest[0] > 'z')
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// block returns the first line of text and those that belong under it.
func block(text string, indent int) string {
	end := 0
	for line := range strings.Lines(text) {
		if bare := strings.TrimSpace(line); end > 0 && bare != "" && indentOf(line) <= indent && bare[0] != '{' && bare[0] != ')' {
			break
		}
		end += len(line)
	}
	return text[:end]
}

// uncommented drops a file's comments, and the strings that Python uses as comments.
func uncommented(extension, source string) string {
	hashes := shell.Among(extension, ".py .rb .sh .bash .bats .exs .pl .t .r .ini .cfg .toml .yml .yaml")
	var kept strings.Builder
	for rest, lineStart := source, true; rest != ""; {
		size, keep := 1, true
		switch {
		case hashes && rest[0] == '#', !hashes && strings.HasPrefix(rest, "//"):
			if size, keep = strings.IndexByte(rest, '\n'), false; size < 0 {
				size = len(rest)
			}
		case !hashes && strings.HasPrefix(rest, "/*"):
			size = through(rest, 2, "*/")
			keep = !strings.HasSuffix(rest[:size], "*/") // never closed, so no comment
		case lineStart && strings.HasPrefix(rest, "=begin"):
			size, keep = through(rest, 1, "\n=end"), false
		case strings.HasPrefix(rest, `"""`), strings.HasPrefix(rest, "'''"):
			size, keep = through(rest, 3, rest[:3]), !lineStart
		case rest[0] == '`' && !hashes:
			size = through(rest, 1, "`")
		case rest[0] == '"' || rest[0] == '\'':
			size = quoted(rest)
		case rest[0] == '\\': // as in the regular expression /\/*/
			size = min(2, len(rest))
		}
		if keep {
			kept.WriteString(rest[:size])
		}
		lineStart = rest[0] == '\n' || (lineStart && (rest[0] == ' ' || rest[0] == '\t'))
		rest = rest[size:]
	}
	return kept.String()
}

// through returns the length of text up to and with the first closer after from.
func through(text string, from int, closer string) int {
	if at := strings.Index(text[from:], closer); at >= 0 {
		return from + at + len(closer)
	}
	return len(text)
}

// quoted returns the length of the string that starts text. One left open ends with its line.
func quoted(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\n':
			return i
		case text[0]:
			return i + 1
		}
	}
	return len(text)
}
