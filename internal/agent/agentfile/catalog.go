// Package agentfile reads agent files: Markdown whose header configures an
// agent and whose body is its prompt. Start at [Load].
//
// It reads the files of Claude Code, pi and opencode as people write them,
// which is often not valid YAML. So a header is first cut into its top-level
// keys, and only a value that needs it goes to the YAML parser.
//
// # Promises
//
// A broken file is reported with its line, and the others load. A file whose
// restriction cannot be understood is broken, rather than loaded without it.
// A project's file can tighten an agent of the user's and never loosen it.
// Within a catalog, each name, alias, stem and shortcut leads to one agent.
package agentfile

import (
	"io/fs"
	"path/filepath"
	"slices"

	"marchas/agents"
	"marchas/internal/agent"
	"marchas/internal/config"
	"marchas/internal/git/checkout"
	"marchas/internal/host"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/text"
)

// The limits on what is read.
const (
	MaxFileSize = 1 << 20
	MaxFiles    = 5000
)

// Search says whose agents to load.
type Search struct {
	Host    *host.Host // whose own folders win a tie
	Cwd     string
	Trusted bool // false leaves out the project's files
}

// Catalog is what a search found.
type Catalog struct {
	Agents   []agent.Definition // sorted by name
	Errors   []config.Problem   // files that did not load
	Warnings []config.Problem   // anything else that did not take effect as written

	brokenFiles []*file
}

// Load reads the bundled agents, the user's and the project's. Of two with one
// name, the later in that order wins, and within a rank the host's own folder.
// Plugins' agents have names of their own. The user's config has the last word.
func Load(search Search) Catalog {
	var l loader
	l.addBundled()
	for _, dir := range userFolders(search.Host) {
		l.addFolder(dir, agent.User)
	}
	if search.Trusted {
		for _, dir := range projectFolders(search.Host, search.Cwd) {
			l.addFolder(dir, agent.Project)
		}
	}
	l.addPlugins(search)
	catalog := l.catalog()
	user, _ := config.LoadUser()
	catalog.configure(user.Agents)
	return catalog
}

// LoadDir reads one folder and those below it, as if they were the user's.
func LoadDir(dir string) Catalog {
	var l loader
	l.addFolder(dir, agent.User)
	return l.catalog()
}

func (l *loader) addBundled() {
	entries, _ := fs.ReadDir(agents.Files, ".") // an embedded folder cannot fail
	for _, entry := range entries {
		content, _ := agents.Files.ReadFile(entry.Name())
		l.add(parse("agents/"+entry.Name(), agent.Bundled, text.Decode(content)))
	}
}

// userFolders lists the user's folders, lowest precedence first.
func userFolders(own *host.Host) []string {
	var foreign, native []string
	for _, h := range host.All() {
		for _, name := range h.AgentDirs {
			if h == own {
				native = append(native, h.UserPath(name))
			} else {
				foreign = append(foreign, h.UserPath(name))
			}
		}
	}
	return slices.Concat(foreign, []string{paths.Config("agents")}, native)
}

// projectFolders lists the project's folders, lowest precedence first. Of two
// of one kind, the nearer to cwd wins.
func projectFolders(own *host.Host, cwd string) []string {
	var foreign, native []string
	for _, dir := range slices.Backward(projectLevels(cwd)) {
		for _, h := range host.All() {
			for _, name := range h.AgentDirs {
				if h == own {
					native = append(native, filepath.Join(dir, h.ProjectDir, name))
				} else {
					foreign = append(foreign, filepath.Join(dir, h.ProjectDir, name))
				}
			}
		}
	}
	return append(foreign, native...)
}

// projectLevels is cwd and the folders above it, up to the repository's root.
// The home folder is no project, and ends the climb.
func projectLevels(cwd string) []string {
	dir, err := filepath.Abs(cwd)
	if err != nil || cwd == "" {
		return nil
	}
	checkout, _ := checkout.Find(dir)
	var levels []string
	for home := filepath.Clean(paths.Home()); dir != home; dir = filepath.Dir(dir) {
		levels = append(levels, dir)
		if dir == checkout.Root || dir == filepath.Dir(dir) {
			break
		}
	}
	return levels
}
