package readonly

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/shell"
)

// systemFolders hold the programs that a name in the table stands for.
const systemFolders = "/bin /sbin /usr/bin /usr/sbin /usr/local/bin /usr/local/go/bin /opt/homebrew/bin /opt/local/bin"

func (j *judge) command(c *shell.Command) finding {
	if rule := deniedBy(j.deny, c); rule != "" {
		return writes("is denied by `" + rule + "` in the [readonly] settings")
	}
	if c.Function || c.Name() == "" || slices.ContainsFunc(j.allow, func(p prefix) bool { return p.allows(c.Words) }) {
		return finding{} // a function's body and a run-time name are judged where they stand
	}
	if c.Shadowed {
		return unknown("may call a function of the same name")
	}
	row := lookUp(c.Name())
	if row == nil {
		return unknown("runs a program that is not known to be read-only")
	}
	f := j.arguments(c, row, c.Own[1:])
	if typed := c.Words[0].Text; strings.Contains(typed, "/") && !shell.Among(strings.TrimSuffix(typed, "/"+path.Base(typed)), systemFolders) {
		return f.or(unknown("runs a program from outside the system's folders"))
	}
	return f
}

// arguments judges the words as they are and, if that leaves a doubt, once for
// each of the few values that its variables can have.
func (j *judge) arguments(c *shell.Command, row *program, words []shell.Word) finding {
	f := (&call{judge: j, command: c, name: c.Name()}).run(row, words)
	if f.class == Reads {
		return f
	}
	const limit = 256
	cases := 1
	for _, word := range words {
		cases = min(cases*max(len(word.Values), 1), limit+1)
	}
	if cases > limit || len(words) > limit || !slices.ContainsFunc(words, func(w shell.Word) bool { return w.Values != nil }) {
		return f
	}
	f = finding{}
	for n := range cases {
		if j.cases++; j.cases > 16*limit {
			return unknown("has too many possible arguments to check")
		}
		one := slices.Clone(words)
		for i, word := range words {
			if count := len(word.Values); count > 0 {
				one[i], n = shell.Lit(word.Values[n%count]), n/count
				one[i].Numeric = word.Numeric
			}
		}
		f = f.or((&call{judge: j, command: c, name: c.Name()}).run(row, one))
	}
	return f
}

// lookUp returns the row of a program, also under a name such as python3.12.
func lookUp(name string) *program {
	for _, family := range [...][]program{
		textPrograms, filePrograms, searchPrograms, gitPrograms, shellPrograms, archivePrograms,
		systemPrograms, networkPrograms, languagePrograms, packagePrograms, containerPrograms, ownPrograms,
	} {
		if row := rowOf(family, name); row != nil {
			return row
		}
	}
	if base := strings.TrimRight(name, "0123456789.-"); base != name && shell.Among(base, "python pip gcc g++ clang clang++ ruby perl php lua") {
		return lookUp(base)
	}
	return nil
}

func rowOf(rows []program, name string) *program {
	for i := range rows {
		if shell.Among(name, rows[i].names) {
			return &rows[i]
		}
	}
	return nil
}
