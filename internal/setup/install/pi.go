package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"marchas/internal/host"
	"marchas/internal/shell"
	"marchas/internal/sys/paths"
)

// pi registers the plugin's folder as a local package.
type pi struct{}

func (pi) files() []string { return []string{host.Pi.UserPath("settings.json")} }

func (pi) profileVariable() string { return "PI_CODING_AGENT_DIR" }

func (pi) readsUTF16() bool { return false }

func (pi) keys() []string { return []string{"packages"} }

// packages reads `pi list`, which gives each source on a line, and its folder, if that exists,
// indented further on the next.
func (p pi) packages(run runner) ([]Copy, error) {
	out, err := run("list")
	var all []Copy
	for line := range strings.Lines(out) {
		line = strings.TrimRight(line, "\r\n")
		if dir, ok := strings.CutPrefix(line, "    "); ok && len(all) > 0 {
			all[len(all)-1].Dir = dir
		} else if source, ok := strings.CutPrefix(line, "  "); ok {
			all = append(all, p.fromSource(strings.TrimSuffix(source, " (filtered)")))
		}
	}
	for i := range all {
		for _, later := range all[i+1:] {
			all[i].Later = append(all[i].Later, later.Name)
		}
	}
	return slices.DeleteFunc(all, func(c Copy) bool { return !c.isInstalled() && !isMarchas(c.Dir) }), err
}

func (p pi) fromSource(source string) Copy {
	found := Copy{Name: source}
	// pi records a folder relative to its settings, but reads an argument relative to the shell.
	if strings.HasPrefix(source, ".") {
		found.Name = host.Pi.UserPath(source)
	}
	if filepath.IsAbs(found.Name) {
		found.Dir = found.Name
	}
	found.Remove = "pi remove " + shell.Quote(found.Name)
	return found
}

func (p pi) copies(run runner) ([]Copy, error) {
	copies, err := p.packages(run)
	extensions := host.Pi.UserPath("extensions")
	entries, _ := os.ReadDir(extensions) // most people have no such folder
	for _, entry := range entries {
		if dir := filepath.Join(extensions, entry.Name()); isMarchas(dir) {
			copies = append(copies, Copy{Name: dir, Dir: dir, Remove: "mv " + shell.Quote(dir) + " ~"})
		}
	}
	return copies, err
}

func isMarchas(dir string) bool {
	data, err := os.ReadFile(filepath.Join(dir, "package.json"))
	return dir != "" && err == nil && gjson.GetBytes(data, "name").String() == "marchas"
}

func (p pi) register(run runner, dir string) error {
	packages, err := p.packages(run)
	if err != nil {
		return err
	}
	registered := false
	for _, found := range packages {
		if paths.Same(found.Dir, dir) {
			registered = true
		} else if _, err := run("remove", found.Name); err != nil {
			return err
		}
	}
	if !registered {
		_, err = run("install", dir)
	}
	return err
}

func (p pi) unregister(run runner, dir string) (bool, error) {
	packages, err := p.packages(run)
	at := slices.IndexFunc(packages, func(found Copy) bool { return paths.Same(found.Dir, dir) })
	if err != nil || at < 0 {
		return false, err
	}
	_, err = run("remove", packages[at].Name)
	return err == nil, err
}
