package agent

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/host"
	"marchas/internal/host/tool"
	"marchas/internal/sys/text"
)

// mostSearched bounds the walk through a folder that a search would read.
const mostSearched = 200_000

// guardReads holds searches and the shell's reading programs to the denials of Read, such as Read(.env).
// If mustShow is true, a command is refused unless its line shows all that it opens.
func (r Role) guardReads(l Limits, call tool.Call, place Place, mustShow bool) tool.Ruling {
	if !l.deniesSomeReads() {
		return tool.Ruling{}
	}
	var ruling tool.Ruling
	for _, found := range readingsOf(call, place) {
		if found.job == tool.Find && call.Job == tool.Shell && !mustShow {
			continue // a granted shell may list names
		}
		if found.unsure && mustShow {
			return tool.Refuse(fmt.Sprintf("Agent %s may not read some files, and this command does not show which it opens. Name the files or folders, as in grep -r TEXT src.", r.Name))
		}
		for _, path := range found.files(place) {
			decision, why := l.decideOpening(found, path, place)
			ruling = tool.Strictest(ruling, tool.Ruling{Decision: decision, Reason: "Agent " + r.Name + " " + why})
			if ruling.Decision == tool.Deny {
				return ruling
			}
		}
	}
	return ruling
}

func (l Limits) deniesSomeReads() bool {
	return slices.ContainsFunc(l.Deny, func(entry string) bool {
		name, pattern := splitEntry(entry)
		return pattern != "" && host.JobOf(name) == tool.Read
	}) || slices.ContainsFunc(l.Rules, func(rule Rule) bool {
		return rule.Pattern != "" && rule.Decision > tool.Allow && Wildcard(rule.Tool, "read")
	})
}

// decideReading is what the patterns on Read say of one file. A word on the whole tool says nothing of a search.
func (l Limits) decideReading(file target) tool.Decision {
	for _, entry := range l.Deny {
		if name, pattern := splitEntry(entry); pattern != "" && host.JobOf(name) == tool.Read && file.mayMatch(pattern) {
			return tool.Deny
		}
	}
	if rule := l.lastRule(tool.Call{Name: "read", Job: tool.Read}, file, false); rule != nil && rule.Pattern != "" {
		return rule.Decision
	}
	return tool.Pass
}

// decideOpening judges one file or folder of a reading, and ends a sentence about the agent.
func (l Limits) decideOpening(found reading, path string, place Place) (decision tool.Decision, why string) {
	refuse := func(file target, advice string) {
		if verdict := l.decideReading(file); verdict > decision {
			verb := "may not read"
			if verdict == tool.Ask {
				verb = "asks before it reads"
			}
			decision, why = verdict, fmt.Sprintf("%s `%s`%s", verb, text.Cut(text.Line(file.name()), 200), advice)
		}
	}
	for _, file := range place.fileTargets(tool.Read, path, path) {
		refuse(file, ". Only the person can switch agents, with /agent.")
	}
	if !found.recursive || decision == tool.Deny {
		return decision, why
	}
	resolved, top, seen := Place{Root: followLinks(place.Root), Home: followLinks(place.Home)}, followLinks(path), 0
	_ = filepath.WalkDir(top, func(below string, entry fs.DirEntry, err error) error {
		switch seen++; {
		case seen > mostSearched:
			decision, why = tool.Deny, "may not read some files, and this folder is too large to check for them. Search a narrower one."
		case err != nil || below == top: // what can't be opened here can't be searched either
		case entry.IsDir() && found.passesOver(entry):
			return fs.SkipDir
		case entry.Type().IsRegular() && !found.passesOver(entry):
			name := text.Cut(text.Line(entry.Name()), 100)
			refuse(resolved.fileTarget(tool.Read, below, below), ", which this search would open. Search a narrower folder, or leave it out: with a glob such as *.go or !"+name+", or grep's --exclude="+name+".")
		}
		if decision == tool.Deny {
			return fs.SkipAll
		}
		return nil
	})
	return decision, why
}

// name is a file's path from the project's root, if it lies there.
func (t target) name() string {
	if len(t.spellings) > 0 {
		return t.spellings[0]
	}
	return t.path
}

// files lists the absolute paths that a reading names.
func (found reading) files(place Place) []string {
	var files []string
	for _, path := range found.paths {
		files = append(files, place.absolute(found.dir, path))
	}
	literalDir := strings.NewReplacer("[", `\[`, "*", `\*`, "?", `\?`).Replace(found.dir)
	for _, glob := range found.globs {
		matches, _ := filepath.Glob(place.absolute(literalDir, strings.ReplaceAll(glob, "[!", "[^")))
		namesHidden := strings.HasPrefix(filepath.Base(glob), ".")
		for _, match := range matches {
			if namesHidden || !strings.HasPrefix(filepath.Base(match), ".") { // as the shell expands it
				files = append(files, match)
			}
		}
	}
	return files
}

// passesOver reports whether a search surely leaves out an entry of a folder.
func (found reading) passesOver(entry fs.DirEntry) bool {
	name := entry.Name()
	excludes := func(glob string) bool { return wildcard(glob, name, true) }
	switch {
	case found.skipsHidden && name[0] == '.':
		return true
	case entry.IsDir():
		return slices.ContainsFunc(found.skipsDirs, excludes)
	}
	return slices.ContainsFunc(found.skip, excludes) || (len(found.only) > 0 && !slices.ContainsFunc(found.only, func(glob string) bool { return mayInclude(glob, name) }))
}

// mayInclude matches a name against a search's glob. What it can't read for sure counts as a match.
func mayInclude(glob, name string) bool {
	before, rest, hasChoice := strings.Cut(glob, "{")
	choices, after, _ := strings.Cut(rest, "}")
	if strings.ContainsAny(glob, `[\$`) || strings.ContainsAny(before+after, "{}") || strings.Contains(choices, "{") {
		return true
	}
	if !hasChoice {
		return wildcard(glob, name, true)
	}
	return slices.ContainsFunc(strings.Split(choices, ","), func(choice string) bool { return wildcard(before+choice+after, name, true) })
}
