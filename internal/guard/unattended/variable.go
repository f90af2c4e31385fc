package unattended

import (
	"strings"

	"marchas/internal/shell"
)

// toolVariables are the programs that, by custom, a variable of the same name holds.
const toolVariables = "cc cxx cpp fc ld ar gcc clang python python3 pip pytest uv node npm npx pnpm yarn bun deno tsc go gofmt cargo rustc " +
	"make cmake ctest ninja java javac mvn gradle ruby bundle perl php composer dotnet swift zig git docker kubectl helm terraform sed awk grep tar"

// programsOf returns the command lines that a word only known at run time most
// likely stands for, as words, or nil if there is no telling.
func programsOf(word shell.Word) [][]shell.Word {
	source := strings.ReplaceAll(word.Source, `"`, "")
	head, rest := cutExpansion(source)
	guesses := word.Values
	switch fallback := defaultOf(head); {
	case guesses != nil:
	case rest != "":
	case fallback != "":
		guesses = []string{fallback}
	case strings.HasPrefix(head, "$(which "), strings.HasPrefix(head, "$(command -v "):
		if name := head[strings.LastIndexByte(head, ' ')+1 : len(head)-1]; !strings.ContainsAny(head[2:], "$`;|&") {
			guesses = []string{name}
		}
	default:
		name, suffix, _ := strings.Cut(strings.ToLower(variableOf(head)), "_")
		if name == "py" {
			name = "python"
		}
		if shell.Among(name, toolVariables) && (suffix == "" || shell.Among(suffix, "bin cmd exe path")) {
			guesses = []string{name}
			if word.Vanishes {
				guesses = append(guesses, "")
			}
		}
	}
	var programs [][]shell.Word
	for _, guess := range guesses {
		var program []shell.Word
		for field := range strings.FieldsSeq(guess) {
			program = append(program, shell.Lit(field))
		}
		programs = append(programs, program)
	}
	return programs
}

// defaultOf returns the plain text that ${NAME:-text} falls back on, or "".
func defaultOf(expansion string) string {
	rest, ok := strings.CutPrefix(expansion, "${"+variableOf(expansion))
	rest = strings.TrimPrefix(rest, ":")
	if !ok || len(rest) < 3 || (rest[0] != '-' && rest[0] != '=') || strings.ContainsAny(rest, "$`~'\\") {
		return ""
	}
	return rest[1 : len(rest)-1]
}

func isTempVariable(name string) bool { return shell.Among(name, "TMPDIR TMP TEMP") }
