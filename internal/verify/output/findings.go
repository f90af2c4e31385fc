package output

import (
	"slices"
	"strings"
)

// finding is one complaint of a linter, a type checker or a compiler.
type finding struct {
	name string
	at   int  // its line in the output
	sure bool // no test would print it
}

// findings reads the tools' default formats, since a lint script often runs
// several tools and passes no option on to them.
type findings struct {
	found    []finding
	previous string
	file     string // the heading under which eslint and shellcheck list a file's findings
	biome    string // a file and a rule, whose severity is yet to come
}

const fileName = `([^\s:()]*\.\w+)`

var (
	// go, golangci-lint, staticcheck, flake8, pylint, ruff --concise, gcc and clang
	withColumn = pattern(`^(?:vet: )?` + fileName + `:\d+:\d+: (.+)`)
	// mypy, pyright and tsc
	withSeverity = pattern(`^ {0,2}(\S[^:]*?\.\w+)(?::\d+: |:\d+:\d+ - |\(\d+,\d+\): )((?:error|warning)\b.+)`)
	// rustc, clippy, ruff and oxlint give the place on the line after the message
	placeBelow = pattern(`^ *(?:--> |[╭,][─-]\[)(\S.*?):\d+:\d+`)
	heading    = pattern(`^(?:In (.+) line \d+:|(\S[^:]*\.\w+))$`)
	eslintLine = pattern(`^ +\d+:\d+ +((?:error|warning|✖|⚠) .+)`)
	shellcheck = pattern(`^ *\^-[-^]* (SC\d+.+)`)
	biomeRule  = pattern(`^` + fileName + `(?::\d+:\d+)? (\S+) .*━━━`)
	// prettier, black, ruff format and rustfmt
	unformatted = pattern(`^(?:\[warn\] (\S+)|[Ww]ould reformat:? (.+)|Diff in (.+?)(?::| at line )\d+:)$`)
	// jest, vitest and pytest-cov
	lowCoverage = pattern(`^(?:Jest: .*threshold.* not met|Jest: Coverage .* does not meet|ERROR: Coverage for .* does not meet|FAIL Required test coverage)`)

	isWarning = pattern(`^(?:warning|⚠|! )`)
	isAside   = pattern(`^(?:note|help|info|hint)\b|^too many errors$`)
	// Places and lengths inside a message move with any edit.
	positions = pattern(`(\blines? |\.\w+:)\d+(?::\d+)?|(\()\d+( > \d+|/\d+\))`)
)

func (f *findings) read(line string, at int, warningsFail bool) {
	file, message := f.match(line)
	f.previous = line
	message = strings.Join(strings.Fields(strings.Replace(message, " [*]", "", 1)), " ")
	switch {
	case len(f.found) >= maxNames:
	case lowCoverage().MatchString(line):
		f.addOnce(finding{"coverage is below its threshold", at, true})
	case file == "" || message == "" || isAside().MatchString(message):
	case isWarning().MatchString(message) && !warningsFail:
	case strings.HasSuffix(message, notFormatted):
		f.addOnce(finding{name: file + ": " + message, at: at})
	default:
		name := strings.TrimPrefix(file, "./") + ": " + positions().ReplaceAllString(message, "${1}${2}N$3")
		f.found = append(f.found, finding{name: name, at: at})
	}
}

func (f *findings) addOnce(one finding) {
	if !slices.ContainsFunc(f.found, func(other finding) bool { return other.name == one.name }) {
		f.found = append(f.found, one)
	}
}

const notFormatted = "is not formatted"

func (f *findings) match(line string) (file, message string) {
	if m := withColumn().FindStringSubmatch(line); m != nil {
		return m[1], m[2]
	}
	if m := withSeverity().FindStringSubmatch(line); m != nil {
		return m[1], m[2]
	}
	if m := placeBelow().FindStringSubmatch(line); m != nil {
		return m[1], f.previous
	}
	if m := unformatted().FindStringSubmatch(line); m != nil {
		return m[1] + m[2] + m[3], notFormatted
	}
	if m := eslintLine().FindStringSubmatch(line); m != nil {
		return f.file, m[1]
	}
	if m := shellcheck().FindStringSubmatch(line); m != nil {
		return f.file, m[1]
	}
	if m := biomeRule().FindStringSubmatch(line); m != nil {
		f.file, f.biome = m[1], m[2]
		return "", ""
	}
	if rule, text := f.biome, strings.TrimSpace(line); rule != "" && text != "" {
		f.biome = ""
		if strings.HasPrefix(text, "i ") || strings.HasPrefix(text, "ℹ") {
			return "", ""
		}
		return f.file, text + " " + rule
	}
	if m := heading().FindStringSubmatch(line); m != nil && (m[1] != "" || f.previous == "") {
		f.file = m[1] + m[2]
	}
	return "", ""
}
