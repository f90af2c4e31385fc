package risk

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// displace judges taking a file or a folder from its place, by moving or deleting it.
// It returns the path relative to the root, if the path is in the tree.
func (j *judge) displace(name string) (relative string, inTree bool) {
	name = j.entry(name)
	for _, own := range j.own {
		if inside, holds := overlap(name, own); inside || holds && !strings.Contains(name, anyDepth) {
			j.never(touchesOwn)
		}
	}
	if _, holds := overlap(name, j.root); holds && !strings.Contains(name, anyDepth) {
		j.grant("removes the working tree")
	}
	if j.zoneOf(name) == outside {
		j.grant("removes " + name + ", outside the working tree")
	}
	if slices.ContainsFunc(j.temps, func(temp string) bool { return name == temp || name == temp+"/*" }) {
		j.grant("removes other programs' temporary files")
	}
	j.change(name)
	if !within(name, j.root) {
		return "", false
	}
	if _, holds := overlap(name, j.root+"/.git"); holds && !strings.Contains(name, anyDepth) {
		j.grant("changes git's own files")
	}
	for _, kept := range j.Untracked {
		inside, holds := overlap(name, path.Join(j.root, kept))
		if !j.spend() || inside || holds {
			j.grant("removes " + kept + ", an untracked file from before the run")
			break
		}
	}
	return j.relative(name), true
}

// remove judges a deletion. In the tree, git can bring back source and a build
// can bring back its output, so what needs a grant is what may be neither.
func (j *judge) remove(name string, recursive bool) {
	relative, inTree := j.displace(name)
	parts := strings.Split(strings.ToLower(relative), "/")
	last := parts[len(parts)-1]
	switch {
	case !inTree || slices.ContainsFunc(parts, isDisposable):
	case isData(last) || slices.ContainsFunc(parts[:min(2, len(parts))], isDataFolder) && (recursive || last == "*" || len(parts) == 2 && !isSource(last)):
		j.grant("deletes " + relative + ", which looks like data that git cannot bring back")
	case len(parts) == 1 && (recursive || last == "*") || recursive && len(parts) == 2 && (last == "*" || parts[0] == anyDepth):
		j.grant("deletes all of " + cmp.Or(relative, "the working tree") + "; git rm -r removes tracked files without a grant")
	}
}

func isDisposable(name string) bool {
	if among(name, "node_modules bower_components vendor target obj bin deps _build _site site-packages venv .venv env "+
		"__pycache__ __snapshots__ .tox .nox .eggs htmlcov .nyc_output .next .nuxt .svelte-kit .turbo .vite .angular .gradle .dart_tool "+
		".terraform .hypothesis .docusaurus pods deriveddata cmakefiles test-results playwright-report storybook-static logs") {
		return true
	}
	return !isData(name) && slices.ContainsFunc(words(name), func(word string) bool {
		return among(word, "build builds dist out output tmp temp scratch cache caches coverage gen generated egg")
	})
}

// empty judges cutting a file short, which loses a database as surely as deleting it.
func (j *judge) empty(name string) {
	if j.write(name); isDatabase(path.Base(name)) {
		j.remove(name, false)
	}
}

func isDatabase(name string) bool {
	return among(path.Ext(name), ".db .sqlite .sqlite3 .duckdb .mdb .rdb .tfstate") && !strings.HasPrefix(name, "test")
}

func isData(name string) bool {
	return isDatabase(name) || among(path.Ext(name), ".dump .pem .key .p12 .keystore") && !strings.HasPrefix(name, "test") ||
		name == ".env" || strings.HasPrefix(name, ".env.") && !among(path.Ext(name), ".example .sample .test")
}

func isDataFolder(name string) bool {
	return among(name, "data datasets database databases pgdata uploads backup backups dumps storage volumes secrets")
}

func isSource(name string) bool {
	return among(path.Ext(name), ".go .py .js .jsx .ts .tsx .rs .rb .java .kt .c .h .cc .cpp .cs .php .swift .md .sh .pyc .o .orig .rej")
}
