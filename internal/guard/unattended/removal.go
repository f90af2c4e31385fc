package unattended

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/sys/paths"
)

// displace judges taking a file or a folder from its place, by moving or deleting it.
// It returns the path relative to the root, if the path is in the tree.
func (j *judge) displace(name string) (relative string, inTree bool) {
	name = j.entry(name)
	for _, own := range j.own {
		if inside, holds := overlap(name, own); inside || (holds && !strings.Contains(name, anyDepth)) {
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
	if !paths.Within(name, j.root) {
		return "", false
	}
	if _, holds := overlap(name, j.root+"/.git"); holds && !strings.Contains(name, anyDepth) {
		j.grant("changes git's own files")
	}
	if kept, what := j.preExistingIn(name, nil); kept != "" {
		j.grant("removes " + kept + what)
	}
	return j.relative(name), true
}

// remove judges a deletion. In the tree, git can bring back source and a build
// can bring back its output, so what needs a grant is what may be neither.
func (j *judge) remove(name string, recursive bool) {
	relative, inTree := j.displace(name)
	parts := strings.Split(strings.ToLower(relative), "/")
	last := parts[len(parts)-1]
	takesMany := recursive || last == "*"
	inDataFolder := slices.ContainsFunc(parts[:min(2, len(parts))], isDataFolder)
	mayBeDataFile := len(parts) == 2 && !isSource(last)
	atAnyDepth := len(parts) == 2 && parts[0] == anyDepth
	anyTopEntry := len(parts) == 1 && strings.HasPrefix(last, someName)
	switch {
	case !inTree || slices.ContainsFunc(parts, isDisposable):
	case isData(last), inDataFolder && (takesMany || mayBeDataFile):
		j.grant("deletes " + relative + ", which looks like data that git cannot bring back")
	case relative == "*", recursive && (atAnyDepth || anyTopEntry):
		j.grant("may delete anything in the working tree; name what is to go")
	case takesMany:
		j.removeFolder(relative)
	}
}

// removeFolder lets a folder go that holds nothing from before the run. One of the
// project's own top folders is more often a slip than meant, so git must be told.
func (j *judge) removeFolder(relative string) {
	top := strings.TrimSuffix(relative, "/*")
	if strings.Contains(top, "/") {
		return
	}
	if j.Disk == nil || (!j.Disk.IsFile(j.root+"/"+top) && j.Disk.Tracks(top)) {
		j.grant("deletes all of " + top + "; git rm -r removes tracked files without a grant")
	}
}

// IsBuildOutput reports whether a build or a test would make an ignored file again, to judge by its path.
func IsBuildOutput(relative string) bool {
	return !isData(path.Base(relative)) && slices.ContainsFunc(strings.Split(relative, "/"), isSpare)
}

// isSpare reports whether a build or a test would make a file or a folder of this name again.
func isSpare(name string) bool {
	name = strings.ToLower(name)
	return isDisposable(name) || shell.Among(path.Ext(name), ".o .a .d .so .dylib .dll .exe .obj .class .jar .pyc .pyo .beam .hi .wasm .map .js .css "+
		".log .pid .lock .test .prof .gcda .gcno .tsbuildinfo .swp .orig .rej .ds_store")
}

func isDisposable(name string) bool {
	if shell.Among(name, "node_modules bower_components vendor target obj bin deps _build _site site-packages venv .venv env "+
		"__pycache__ __snapshots__ .tox .nox .eggs htmlcov .nyc_output .next .nuxt .svelte-kit .turbo .vite .angular .gradle .dart_tool "+
		".terraform .hypothesis .docusaurus pods deriveddata cmakefiles test-results playwright-report storybook-static logs "+
		".stack-work elm-stuff .expo .astro .docz .bundle .cxx .metals .bloop .bsp .pnpm-store .yarn .wrangler .serverless .ipynb_checkpoints "+
		"testresults nimcache .elixir_ls .swiftpm blib _opam") {
		return true
	}
	return !isData(name) && slices.ContainsFunc(words(name), func(word string) bool {
		return strings.HasPrefix(word, "tmp") || shell.Among(word, "build builds dist out output temp scratch cache caches coverage gen generated egg")
	})
}

// empty judges cutting a file short, which loses a database as surely as deleting it.
func (j *judge) empty(name string) {
	if j.write(name); isDatabase(path.Base(name)) {
		j.remove(name, false)
	}
}

func isDatabase(name string) bool {
	return shell.Among(path.Ext(name), ".db .sqlite .sqlite3 .duckdb .mdb .rdb .tfstate") && !strings.HasPrefix(name, "test")
}

func isData(name string) bool {
	isDumpOrKey := shell.Among(path.Ext(name), ".dump .pem .key .p12 .keystore") && !strings.HasPrefix(name, "test")
	isEnvVariant := strings.HasPrefix(name, ".env.") && !shell.Among(path.Ext(name), ".example .sample .test")
	return isDatabase(name) || isDumpOrKey || name == ".env" || isEnvVariant
}

func isDataFolder(name string) bool {
	return shell.Among(name, "data datasets database databases pgdata uploads backup backups dumps storage volumes secrets")
}

func isSource(name string) bool {
	return shell.Among(path.Ext(name), ".go .py .js .jsx .ts .tsx .rs .rb .java .kt .c .h .cc .cpp .cs .php .swift .md .sh .pyc .o .orig .rej")
}
