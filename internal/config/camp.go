package config

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/sys/paths"
)

// VX holds the sections of the user's file that vx reads. A repository's file has none of them.
type VX struct {
	Camp Camp `toml:"camp"`
	Land Land `toml:"land"`
	Ship Ship `toml:"ship"`
}

// Camp says how a new camp is prepared, in every project and in particular ones.
type Camp struct {
	Preparation
	Projects map[Folder]Preparation `toml:"projects"`
}

// Preparation is what makes a checkout ready to work in.
type Preparation struct {
	Copy  []string `toml:"copy"`  // paths or globs in the main checkout
	Setup []string `toml:"setup"` // command lines
}

// Folder names a project as the user wrote it: by its path, which may start with ~, or by its folder's name.
type Folder string

// fit is the greater the more exactly f names the project in root, and 0 if it does not.
func (f Folder) fit(root string) int {
	path := paths.ExpandTilde(filepath.Clean(string(f)))
	switch name := filepath.Base(root); {
	case filepath.IsAbs(path) && paths.Same(path, root):
		return 4
	case !filepath.IsAbs(path) && path != name && strings.HasSuffix(root, "/"+path): // as in src/shop
		return 3
	case path == name:
		return 2
	case strings.EqualFold(path, name):
		return 1
	}
	return 0
}

// For returns the preparation of the project in root. Each key of its own replaces the general one.
func (c Camp) For(root string) Preparation {
	var own Preparation
	best := 0
	for _, folder := range slices.Sorted(maps.Keys(c.Projects)) {
		if fit := folder.fit(root); fit > best {
			own, best = c.Projects[folder], fit
		}
	}
	if own.Copy == nil {
		own.Copy = c.Copy
	}
	if own.Setup == nil {
		own.Setup = c.Setup
	}
	return own
}

// Land says how a task lands.
type Land struct {
	// Verify runs the project's checks before a local land.
	Verify      bool   `toml:"verify"`
	MergeMethod string `toml:"merge_method" oneof:"merge squash rebase"`
	// NoCI declares that pull requests get no checks, so that having none counts as green.
	NoCI bool `toml:"no_ci"`
}
