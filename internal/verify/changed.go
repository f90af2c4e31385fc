package verify

import (
	"path"
	"reflect"
	"slices"

	"marchas/internal/config"
)

// Changed names what differs, between two states of a project, in the definition
// of these commands: their configuration, the scripts and recipes that they run,
// and the test runner's settings.
func Changed(commands []string, before, after Files) (changed []string) {
	differs := func(name string, in place, read func(place) any) {
		if in.dir != "." {
			name += " in " + in.dir
		}
		if !slices.Contains(changed, name) && !reflect.DeepEqual(read(place{before, in.dir}), read(place{after, in.dir})) {
			changed = append(changed, name)
		}
	}
	root := place{before, "."}
	differs("[verify] in "+config.ProjectFile, root, func(p place) any {
		project, problems := config.ParseProject(config.ProjectFile, []byte(p.text(config.ProjectFile)))
		return []any{project.Verify, config.Lost(problems, config.VerifySection) != nil}
	})

	for _, command := range commands {
		for _, s := range follow(root, command) {
			for _, used := range s.scripts() {
				differs("the script "+used.line+" in "+path.Join(used.dir, "package.json"), root, func(p place) any {
					return script(p.in(used.dir), used.line)
				})
			}
			switch in, _ := s.recipes(); s.tool() {
			case "make", "gmake":
				differs("the Makefile", in, func(p place) any { return makefileText(p) })
			case "just":
				differs("the justfile", in, func(p place) any { return justfileText(p) })
			case "tox":
				differs("tox's settings", in, func(p place) any {
					ini, settings := toxSettings(p)
					return []any{ini, settings}
				})
			case "poe", "pdm":
				differs("the tasks in pyproject.toml", in, func(p place) any {
					project := readTOML(p.text("pyproject.toml"))
					return []any{project.get("tool", "poe"), project.get("tool", "pdm", "scripts")}
				})
			}
			if slices.ContainsFunc(s.words, func(word string) bool { return path.Base(word) == "pytest" }) {
				differs("pytest's settings", s.place, func(p place) any {
					return []any{p.text("pytest.ini"), readTOML(p.text("pyproject.toml")).get("tool", "pytest")}
				})
			}
			if file := path.Join(s.dir, s.scriptFile()); s.scriptFile() != "" && root.has(file) {
				differs(file, root, func(p place) any { return p.text(file) })
			}
		}
	}
	return changed
}
