package agentfile

import (
	"errors"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
)

// The YAML parser's time and memory grow faster than its input, so a value is bounded.
const (
	maxValueSize   = 64 << 10
	maxValueTokens = 4000
)

var (
	errValueSize = errors.New("it is too long")
	errNotYAML   = errors.New("it is not valid YAML; check its indentation, brackets and quotes")
)

// node is a YAML value. Every scalar stays the word that was written, so "off" is no boolean.
type node struct {
	text    string
	items   []node
	entries []entry
	isMap   bool
}

type entry struct {
	key   string
	line  int // counted from 0 at the field's key
	value node
}

// yaml parses the value, after mending the slips that have one meaning.
func (v *field) yaml() (value node, err error) {
	var source strings.Builder
	source.WriteString("k: " + v.inline + "\n")
	isBlockText := strings.HasPrefix(v.inline, "|") || strings.HasPrefix(v.inline, ">")
	for _, line := range v.rest {
		content := strings.TrimLeft(line, " \t")
		indent := strings.ReplaceAll(line[:len(line)-len(content)], "\t", "  ")
		if indent == "" && strings.HasPrefix(content, "#") {
			content = ""
		}
		if at := strings.LastIndex(content, ": "); at > 0 && content[0] == '*' && !isBlockText {
			content = "'" + strings.ReplaceAll(content[:at], "'", "''") + "'" + content[at:] // a wildcard, not an alias
		}
		source.WriteString(" " + indent + content + "\n")
	}
	if source.Len() > maxValueSize {
		return node{}, errValueSize
	}
	defer func() {
		if recover() != nil { // one odd file must not take the others with it
			err = errNotYAML
		}
	}()
	tokens := lexer.Tokenize(source.String())
	if len(tokens) > maxValueTokens {
		return node{}, errValueSize
	}
	parsed, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil || len(parsed.Docs) != 1 {
		return node{}, errNotYAML
	}
	root, err := convert(parsed.Docs[0].Body)
	if err != nil || len(root.entries) != 1 {
		return node{}, errNotYAML
	}
	return root.entries[0].value, nil
}

func convert(from ast.Node) (to node, err error) {
	switch from := from.(type) {
	case *ast.NullNode:
	case *ast.StringNode:
		to.text = from.Value
	case *ast.LiteralNode:
		to.text = from.Value.Value
	case *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode, *ast.InfinityNode, *ast.NanNode:
		to.text = from.GetToken().Value
	case *ast.AnchorNode:
		return convert(from.Value)
	case *ast.TagNode:
		return convert(from.Value)
	case *ast.SequenceNode:
		to.items = make([]node, len(from.Values))
		for i, item := range from.Values {
			if to.items[i], err = convert(item); err != nil {
				break
			}
		}
	case *ast.MappingNode:
		to.isMap = true
		for _, pair := range from.Values {
			key, keyErr := convert(pair.Key)
			value, valueErr := convert(pair.Value)
			if err = errors.Join(keyErr, valueErr); err != nil {
				break
			}
			to.entries = append(to.entries, entry{key.text, pair.Key.GetToken().Position.Line - 1, value})
		}
	default: // an alias would lead out of this field
		err = errNotYAML
	}
	return to, err
}

// word is a value that should be a scalar. YAML's null is "".
func (v *field) word() string {
	written := v.written()
	switch {
	case written == "~" || strings.EqualFold(written, "null"):
		return ""
	case written == "" || !strings.ContainsAny(written[:1], `"'|>&!`):
		return unquote(written)
	}
	if value, err := v.yaml(); err == nil && !value.isMap && value.items == nil {
		return strings.TrimSpace(value.text)
	}
	return written
}

// prose is a description. Unless it is quoted or a block, it is taken as written, "#12" included.
func (v *field) prose() string {
	if written := v.written(); !v.inProse && (written == "" || strings.ContainsAny(written[:1], `"'|>`)) {
		if value, err := v.yaml(); err == nil && !value.isMap && value.items == nil {
			return strings.TrimSpace(value.text)
		}
	}
	if v.inProse {
		return strings.TrimSpace(strings.TrimLeft(v.inline, "|>-+") + "\n" + strings.Join(v.rest, "\n"))
	}
	first := v.inline
	if !strings.Contains(first, ": ") {
		first, _, _ = strings.Cut(first, " # ")
	}
	words := []string{strings.TrimSpace(first)}
	for _, line := range v.rest {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			words = append(words, line)
		}
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// commaList gives a list in any of its forms as one text with commas. YAML's
// own reading would not do: it splits Agent(a, b), and finds a map in Bash(npm run: *).
func (v *field) commaList() string {
	lines := v.lines()
	if len(lines) > 0 && lines[0][0] == '-' {
		for i, line := range lines {
			lines[i] = (&field{inline: strings.TrimSpace(strings.TrimPrefix(line, "-"))}).word()
		}
		return strings.Join(lines, ", ")
	}
	written := strings.Join(lines, " ")
	if !strings.HasPrefix(written, "[") || !strings.HasSuffix(written, "]") {
		return v.word()
	}
	if strings.Contains(written, `\`) || strings.Contains(written, "''") { // escapes need the parser
		if value, err := v.yaml(); err == nil && len(value.items) > 0 {
			items := make([]string, len(value.items))
			for i, item := range value.items {
				items[i] = item.text
			}
			return strings.Join(items, ", ")
		}
	}
	return written[1 : len(written)-1]
}

// names is a list whose items may hold spaces.
func (v *field) names() []string {
	var names []string
	for name := range strings.SplitSeq(v.commaList(), ",") {
		if name = unquote(strings.TrimSpace(name)); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// unquote drops the quotes around a word, the curly ones of a word processor too.
func unquote(word string) string {
	for _, pair := range [...][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"`", "`"}} {
		if inner, ok := strings.CutPrefix(word, pair[0]); ok {
			if inner, ok = strings.CutSuffix(inner, pair[1]); ok && !strings.Contains(inner, pair[1]) {
				return inner
			}
		}
	}
	return word
}

func parseBool(word string) (value, ok bool) {
	switch strings.ToLower(word) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}
