package readonly

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/sys/paths"
)

// scratch is the finding on a write to a temporary file. It is never a read: only the
// sandbox, whose temporary folder is private, makes it harmless, and so only it is trusted.
func scratch() finding {
	return finding{class: Unknown, why: "writes a temporary file, which it may only do in the sandbox", scratch: true}
}

// outputs judges the files that a command writes.
func (c *call) outputs(files []shell.Word, harmless func(shell.Word) bool) (f finding) {
	for i, file := range files {
		if !harmless(file) && c.isTemporary(file, c.command.Dir) {
			f = f.or(scratch())
		} else {
			f = f.or(each(files[i:i+1], harmless, Writes, "is a file that it writes"))
		}
	}
	return f
}

// changesOnlyScratch reports whether a program that handles files is given only temporary ones.
func (j *judge) changesOnlyScratch(c *shell.Command) bool {
	if !shell.Among(c.Name(), "mkdir touch rm rmdir mv chmod cp mktemp") {
		return false
	}
	args := shell.Grammar{Options: "-p -d|--directory -t|--target-directory=? --tmpdir=?"}.Parse(c.Args())
	files := args.Operands
	switch name := c.Name(); {
	case name == "mktemp" && !args.Has("-p", "--tmpdir") && (len(files) == 0 || args.Has("-t")):
		return true
	case len(files) == 0 || args.Has("-t", "--tmpdir"):
		return false
	case name == "cp":
		files = files[len(files)-1:]
	case name == "chmod":
		files = files[1:]
	}
	return len(files) > 0 && !slices.ContainsFunc(files, func(file shell.Word) bool { return !j.isTemporary(file, c.Dir) })
}

// mayRunScratch reports whether a program could take its settings, and so code, from temporary files.
func (j *judge) mayRunScratch(script *shell.Script) bool {
	isPlace := func(word shell.Word) bool { return word.Kind == shell.Dynamic || strings.Contains(word.Text, "/tmp") }
	return slices.ContainsFunc(script.Commands, func(c *shell.Command) bool {
		return isPlace(c.Dir) || (shell.Among(c.Name(), "git jj go cargo npm pnpm yarn uv helm") && slices.ContainsFunc(c.Args(), isPlace))
	}) || slices.ContainsFunc(script.Assigns, func(a shell.Assign) bool { return strings.HasPrefix(a.Name, "GIT_") })
}

// isTemporary reports whether a word seems to name something in the temporary folder, for a command in dir.
func (j *judge) isTemporary(word, dir shell.Word) bool {
	switch {
	case strings.Contains(word.Text, ".."):
		return false
	case word.Kind == shell.Dynamic:
		return j.startsInTemp(word.Source, 0) || j.inTemp(word.Prefix)
	case path.IsAbs(word.Text):
		return j.inTemp(word.Text)
	case dir.Kind == shell.Dynamic:
		return j.startsInTemp(dir.Source, 0)
	}
	return j.inTemp(path.Join(dir.Text, word.Text))
}

// startsInTemp reports whether a word is typed as $TMPDIR/x or $(mktemp), or starts with a variable that holds one.
func (j *judge) startsInTemp(source string, depth int) bool {
	const maxDepth = 3
	source = strings.ReplaceAll(source, `"`, "")
	rest, isExpansion := strings.CutPrefix(source, "$")
	rest = strings.TrimPrefix(rest, "{")
	name := rest[:strings.IndexAny(rest+"/", "/}:.")]
	switch {
	case !isExpansion || depth > maxDepth:
		return false
	case name == "TMPDIR":
		return strings.Contains(strings.TrimRight(rest, "/*"), "/")
	case strings.HasPrefix(rest, "(mktemp"):
		return true // its own arguments are judged where it runs
	}
	found := false
	for _, a := range j.script.Assigns[:min(len(j.script.Assigns), 64)] {
		if _, value, _ := strings.Cut(a.Source, "="); a.Name == name {
			if found = j.startsInTemp(value, depth+1); !found {
				break
			}
		}
	}
	return found
}

// inTemp reports whether a path is below /tmp, and apart from a project or a home that is kept there.
func (j *judge) inTemp(name string) bool {
	top := topOfTemp(name)
	project, _ := filepath.Abs(j.folder.path)
	return top != "" && !strings.ContainsAny(top, "*?[") && !strings.Contains(name, "/-") &&
		project != "/tmp" && top != topOfTemp(project) && top != topOfTemp(paths.Home())
}

// topOfTemp returns the first name after /tmp in a path, or "".
func topOfTemp(name string) string {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(name, "/private"), "/tmp/") // macOS has both
	if top, _, _ := strings.Cut(rest, "/"); ok && top != "." {
		return top
	}
	return ""
}
