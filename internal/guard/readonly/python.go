package readonly

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

// Agents use Python as they use jq: gh api … | python3 -c 'import json, sys; …'. Such code is read here,
// since the sandbox would cut it off from the network that feeds it. It passes if it can name nothing that
// writes: a module is only ever followed by a listed member, and any other dot by a listed method.
const (
	pythonMembers = "json.load json.loads json.dump json.dumps json.JSONDecodeError tomllib.load tomllib.loads " +
		"yaml.safe_load yaml.safe_load_all yaml.safe_dump yaml.dump csv.reader csv.DictReader " +
		"sys.stdin sys.stdout sys.stderr sys.argv sys.exit " +
		"re.search re.match re.fullmatch re.findall re.finditer re.sub re.split re.compile re.escape re.S re.M re.I re.DOTALL re.MULTILINE re.IGNORECASE " +
		"collections.Counter collections.defaultdict collections.OrderedDict math.ceil math.floor math.sqrt glob.glob " +
		"base64.b64decode base64.b64encode base64.urlsafe_b64decode textwrap.shorten textwrap.indent pprint.pprint"
	pythonParsers = "json.load json.loads tomllib.load tomllib.loads yaml.safe_load yaml.safe_load_all csv.reader csv.DictReader sys.stdin"
	pythonMethods = "get keys values items setdefault update pop append extend insert add remove sort reverse copy count index most_common " +
		"read readline readlines write flush close split rsplit splitlines partition rpartition strip lstrip rstrip join replace format " +
		"lower upper title capitalize startswith endswith removeprefix removesuffix find rfind isdigit isalpha isalnum isspace " +
		"ljust rjust center zfill encode decode hex search match fullmatch findall finditer sub group groups groupdict start end span " +
		"union intersection difference __name__"
	// pythonBanned are the builtins that run code or reach a member by name, and the statements that do.
	pythonBanned = "eval exec compile getattr setattr delattr globals locals vars breakpoint help license class case"
	// pythonLoads are the modules that those above load in turn. A file of such a name in the folder would run instead.
	pythonLoads = "abc argparse ast binascii codecs contextlib copy copyreg dataclasses datetime dis enum fnmatch functools gettext importlib " +
		"inspect itertools keyword linecache locale opcode operator reprlib shutil string struct token tokenize traceback types typing warnings weakref " +
		"stringprep unicodedata quopri zlib bz2 uu json tomllib yaml csv re collections math glob base64 textwrap pprint"

	nameCharacters = "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// checkPythonCode judges python -c CODE, or the here-document of python -.
func checkPythonCode(c *call, words []shell.Word) finding {
	var code *shell.Word
	switch {
	case len(words) > 1 && words[0].Is("-c"):
		code = &words[1]
	case len(words) == 0 || words[0].Is("-"):
		code = c.command.Stdin
	}
	if code == nil || code.Kind != shell.Literal || !pythonOnlyParses(code.Text) {
		return unknown("runs code that cannot be judged")
	}
	return checkPythonFolder(c)
}

func checkPythonFolder(c *call) finding {
	if c.command.Dir.Kind != shell.Literal {
		return unknown("runs in a folder that is only known at run time, and loads its modules from there first")
	}
	if name := c.folder.pythonModule(c.command.Dir, pythonLoads); name != "" {
		return unknown("may load the folder's own " + name + " in place of Python's")
	}
	return finding{}
}

// pythonOnlyParses reports whether code takes its input or a file apart, and can do nothing but print.
func pythonOnlyParses(code string) bool {
	lexer := pythonLexer{scanner: scanner{rest: code}}
	if strings.ContainsAny(code, "\r\f") || !lexer.code(0) {
		return false
	}
	tokens := slices.Concat(lexer.tokens, []string{"\n", "\n", "\n"})
	opensFile := slices.Contains(tokens, "open")
	parses := opensFile && slices.Contains(tokens, "with")
	for i := 0; i < len(lexer.tokens); i++ {
		switch token := tokens[i]; {
		case token == "import" || token == "from":
			length := pythonImport(tokens[i:])
			if length == 0 {
				return false
			}
			i += length - 1
		case isPythonModule(token):
			member := token + tokens[i+1] + tokens[i+2]
			if !shell.Among(member, pythonMembers) {
				return false
			}
			parses, i = parses || opensFile || shell.Among(member, pythonParsers), i+2
		case token == ".":
			if i++; !shell.Among(tokens[i], pythonMethods) && strings.Trim(tokens[i], "0123456789") != "" {
				return false
			}
		case token == "open" && !opensToRead(tokens[i+1:]), shell.Among(token, pythonBanned), strings.HasPrefix(token, "__"):
			return false
		}
	}
	return parses
}

func isPythonModule(name string) bool {
	return slices.ContainsFunc(strings.Fields(pythonMembers), func(member string) bool { return strings.HasPrefix(member, name+".") })
}

// pythonImport returns the length of "import a, b" or "from a import b, c", or 0 if it names anything unlisted.
func pythonImport(tokens []string) int {
	at, isListed := 1, isPythonModule
	if tokens[0] == "from" {
		if tokens[2] != "import" {
			return 0
		}
		at, isListed = 3, func(name string) bool { return shell.Among(tokens[1]+"."+name, pythonMembers) }
	}
	for ; isListed(tokens[at]); at += 2 {
		if next := tokens[at+1]; next == "\n" || next == ";" {
			return at + 1
		} else if next != "," {
			break
		}
	}
	return 0
}

// opensToRead reports whether the tokens after open are its arguments, with no mode but a reading one.
func opensToRead(tokens []string) bool {
	const longest = 64
	if tokens[0] != "(" || tokens[1] == "*" {
		return false
	}
	depth := 0
	for i, token := range tokens[:min(len(tokens)-2, longest)] {
		switch {
		case shell.Among(token, "( [ {"):
			depth++
		case shell.Among(token, ") ] }"):
			if depth--; depth == 0 {
				return true
			}
		case token == "," && depth == 1:
			isMode := shell.Among(tokens[i+1], `"r "rb "rt`) && shell.Among(tokens[i+2], ", )")
			if !isMode && !shell.Among(tokens[i+1]+tokens[i+2], "encoding= errors= newline=") {
				return false
			}
		}
	}
	return false
}

// pythonLexer splits code into names, single signs and strings. A string's token is " and its text.
type pythonLexer struct {
	scanner
	tokens []string
}

// code reads to the end or, inside an f-string, to the end of the field. It fails on all that it is unsure of.
func (l *pythonLexer) code(nesting int) bool {
	const maxNesting = 4
	for brackets := 0; nesting <= maxNesting; {
		l.skip(" \t")
		name := l.skip(nameCharacters)
		if strings.IndexAny(l.rest, `'"`) == 0 {
			if !l.text(strings.ToLower(name), nesting) {
				return false
			}
			continue
		}
		if name != "" {
			l.tokens = append(l.tokens, name)
			continue
		}
		switch c := l.next(); {
		case c == 0:
			return nesting == 0
		case c == '#' && nesting == 0:
			if strings.Contains(l.until("\n"), "coding") { // it could have the rest read as UTF-7
				return false
			}
		case c >= 0x7f || c == '\\' || c == '#': // Python folds other alphabets' letters into its own
			return false
		case nesting > 0 && brackets == 0 && c == '}':
			return true
		case nesting > 0 && brackets == 0 && c == ':':
			return l.formatOfField(nesting)
		default:
			brackets += strings.Count("([{", string(c)) - strings.Count(")]}", string(c))
			l.tokens = append(l.tokens, string(c))
		}
	}
	return false
}

// formatOfField reads what follows the colon in {value:>{width}}.
func (l *pythonLexer) formatOfField(nesting int) bool {
	for {
		l.until("{}'\"\\\n#")
		if c := l.next(); c != '{' || !l.code(nesting+1) {
			return c == '}'
		}
	}
}

// text reads a string. The fields of an f-string are code.
func (l *pythonLexer) text(prefix string, nesting int) bool {
	hasFields := shell.Among(prefix, "f fr rf")
	if !hasFields && !slices.Contains([]string{"", "r", "b", "br", "rb"}, prefix) {
		return false
	}
	quote := l.rest[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(l.rest, triple) {
		quote = triple
	}
	l.take(len(quote))
	start := l.rest
	l.tokens = append(l.tokens, "(") // so that a field's commas are not taken for those of a call
	for !strings.HasPrefix(l.rest, quote) {
		switch c := l.next(); {
		case c == 0:
			return false
		case c == '\\' && strings.IndexAny(l.rest, "{}") != 0, c == '{' && strings.HasPrefix(l.rest, "{"):
			l.next()
		case c == '{' && hasFields:
			if l.tokens = append(l.tokens, "\n"); !l.code(nesting + 1) {
				return false
			}
		}
	}
	if hasFields {
		l.tokens = append(l.tokens, ")")
	} else {
		l.tokens[len(l.tokens)-1] = `"` + start[:len(start)-len(l.rest)]
	}
	l.take(len(quote))
	return true
}
