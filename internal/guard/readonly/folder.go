package readonly

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/sys/text"
)

// maxNames is how many names are looked at, the nearest folders first.
const maxNames = 4000

// folder is this package's only view of the disk. It is asked only where a
// verdict depends on it: "sort *" writes if there is a file named -o.
type folder struct {
	path    string
	scripts []*shell.Script
	scanned bool
	names   []string
}

func (f *folder) notice(script *shell.Script) { f.scripts = append(f.scripts, script) }

// optionName returns the name of a file that could be read as an option, or "".
func (f *folder) optionName() string {
	return f.find(func(name string) bool {
		return slices.ContainsFunc(strings.Fields(name), func(field string) bool {
			field = strings.TrimLeft(field, `'"\`)
			return strings.HasPrefix(field, "-") && field != "-"
		}) || strings.TrimSpace(name) != name
	})
}

// codeName returns the name of a file that could be read as code, or "".
func (f *folder) codeName() string {
	return f.find(func(name string) bool { return strings.ContainsAny(name, ";&|<>`$\\\n'\"{#") })
}

func (f *folder) find(odd func(string) bool) string {
	if !f.scanned {
		f.scan()
	}
	if at := slices.IndexFunc(f.names, odd); at >= 0 {
		return f.names[at]
	}
	return ""
}

// scan keeps the unusual names under the folders that the line moves to or names.
func (f *folder) scan() {
	f.scanned = true
	queue := f.roots()
	for seen := 0; len(queue) > 0 && seen < maxNames; queue = queue[1:] {
		entries, _ := os.ReadDir(queue[0])
		seen += len(entries)
		for _, entry := range entries {
			name := entry.Name()
			if len(f.names) < maxNames && (name[0] == '-' || shell.Quote(name) != name) {
				f.names = append(f.names, name)
			}
			if entry.IsDir() && name != ".git" && name != "node_modules" {
				queue = append(queue, filepath.Join(queue[0], name))
			}
		}
	}
}

func (f *folder) roots() []string {
	const limit = 32
	roots := []string{f.resolve(shell.Lit("."), ".")}
	add := func(path string) {
		if len(roots) < limit && path != "/" && !slices.Contains(roots, path) {
			roots = append(roots, path)
		}
	}
	for _, script := range f.scripts {
		for _, c := range script.Commands {
			add(f.resolve(c.Dir, "."))
			for _, word := range c.Args() {
				if strings.HasPrefix(word.Prefix, "..") || (word.Kind != shell.Dynamic && strings.HasPrefix(word.Prefix, "/")) {
					add(f.resolve(c.Dir, word.Prefix))
				}
			}
		}
	}
	return roots
}

// resolve returns where name is for a command that runs in dir.
func (f *folder) resolve(dir shell.Word, name string) string {
	if dir.Kind == shell.Literal && !filepath.IsAbs(name) {
		name = filepath.Join(dir.Text, name)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.path, name)
}

// wouldCreate reports whether opening name for writing would make a new file.
func (f *folder) wouldCreate(dir shell.Word, name string) bool {
	path := f.resolve(dir, name)
	return dir.Kind != shell.Literal || (!exists(path) && exists(filepath.Dir(path)))
}

// above returns the path of the nearest file of that name in dir or above it, or "".
func (f *folder) above(dir shell.Word, name string) string {
	path, err := filepath.Abs(f.resolve(dir, "."))
	for ; err == nil; path = filepath.Dir(path) {
		if file := filepath.Join(path, name); exists(file) {
			return file
		}
		if path == filepath.Dir(path) {
			break
		}
	}
	return ""
}

// lacksLock reports whether dir may be in a project with a manifest and no lock file.
func (f *folder) lacksLock(dir shell.Word, manifest, lock string) bool {
	return dir.Kind != shell.Literal || (f.above(dir, manifest) != "" && f.above(dir, lock) == "")
}

// mayMention reports whether the nearest file of that name may hold one of the texts.
func (f *folder) mayMention(dir shell.Word, name string, texts ...string) bool {
	path := f.above(dir, name)
	if dir.Kind != shell.Literal || path == "" {
		return dir.Kind != shell.Literal
	}
	content, err := text.ReadFile(path, 1<<20)
	return err != nil || slices.ContainsFunc(texts, func(s string) bool { return strings.Contains(content, s) })
}

func (f *folder) isFolder(dir shell.Word, name string) bool {
	info, err := os.Stat(f.resolve(dir, name))
	return name == "." || (dir.Kind == shell.Literal && err == nil && info.IsDir())
}

// pythonModule returns the file or folder in dir that Python would load as one of the modules, or "".
func (f *folder) pythonModule(dir shell.Word, modules string) string {
	entries, _ := os.ReadDir(f.resolve(dir, "."))
	for _, entry := range entries {
		name, extension, _ := strings.Cut(strings.ToLower(entry.Name()), ".")
		if !shell.Among(strings.TrimPrefix(name, "_"), modules) {
			continue
		}
		starts, _ := filepath.Glob(filepath.Join(f.resolve(dir, entry.Name()), "__init__.*"))
		if starts != nil || shell.Among(extension, "py pyc so") || strings.HasSuffix(extension, ".so") {
			return entry.Name()
		}
	}
	return ""
}

// mayBeScript reports whether node's require could find code under the name of a JSON file.
func (f *folder) mayBeScript(dir shell.Word, name string) bool {
	isPath := strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") || strings.HasPrefix(name, "/")
	if !isPath || dir.Kind != shell.Literal {
		return true // a package may map the name to anything
	}
	path := f.resolve(dir, name)
	if info, err := os.Lstat(path); err == nil {
		return !info.Mode().IsRegular()
	}
	return exists(path+".js") || exists(path+".node")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
