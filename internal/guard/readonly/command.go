package readonly

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/shell/program"
	"marchas/internal/sys/paths"
)

// These folders hold the programs that a name in the table stands for. Installers fill those in the home folder.
const (
	systemFolders = "/bin /sbin /usr/bin /usr/sbin /usr/local/bin /usr/local/go/bin /opt/homebrew/bin /opt/local/bin"
	homeFolders   = ".cargo/bin .local/bin go/bin .bun/bin .deno/bin"
)

func (j *judge) command(c *shell.Command) finding {
	// A function's body and a run-time name are judged where they stand.
	if c.Function || c.Name() == "" || j.allows(c) {
		return finding{}
	}
	if c.Reach == shell.Contained { // its files are not the ones that can be looked at
		elsewhere := *c
		elsewhere.Dir = shell.Word{Kind: shell.Dynamic}
		return j.byTable(&elsewhere)
	}
	f := j.byTable(c)
	switch {
	case f.class == Unknown && !f.scratch && j.answeredFor(c):
		return finding{}
	case f.class == Writes && isTrusted(c) && j.changesOnlyScratch(c):
		return scratch()
	}
	return f
}

// allows reports whether an allowance names the command, alone or behind what runs it: "uv run pytest".
func (j *judge) allows(c *shell.Command) bool {
	for outer := c; outer != nil && outer.Source == c.Source; outer = outer.Via {
		before := len(outer.Words) - len(c.Words)
		if before < 0 || outer.Words[before].Source != c.Words[0].Source { // c is not the end of outer, as with find -exec
			return false
		}
		// The sandbox, under which an allowed command runs, does not reach into a container.
		names := func(p prefix) bool { return len(p.words) > before && p.allows(outer.Words) }
		if outer.Reach != shell.Contained && slices.ContainsFunc(j.allow, names) {
			return true
		}
	}
	return false
}

// answeredFor reports whether the launcher of an unknown command has the last word on it: the
// person has allowed the launcher, or it is python, whose modules are in a table of their own.
func (j *judge) answeredFor(c *shell.Command) bool {
	for ; c.Reach == shell.Launched; c = c.Via {
		if c.Via.Reach == shell.Direct {
			return j.allows(c.Via) || program.Name(c.Via.Words[0]) == "python"
		}
	}
	return false
}

func (j *judge) byTable(c *shell.Command) finding {
	if c.Shadowed {
		return unknown("may call a function of the same name")
	}
	row := lookUp(c.Name())
	if row == nil {
		return unknown("runs a program that is not known to be read-only")
	}
	f := j.arguments(c, row, c.Own[1:])
	if !isTrusted(c) {
		return f.or(unknown("runs a program from outside the system's folders"))
	}
	return f
}

// isTrusted reports whether a command's program is the one that its name stands for in the table.
func isTrusted(c *shell.Command) bool {
	folder, _ := path.Split(c.Words[0].Text)
	return folder == "" || holdsPrograms(strings.TrimSuffix(folder, "/"))
}

func holdsPrograms(folder string) bool {
	inHome, ok := strings.CutPrefix(folder, paths.Home()+"/")
	return shell.Among(folder, systemFolders) || (ok && shell.Among(inHome, homeFolders))
}

// OnlyReads reports whether the table knows a command to change nothing. It is for other
// guards, which so need not list every reading form of git or of a cloud's client again.
func OnlyReads(words []shell.Word) bool {
	j := newJudge(Policy{})
	j.script = &shell.Script{}
	return j.byTable(&shell.Command{Words: words, Own: words, Dir: shell.Word{Kind: shell.Dynamic}}).class == Reads
}

// arguments judges the words as they are and, if that leaves a doubt, once for
// each of the few values that its variables can have.
func (j *judge) arguments(c *shell.Command, row *rule, words []shell.Word) finding {
	f := (&call{judge: j, command: c, name: c.Name()}).run(row, words)
	if f.class == Reads {
		return f
	}
	const limit = 256
	cases := 1
	for _, word := range words {
		cases = min(cases*len(possibilities(word)), limit+1)
	}
	nothingToTry := cases == 1 && !slices.ContainsFunc(words, func(w shell.Word) bool { return w.Numeric })
	if nothingToTry || cases > limit || len(words) > limit {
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

func families() [][]rule {
	return [][]rule{
		textPrograms, filePrograms, searchPrograms, gitPrograms, shellPrograms, archivePrograms,
		systemPrograms, networkPrograms, languagePrograms, packagePrograms, containerPrograms, ownPrograms,
		wrapperPrograms, cloudPrograms, vcsPrograms, databasePrograms,
	}
}

// lookUp returns the row of a program, also under a name such as python3.12.
func lookUp(name string) *rule {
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

func rowOf(rows []rule, name string) *rule {
	for i := range rows {
		if shell.Among(name, rows[i].names) {
			return &rows[i]
		}
	}
	return nil
}
