package config

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"marchas/internal/gear"
	"marchas/internal/host/effort"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/text"
)

// GearSet is the built-in gears as the user has changed them, then the user's own by name, then eco.
// Postures that are in files are left to [User.PostureOf], since a step needs none.
func (u User) GearSet() gear.Set {
	set, eco := gear.BuiltIn(), gear.Set{gear.Economy()}
	var added gear.Set
	for _, name := range slices.Sorted(maps.Keys(u.Gears)) {
		g := u.Gears[name]
		switch change := g.named(name); {
		case name == gear.Eco && g == Gear{Color: g.Color, Shortcut: g.Shortcut}:
			eco = eco.With(change) // a colour and a key alone make no gear
		case name == gear.Eco:
			eco, added = nil, append(added, change)
		case slices.Contains(set.Names(), name):
			set = set.With(change)
		default:
			added = append(added, change) // With would search and copy the whole set for each
		}
	}
	return slices.Concat(set, added, eco)
}

// named reads the models as an agent's are read. An effort after one, as in sonnet:low, stands in for missing bounds.
func (g Gear) named(name string) gear.Gear {
	model, level, _ := effort.SplitModel(g.Model)
	subagentModel, subagentLevel, _ := effort.SplitModel(g.SubagentModel)
	if g.MinEffort == "" && g.MaxEffort == "" {
		g.MinEffort, g.MaxEffort = level, level
	}
	return gear.Gear{
		Name: name, Min: g.MinEffort, Max: g.MaxEffort, Model: model, Color: g.Color, Shortcut: g.Shortcut,
		SubagentMax: cmp.Or(g.SubagentMaxEffort, subagentLevel), SubagentModel: subagentModel,
	}
}

// PostureOf is the posture that the user gives a gear, or "" for its own.
func (u User) PostureOf(name string) (string, []Problem) {
	p := u.Gears[name].Posture
	path := paths.ExpandTilde(p.File)
	if !filepath.IsAbs(path) {
		path = paths.Config(path)
	}
	return p.read(name, UserPath(), func() (string, error) { return path, nil })
}

// PostureOf is the posture that the repository at root gives a gear, or "".
// Its file must be inside the repository, or a clone could read the user's files to the model.
func (p Project) PostureOf(name, root string) (string, []Problem) {
	posture := p.Gears[name]
	return posture.read(name, filepath.Join(root, ProjectFile), func() (string, error) {
		root, err := filepath.EvalSymlinks(root)
		if err != nil {
			return "", err
		}
		path, err := filepath.EvalSymlinks(filepath.Join(root, posture.File))
		inside, _ := filepath.Rel(root, path)
		isProjectFile := filepath.IsLocal(inside) && !strings.HasPrefix(inside, ".git/")
		if filepath.IsAbs(posture.File) || (err == nil && !isProjectFile) {
			return "", fmt.Errorf("%s is outside the repository's files; give a path inside it", posture.File)
		}
		return path, err
	})
}

func (p Posture) read(name, configFile string, locate func() (string, error)) (string, []Problem) {
	if p.File == "" || p.Text != "" {
		return strings.TrimSpace(p.Text), nil
	}
	var content string
	path, err := locate()
	if err == nil {
		content, err = text.ReadFile(path, sizeLimit)
	}
	if err != nil {
		source, _ := read(configFile)
		key := []string{"gears", name, "posture_file"}
		return "", []Problem{{File: configFile, Line: lineOf(source, key), Message: text.Line(strings.Join(key, ".") + " is ignored: " + err.Error())}}
	}
	return strings.TrimSpace(content), nil
}

// checkGears reports, and takes out, what is well-formed but makes no sense.
func (d *decoder) checkGears(user *User) {
	for _, name := range slices.Sorted(maps.Keys(user.Gears)) {
		g, path := user.Gears[name], []string{"gears", name}
		if !isGearName(name) {
			d.reject(path, "is ignored: a gear's name is one word of letters, digits, - and _, and neither next nor stats")
			delete(user.Gears, name)
			continue
		}
		if g.MinEffort != "" && g.MaxEffort != "" && g.MaxEffort.Below(g.MinEffort) {
			d.reject(append(path, "min_effort"), "is ignored: it is above max_effort; lower it to %s or less", g.MaxEffort)
			g.MinEffort = ""
		}
		if g.Text != "" && g.File != "" {
			d.reject(append(path, "posture_file"), "is ignored: posture is set too; keep one of them")
		}
		if g.Color = strings.ToLower(g.Color); g.Color != "" && !gear.IsColor(g.Color) {
			d.reject(append(path, "color"), "must be #rrggbb or one of %s", text.Or(gear.Colors()))
			g.Color = ""
		}
		user.Gears[name] = g
	}
	set := user.GearSet()
	if _, ok := set.Find(cmp.Or(strings.TrimSpace(user.DefaultGear), gear.Medium)); !ok {
		d.reject([]string{"default_gear"}, "must be %s, not %s", text.Or(set.Names()), describe(user.DefaultGear))
		user.DefaultGear = ""
	}
}

func isGearName(name string) bool {
	odd := func(r rune) bool { return r < utf8.RuneSelf && !isKeyLetter(r) }
	return name != "" && name != "next" && name != "stats" && !strings.ContainsFunc(name, odd) && text.Line(name) == name
}
