package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Zsh is what a line means to zsh, beyond what it means to bash.
type Zsh struct {
	// Expands has the words that zsh expands further: $~x, $=x, $x[i] and $x:t.
	Expands []string
	// Unsplit has the variables that stand unquoted as arguments, which zsh does not split at blanks.
	Unsplit []string
}

// InZsh looks at a line that [Parse] has taken. It does not look into eval.
func InZsh(line string) Zsh {
	var z Zsh
	if !strings.Contains(line, "$") {
		return z
	}
	file, err := parseTree(line, bash)
	if err != nil {
		return z
	}
	look := func(node syntax.Node, parts []syntax.WordPart) {
		if expandsInZsh(parts) {
			z.Expands = append(z.Expands, line[node.Pos().Offset():min(int(node.End().Offset()), len(line))])
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Word:
			look(node, node.Parts)
		case *syntax.DblQuoted:
			look(node, node.Parts)
		case *syntax.CallExpr:
			for _, word := range node.Args {
				for _, part := range word.Parts {
					if param, ok := part.(*syntax.ParamExp); ok && param.Param != nil && param.Index == nil {
						z.Unsplit = append(z.Unsplit, param.Param.Value)
					}
				}
			}
		}
		return true
	})
	slices.Sort(z.Unsplit)
	return z
}

func expandsInZsh(parts []syntax.WordPart) bool {
	const variable = "\x00" // stands for $name, which no line can hold
	var shape strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			shape.WriteString(strings.NewReplacer(`\\`, " ", `\$`, " ", "\\\n", "").Replace(part.Value))
		case *syntax.ParamExp:
			switch {
			case !part.Short:
				shape.WriteString(" ")
			case part.Param.Value == "#": // $#x is the length of x
				shape.WriteString("$#")
			default:
				shape.WriteString(variable)
			}
		default:
			shape.WriteString(" ")
		}
	}
	for rest := shape.String(); ; {
		at := strings.IndexAny(rest, "$"+variable)
		if at < 0 {
			return false
		}
		afterName := rest[at:at+1] == variable
		rest = rest[at+1:]
		name := strings.TrimLeft(rest, "~=^+#")
		flags := rest[:len(rest)-len(name)]
		switch {
		case afterName && strings.HasPrefix(rest, "["):
			return true
		case afterName && len(rest) > 1 && rest[0] == ':' && only(rest[1:2], "sgteluQfFwW&"):
			return true
		case afterName || name == "" || !only(name[:1], letters+digits+"_@*"):
		case strings.ContainsAny(flags, "~=^"), flags != "" && strings.HasPrefix(strings.TrimLeft(name, letters+digits+"_"), "["):
			return true
		}
	}
}
