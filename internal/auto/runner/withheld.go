package runner

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/git"
	"marchas/internal/shell"
	"marchas/internal/sys/text"
)

// Why a new file or folder is kept out of commits and saved trees, and what the model can do about it.
const (
	asSecret     = "may hold secrets; add it to .gitignore, and commit a template such as .env.example"
	asToolFolder = "is installed or cached by a tool; add it to .gitignore"
	asRepository = "has its own .git; to commit its files, remove that .git first"
)

// withholder picks out, for one snapshot, the new files that nobody would commit by hand.
type withholder struct {
	root     string
	isInHead func(folder string) bool
	folders  map[string]bool   // whether each folder seen so far is withheld
	found    map[string]string // why each path is withheld; a folder ends in a slash
}

func (t *tree) newWithholder(ctx context.Context) *withholder {
	return &withholder{root: t.run.Root, folders: map[string]bool{}, found: map[string]string{}, isInHead: func(folder string) bool {
		_, err := t.git.Run(ctx, "cat-file", "-e", "HEAD:"+folder)
		return err == nil
	}}
}

func (w *withholder) withholds(name string) bool {
	for i, c := range name {
		if c == '/' && w.withholdsFolder(name[:i]) {
			w.found[name[:i+1]] = asToolFolder
			return true
		}
	}
	if !isSecret(w.root, name) {
		return false
	}
	w.found[name] = asSecret
	return true
}

// withholdsFolder passes a folder that the project already keeps in git, as some do with node_modules.
func (w *withholder) withholdsFolder(folder string) bool {
	withheld, seen := w.folders[folder]
	if !seen {
		isFixture := isBelow(folder, fixtureFolders) && path.Base(folder) == "node_modules"
		withheld = !isFixture && isToolFolder(filepath.Join(w.root, folder)) && !w.isInHead(folder)
		w.folders[folder] = withheld
	}
	return withheld
}

const fixtureFolders = "testdata fixtures __fixtures__"

func isBelow(name, folders string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(part string) bool { return shell.Among(part, folders) })
}

// isToolFolder reports whether a folder holds installed packages or a cache, by its name or by the mark in it.
func isToolFolder(folder string) bool {
	const names = "node_modules bower_components .pnpm-store __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .gradle .terraform .next .nuxt"
	return shell.Among(filepath.Base(folder), names) || slices.ContainsFunc([]string{"pyvenv.cfg", "CACHEDIR.TAG"}, func(mark string) bool {
		_, err := os.Lstat(filepath.Join(folder, mark))
		return err == nil
	})
}

// isSecret reports whether a file below root is of a kind that holds passwords or keys. A template or a test's fixture is not.
func isSecret(root, name string) bool {
	base := strings.ToLower(path.Base(name))
	isTemplate := slices.ContainsFunc(strings.FieldsFunc(base, func(c rune) bool { return strings.ContainsRune("._-", c) }), func(word string) bool {
		return shell.Among(word, "example sample template tmpl dist defaults schema test testing")
	})
	holds := func(mark string) bool {
		content, _ := text.ReadFile(filepath.Join(root, name), 1<<20) // what can't be read holds nothing
		return strings.Contains(content, mark)
	}
	switch extension := path.Ext(base); {
	case isTemplate || isBelow(name, fixtureFolders):
		return false
	case extension == ".env", strings.HasPrefix(base, ".env.") && !shell.Among(extension, ".js .ts .mjs .cjs .md"):
		return true
	case isBelow(name, "test tests spec __tests__"):
		return false
	case shell.Among(base, ".netrc .pgpass .pypirc .git-credentials .dev.vars"), shell.Among(extension, ".p12 .pfx .tfstate"):
		return true
	case base == ".npmrc":
		return holds("_auth") && !holds("${")
	case shell.Among(extension, ".pem .key .p8"), strings.HasPrefix(base, "id_"):
		return holds("PRIVATE KEY-----")
	case extension == ".json":
		return holds(`"private_key": "-----BEGIN`)
	}
	return false
}

// onSnapshot takes a snapshot without the files that leave picks, and without the new ones that
// are withheld. It has the report name the latter.
func (t *tree) onSnapshot(ctx context.Context, leave func(string, git.FileState) bool, do func(git.Snapshot) error) error {
	w := t.newWithholder(ctx)
	leaveOrWithhold := func(name string, state git.FileState) bool {
		return leave(name, state) || (state != git.Tracked && w.withholds(name))
	}
	return t.git.OnSnapshot(ctx, leaveOrWithhold, func(s git.Snapshot) error {
		for _, folder := range s.Repositories {
			w.found[folder] = asRepository
		}
		if lines := w.lines(); !slices.Equal(lines, t.run.Withheld) {
			if err := t.record(func(run *auto.Run, _ time.Time) { run.Withheld = lines }); err != nil {
				return err
			}
		}
		return do(s)
	})
}

// lines has one line for each reason.
func (w *withholder) lines() (lines []string) {
	names := slices.Sorted(maps.Keys(w.found))
	for _, why := range []string{asRepository, asSecret, asToolFolder} {
		if some := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return w.found[name] != why }); len(some) > 0 {
			lines = append(lines, fmt.Sprintf("%s: %s", listed(some), why))
		}
	}
	return lines
}
