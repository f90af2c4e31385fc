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
		cases = min(cases*len(possibilities(word)), limit+1)
	}
	if cases > limit || len(words) > limit || cases == 1 && !slices.ContainsFunc(words, func(w shell.Word) bool { return w.Numeric }) {
		return f
	}
	if j.cases += cases; j.cases > 16*limit {
		return f
	}
	for n := range cases {
		var one []shell.Word
		for _, word := range words {
			all := possibilities(word)
			one, n = append(one, all[n%len(all)]...), n/len(all)
		}
		if found := (&call{judge: j, command: c, name: c.Name()}).run(row, one); found.class != Reads {
			return f.or(found)
		}
	}
	return finding{}
}

// possibilities returns the lists of no word or one that word may become.
func possibilities(word shell.Word) [][]shell.Word {
	var all [][]shell.Word
	for _, text := range word.Values {
		if text != "" || !word.Vanishes {
			literal := shell.Lit(text)
			literal.Numeric = word.Numeric
			all = append(all, []shell.Word{literal})
		}
	}
	present := word
	present.Vanishes = false
	if word.Values == nil {
		all = append(all, []shell.Word{present})
	}
	if word.Vanishes {
		all = append(all, nil)
	}
	return all
}

func families() [][]program {
	return [][]program{
		textPrograms, filePrograms, searchPrograms, gitPrograms, shellPrograms, archivePrograms,
		systemPrograms, networkPrograms, languagePrograms, packagePrograms, containerPrograms, ownPrograms,
	}
}

// lookUp returns the row of a program, also under a name such as python3.12.
func lookUp(name string) *program {
	for _, family := range families() {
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
