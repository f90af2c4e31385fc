package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/tidwall/gjson"
)

func manifest(p place) gjson.Result { return gjson.Parse(p.text("package.json")) }

// script returns a script of the package, or "".
func script(p place, name string) string {
	line := manifest(p).Get("scripts").Map()[name].Str
	if strings.Contains(line, "no test specified") { // what npm init writes
		return ""
	}
	return line
}

// packageManager looks upward, since a workspace has one lock file, at its root.
func packageManager(start place) string {
	for _, p := range start.upward() {
		declared, _, _ := strings.Cut(manifest(p).Get("packageManager").Str, "@")
		switch {
		case slices.Contains(packageManagers(), declared):
			return declared
		case p.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
			return "pnpm"
		case p.has("yarn.lock", ".yarnrc.yml"):
			return "yarn"
		case p.has("bun.lock", "bun.lockb", "bunfig.toml"):
			return "bun"
		case p.has("package-lock.json"):
			return "npm"
		}
	}
	return "npm"
}

func packageManagers() []string { return []string{"npm", "pnpm", "yarn", "bun"} }

// scriptChecks takes each role from the package's scripts, else from those of its workspace's members.
func scriptChecks(p place) checks {
	if !p.has("package.json", "pnpm-workspace.yaml") {
		return checks{}
	}
	manager, packages := packageManager(p), members(p)
	found := named(func(name string) bool { return script(p, name) != "" }, manager+" run")
	for role, names := range roleNames() {
		for _, name := range names {
			having := slices.DeleteFunc(slices.Clone(packages), func(member place) bool { return script(member, name) == "" })
			if found[role] == nil && len(having) > 0 {
				found[role] = inMembers(p, manager, name, having)
			}
		}
	}
	hasTests := func(folder string) bool {
		return len(p.glob(folder+"/*[._]test.[jt]s*"))+len(p.glob(folder+"/*[._]spec.[jt]s*")) > 0
	}
	if found[testRole] == nil && manager == "bun" && slices.ContainsFunc([]string{".", "*", "src/*"}, hasTests) {
		found[testRole] = []string{"bun test"} // it needs no script
	}
	return found
}

// inMembers returns the commands that run a script in the members that have it.
func inMembers(root place, manager, name string, having []place) (commands []string) {
	// A recursive run would also start the failing placeholder that npm init writes.
	hasPlaceholder := slices.ContainsFunc(members(root), func(member place) bool {
		return script(member, name) == "" && manifest(member).Get("scripts").Map()[name].Exists()
	})
	switch {
	case hasPlaceholder, manager == "yarn": // whose two generations share no recursive command
	case manager == "npm":
		return []string{"npm run " + name + " --workspaces --if-present"}
	case manager == "pnpm":
		return []string{"pnpm -r run " + name}
	case manager == "bun":
		return []string{"bun run --filter '*' " + name}
	}
	for _, member := range having {
		commands = append(commands, "cd "+quotePath(strings.TrimPrefix(member.dir, root.dir+"/"))+" && "+manager+" run "+name)
	}
	return commands
}

// members returns the packages of a workspace.
func members(root place) (found []place) {
	var settings struct{ Packages []string }
	_ = yaml.Unmarshal([]byte(root.text("pnpm-workspace.yaml")), &settings) // a broken file names none
	listed := manifest(root).Get("workspaces")
	if listed.IsObject() {
		listed = listed.Get("packages")
	}
	for _, pattern := range listed.Array() {
		settings.Packages = append(settings.Packages, pattern.Str)
	}
	for _, pattern := range settings.Packages {
		pattern, excluded := strings.CutPrefix(pattern, "!")
		for _, depth := range []string{"*", "*/*"} { // what ** stands for in practice
			for _, file := range root.glob(path.Join(strings.ReplaceAll(pattern, "**", depth), "package.json")) {
				dir := path.Dir(file)
				found = slices.DeleteFunc(found, func(p place) bool { return p.dir == dir })
				if !excluded && dir != root.dir && !strings.Contains(dir, "node_modules") {
					found = append(found, place{root.files, dir})
				}
			}
		}
	}
	return found
}
