package unattended

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/shell"
)

// someName stands for a part of a path that is only known at run time.
const someName = "…"

// each calls judge on every path that a word may name. It is a finding if that cannot be told.
func (j *judge) each(word shell.Word, judge func(path string)) {
	if word.Pipe || word.Is("-") || word.Is("") {
		return
	}
	paths := j.paths(word, 0)
	if paths == nil {
		j.grant("changes " + word.Source + ", and where that is cannot be told; spell the path out")
	}
	for _, name := range paths {
		judge(name)
	}
}

// paths returns what a word may name, or nil. For a word that is only known at
// run time, it goes by where the line would get the value.
func (j *judge) paths(word shell.Word, depth int) []string {
	const maxDepth = 4
	switch {
	case depth > maxDepth || !j.spend():
		return nil
	case word.Kind != shell.Dynamic:
		return j.from(word.Text)
	case word.Values != nil:
		return j.from(word.Values...)
	}
	source := strings.ReplaceAll(word.Source, `"`, "")
	head, rest := cutExpansion(source)
	if i := strings.IndexAny(rest, "$`"); i >= 0 {
		rest = rest[:i] + someName
	}
	var starts []string
	switch name := variableOf(head); {
	case strings.HasPrefix(source, "~") && word.Prefix == "":
		return nil
	case name == "PWD" || head == "$(pwd)" || head == "`pwd`":
		starts = j.from(".")
	case head == "$(git rev-parse --show-toplevel)":
		starts = []string{j.Root}
	case strings.HasPrefix(head, "$(mktemp") || strings.HasPrefix(head, "`mktemp") || strings.HasPrefix(head, "${TMPDIR:-/tmp"):
		if len(j.TempDirs) > 0 { // mktemp's own arguments are judged where it runs
			starts = []string{j.TempDirs[0] + "/" + someName}
		}
	case name != "" && j.assigned(name):
		starts = j.valuesOf(name, depth)
	case isTempVariable(name) && len(j.TempDirs) > 0: // the host may set it for the shell alone
		starts = []string{j.TempDirs[0]}
	case defaultOf(head) != "":
		starts = j.from(defaultOf(head))
	case word.Prefix != "":
		return j.from(word.Prefix + someName)
	case name == "" || strings.Trim(name, "0123456789") == "":
		starts = j.listed(depth)
	}
	for i := range starts {
		starts[i] += rest
	}
	return starts
}

// from places names in the folder where the part runs.
func (j *judge) from(names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		if j.dir == "" && !path.IsAbs(name) {
			return nil
		}
		paths[i] = under(j.dir, name)
	}
	return paths
}

// cutExpansion splits off the $NAME, ${...}, $(...) or `...` that starts source.
func cutExpansion(source string) (head, rest string) {
	end := 0
	switch {
	case strings.HasPrefix(source, "${"):
		end = strings.IndexByte(source, '}') + 1
	case strings.HasPrefix(source, "$("):
		end = strings.LastIndexByte(source, ')') + 1
	case strings.HasPrefix(source, "`"):
		end = strings.LastIndexByte(source, '`') + 1
	case strings.HasPrefix(source, "$"):
		end = 1 + len(leadingName(source[1:]))
	default:
		return "", ""
	}
	return source[:end], source[end:]
}

func variableOf(expansion string) string {
	rest, ok := strings.CutPrefix(expansion, "$")
	if !ok {
		return ""
	}
	return leadingName(strings.TrimPrefix(rest, "{"))
}

func leadingName(text string) string {
	const nameCharacters = "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return text[:len(text)-len(strings.TrimLeft(text, nameCharacters))]
}

func (j *judge) assigned(name string) bool {
	return slices.ContainsFunc(j.script.Assigns, func(a shell.Assign) bool { return !j.spend() || a.Name == name })
}

// valuesOf returns the paths that the line may put in a variable.
func (j *judge) valuesOf(name string, depth int) []string {
	var paths []string
	for _, assign := range j.script.Assigns {
		if !j.spend() {
			return nil
		}
		if assign.Name != name {
			continue
		}
		value := assign.Value
		if _, written, ok := strings.Cut(assign.Source, name+"="); ok {
			value.Source = written
		}
		more := j.paths(value, depth+1)
		if more == nil {
			return nil
		}
		paths = append(paths, more...)
	}
	return paths
}

// listed returns the paths that the line's commands may print for xargs, read or
// a substitution to pick up. With no sign of others, they are in the current folder.
func (j *judge) listed(depth int) []string {
	var paths []string
	for _, c := range j.script.Commands {
		if !j.spend() {
			return nil
		}
		switch name := c.Name(); {
		case shell.Among(name, "find gfind"):
			paths = append(paths, j.foundBy(c.Own[1:], depth+1)...)
		case shell.Among(name, "which whereis locate mdfind") || (name == "go" && len(c.Words) > 1 && c.Words[1].Is("env")):
			return nil
		case shell.Among(name, "git ls") && !j.isCaptured(c):
		case name == "git":
			paths = append(paths, j.listedByGit(c.Args(), depth+1)...)
		case name == "ls":
			operands := shell.Grammar{}.Parse(c.Args()).Operands
			if len(operands) == 0 {
				paths = append(paths, j.from("*")...)
			}
			for _, word := range operands {
				if word.Kind != shell.Dynamic {
					paths = append(paths, j.from(word.Text)...)
				}
			}
		case shell.Among(name, "echo printf realpath readlink dirname grep rg ag fd fdfind"):
			for i, word := range (shell.Grammar{}).Parse(c.Args()).Operands {
				isPattern := i == 0 && shell.Among(name, "grep rg ag fd fdfind printf")
				if !isPattern && word.Kind != shell.Dynamic && (path.IsAbs(word.Text) || strings.HasPrefix(word.Text, "..")) {
					paths = append(paths, j.from(word.Text)...)
				}
			}
		}
	}
	if paths == nil {
		return j.from(someName)
	}
	return paths
}

// isCaptured reports whether what a command prints may go to a pipe or a substitution.
func (j *judge) isCaptured(c *shell.Command) bool {
	if !j.spendOn(j.source) {
		return true
	}
	afters := strings.Split(j.source, c.Source)[1:] // none if it is quoted for another shell
	return len(afters) == 0 || slices.ContainsFunc(afters, func(after string) bool {
		after = strings.TrimLeft(after, " \t")
		return after != "" && strings.IndexByte(";&\n", after[0]) < 0 && !strings.HasPrefix(after, "||")
	})
}

// listedByGit returns patterns for the untracked files that a git command would list.
func (j *judge) listedByGit(argv []shell.Word, depth int) []string {
	words := shell.Git(argv).Operands
	if len(words) == 0 {
		return nil
	}
	args := gitArgs("-o|--others -x|--exclude= -X|--exclude-from= -u|--untracked-files=?", words[1:])
	listsUntracked := (words[0].Is("ls-files") && args.Has("-o")) || (words[0].Is("status") && args.Has("-s", "--short", "--porcelain"))
	if !listsUntracked {
		return nil
	}
	var paths []string
	for _, spec := range args.Operands {
		for _, name := range j.paths(spec, depth) {
			if dir, base := path.Split(name); strings.Contains(base, "*") {
				paths = append(paths, dir+anyDepth+"/"+base)
			} else {
				paths = append(paths, name+"/"+anyDepth+"/*", name)
			}
		}
	}
	if paths == nil {
		return j.from(anyDepth+"/*", "*")
	}
	return paths
}

// foundBy returns patterns for what find would list.
func (j *judge) foundBy(args []shell.Word, depth int) []string {
	for len(args) > 0 && shell.Among(args[0].Text, "-H -L -P") {
		args = args[1:]
	}
	var starts, names []string
	for ; len(args) > 0 && !strings.HasPrefix(args[0].Prefix, "-") && !shell.Among(args[0].Text, "( !"); args = args[1:] {
		more := j.paths(args[0], depth)
		if more == nil {
			more = []string{"/" + someName}
		}
		starts = append(starts, more...)
	}
	if starts == nil {
		starts = j.from(".")
	}
	for i := 0; i+1 < len(args); i++ {
		pruned := i+3 < len(args) && args[i+2].Is("-prune") && args[i+3].Is("-o")
		negated := pruned || (i > 0 && shell.Among(args[i-1].Text, "! -not"))
		if shell.Among(args[i].Text, "-name -iname -path -ipath") && !negated {
			names = append(names, path.Base(strings.TrimSuffix(args[i+1].Text, "/*")))
		}
		if shell.Among(args[i].Text, "-empty -regex -iregex -xtype") {
			names = append(names, someName)
		}
	}
	if names == nil {
		names = []string{"*"}
	}
	var paths []string
	for _, start := range starts {
		for _, name := range names {
			if !j.spend() {
				return paths
			}
			paths = append(paths, start+"/"+anyDepth+"/"+name)
		}
	}
	return paths
}
