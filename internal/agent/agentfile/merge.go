package agentfile

import (
	"fmt"
	"slices"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/config"
)

// catalog settles which file stands for each name, alias and shortcut.
func (l *loader) catalog() Catalog {
	firstProject := slices.IndexFunc(l.files, func(f *file) bool { return f.Source == agent.Project })
	if firstProject < 0 {
		firstProject = len(l.files)
	}
	trusted := winners(l.files[:firstProject])
	guards := guardsOf(trusted)
	standing := l.withhold(winners(slices.Concat(trusted, l.files[firstProject:])))
	for _, f := range standing {
		if f.Source == agent.Project {
			guards.hold(f)
		}
	}
	shareOut(standing)
	settleHandoffs(standing)

	for _, f := range l.files {
		l.Warnings = append(l.Warnings, f.warnings...)
	}
	slices.SortFunc(standing, func(a, b *file) int { return strings.Compare(a.id, b.id) })
	l.Agents = make([]agent.Definition, len(standing))
	for i, f := range standing {
		l.Agents[i] = f.Definition
	}
	return l.Catalog
}

// fold gives one spelling to all the names that strings.EqualFold finds equal.
func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// winners keeps the last file of each name, in the order given.
func winners(files []*file) []*file {
	last := make(map[string]*file, len(files))
	for _, f := range files {
		if old := last[f.id]; old != nil {
			f.replace(old)
		}
		last[f.id] = f
	}
	return slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return last[f.id] != f })
}

func (f *file) replace(old *file) {
	if f.content != old.content { // one file is often linked into each host's folder
		old.warnings = nil
		old.warn(old.line("name"), "is not used: %s also defines %q, and takes precedence", f.File, f.Name)
	}
	if !f.has("shortcut") { // F5 goes on meaning "planner"
		f.Shortcuts = slices.Clone(old.Shortcuts)
	}
	if !f.has("handoff") {
		f.Handoff = old.Handoff
	}
	if f.Source == agent.Project && old.ReadOnly {
		f.keepReadOnly(old)
	}
	f.noteWhatIsDropped(old)
}

// noteWhatIsDropped speaks up for a file that was meant to change one key of an agent, and replaces all of it.
func (f *file) noteWhatIsDropped(old *file) {
	var dropped []string
	if old.ReadOnly && !f.ReadOnly && !f.has("acceptancerole") && !f.has("readonly") {
		dropped = append(dropped, "is no longer read-only")
	}
	if old.Prompt != "" && f.Prompt == "" {
		dropped = append(dropped, "has no prompt")
	}
	if len(dropped) > 0 {
		problem := config.Problem{File: f.File, Line: f.line("name"), Message: fmt.Sprintf(
			"replaces the whole agent %s, which then %s; to change only its model, thinking or shortcut, remove this file and set them under [agents.%[1]s] in %[3]s",
			f.Name, strings.Join(dropped, " and "), config.UserPath())}
		f.warnings, f.Caveats = append(f.warnings, problem), append(f.Caveats, problem.String())
	}
}

// keepReadOnly holds a project's file to the role of a read-only agent, and to no more edits than that one has.
func (f *file) keepReadOnly(old *file) {
	addsEdits := f.Limits[0].EditsPaths && !old.Limits[0].EditsPaths
	if addsEdits || !f.ReadOnly {
		f.warn(f.line("name"), "%q stays read-only, as %s says: a project's file can't take that role away", f.Name, old.File)
	}
	f.ReadOnly, f.Limits[0].EditsPaths = true, f.Limits[0].EditsPaths && !addsEdits
}

// guards holds the restricted agents of the user's, by each way to reach them.
// A person who takes one of those ways counts on the restriction.
type guards struct{ byName, byShortcut map[string]*file }

func guardsOf(trusted []*file) guards {
	g := guards{map[string]*file{}, map[string]*file{}}
	shareOut(trusted)
	for _, f := range trusted {
		if !f.Role().Restricts() {
			continue
		}
		if f.Source == agent.Plugin { // its short name is anyone's to take
			g.byName[f.id] = f
			continue
		}
		for _, name := range append([]string{f.Name, f.Stem}, f.Aliases...) {
			g.byName[fold(name)] = f
		}
		for _, key := range f.Shortcuts {
			g.byShortcut[key] = f
		}
	}
	delete(g.byName, "")
	return g
}

// hold keeps a project's file from leading around a restriction. With a guarded
// name come that agent's restrictions. A guarded alias or shortcut is given up,
// unless both agents are read-only.
func (g guards) hold(f *file) {
	var inherited []*file
	inherit := func(guard *file) {
		if slices.Contains(inherited, guard) {
			return
		}
		inherited = append(inherited, guard)
		f.guard = inherited[0]
		if guard.ReadOnly {
			f.keepReadOnly(guard)
		}
		for _, limits := range guard.Role().Limits {
			limits.EditsPaths = false // an inherited limit only ever tightens
			f.Limits = append(f.Limits, limits)
		}
		f.Unenforced = append(f.Unenforced, guard.Unenforced...)
	}
	forbidden := func(guard *file, key, value string) bool {
		if guard == nil {
			return false
		}
		if slices.Contains(inherited, guard) || (guard.ReadOnly && f.ReadOnly) {
			inherit(guard)
			return false
		}
		f.warn(f.line(key), "%q stays with %s (%s): a project's file can't take it from a restricted agent", value, guard.Name, guard.File)
		return true
	}

	if guard := g.byName[f.id]; guard != nil {
		inherit(guard)
	}
	if guard := g.byName[fold(f.Stem)]; guard != nil && !slices.Contains(inherited, guard) {
		f.Stem = ""
	}
	f.Aliases = slices.DeleteFunc(f.Aliases, func(alias string) bool { return forbidden(g.byName[fold(alias)], "aliases", alias) })
	f.Shortcuts = slices.DeleteFunc(f.Shortcuts, func(key string) bool { return forbidden(g.byShortcut[key], "shortcut", key) })
}

// shareOut leaves each name and shortcut with one agent. A name beats an alias,
// which beats a stem, and between equals the file of higher precedence wins.
func shareOut(files []*file) {
	names, shortcuts := make(map[string]*file, len(files)), map[string]*file{}
	for _, f := range files {
		names[f.id] = f
	}
	for _, f := range slices.Backward(files) {
		f.Aliases = f.claim(names, "aliases", f.Aliases)
		f.Shortcuts = f.claim(shortcuts, "shortcut", f.Shortcuts)
	}
	for _, f := range slices.Backward(files) {
		stem := fold(f.Stem)
		if holder := names[stem]; holder == nil {
			names[stem] = f
		} else if holder != f {
			f.Stem = ""
		}
	}
}

// claim returns those of values that no other agent holds.
func (f *file) claim(holders map[string]*file, key string, values []string) []string {
	return slices.DeleteFunc(values, func(value string) bool {
		if holder := holders[fold(value)]; holder != nil && holder != f {
			f.warn(f.line(key), "%s: %q is dropped, since it leads to %s (%s)", key, value, holder.Name, holder.File)
			return true
		}
		holders[fold(value)] = f
		return false
	})
}
