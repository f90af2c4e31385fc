package verify

import (
	"regexp"
	"strings"
)

// recipes are the targets of a Makefile or a justfile.
type recipes map[string]*recipe

type recipe struct {
	needs []string // the targets that run first
	lines []string // as far as a shell can read them
}

func makefileText(p place) string { return p.text("GNUmakefile", "makefile", "Makefile") }
func justfileText(p place) string { return p.text("justfile", "Justfile", ".justfile", "JUSTFILE") }

func makefile(p place) recipes {
	return readRecipes(makefileText(p), func(head string) []string {
		if strings.Contains(head, "=") {
			return nil
		}
		return strings.Fields(head)
	})
}

func justfile(p place) recipes {
	// A parameter without a default would have to be given.
	optional := regexp.MustCompile(`^@?([\w-]+)(?:\s+(?:\*\$?[\w-]+|[+*]?\$?[\w-]+=(?:"[^"]*"|'[^']*'|\S+)))*\s*$`)
	return readRecipes(justfileText(p), func(head string) []string {
		if m := optional.FindStringSubmatch(head); m != nil {
			return m[1:]
		}
		return nil
	})
}

// readRecipes reads "HEAD: NEEDS" and the indented lines under it. targets gives the names in a head.
func readRecipes(source string, targets func(head string) []string) recipes {
	if source == "" {
		return nil
	}
	// $(GO) and {{ cargo }} nearly always stand for the program of that name.
	variable := regexp.MustCompile(`\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}`)
	found := recipes{}
	var current []string
	for line := range strings.Lines(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(source)) {
		head, rest, isRule := strings.Cut(line, ":")
		rest = strings.TrimPrefix(rest, ":")
		switch {
		case line[0] == '\t' || line[0] == ' ':
			command := variable.ReplaceAllStringFunc(strings.TrimLeft(line, " \t@+-"), func(use string) string {
				return strings.ToLower(strings.Trim(use, "$(){} "))
			})
			for _, name := range current {
				found[name].lines = append(found[name].lines, command)
			}
		case isRule && !strings.Contains(head, "#") && !strings.HasPrefix(rest, "="):
			current = targets(head)
			needs, _, _ := strings.Cut(rest, "#")
			for _, name := range current {
				if found[name] == nil {
					found[name] = &recipe{}
				}
				found[name].needs = append(found[name].needs, strings.Fields(needs)...)
			}
		}
	}
	return found
}

func (r recipes) checks(program string) checks {
	return named(func(name string) bool { return r[name] != nil }, program)
}
