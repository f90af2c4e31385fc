package install

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"marchas/internal/setup/bundle"
	"marchas/internal/shell"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

// root holds every installed file. What is elsewhere is a link into it.
func root(parts ...string) string {
	return filepath.Join(paths.DataHome(), "marchas", filepath.Join(parts...))
}

// PluginDir is the installed plugin's folder.
func PluginDir() string { return root("plugin") }

// BinDir is where the programs are linked for people to run.
func BinDir() string {
	if dir := os.Getenv("XDG_BIN_HOME"); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(paths.Home(), ".local", "bin")
}

// PathAdvice says what keeps a shell from finding the program in dir by its name, and the fix.
// Both are empty if nothing does.
func PathAdvice(dir, name string) (trouble, fix string) {
	own := filepath.Join(dir, name)
	found, err := exec.LookPath(name)
	switch {
	case err == nil && paths.Same(found, own):
		return "", ""
	case paths.Same(filepath.Join(BinDir(), name), own):
		dir = BinDir()
	}
	fix = "add this to your shell's start-up file: export PATH=" + shell.Quote(dir) + `:"$PATH"`
	if err == nil {
		return name + " on PATH is another program, " + found, fix
	}
	return name + " is not on PATH", fix
}

// receipt lists what an installation added outside its own folder.
type receipt struct {
	Links   []string         `json:"links"`
	Folders []string         `json:"folders"` // made to hold the links, outermost first
	Hosts   map[string]lacks `json:"hosts"`   // by receiptKey
}

func receiptFile() store.File[receipt] {
	return store.File[receipt]{Path: root("installed.json"), Version: 1}
}

// loadReceipt gives an empty receipt in place of a missing or damaged one: it only refines what
// can be seen without it.
func loadReceipt(out console.Console) (receipt, error) {
	r, err := receiptFile().Update(func(*receipt) error { return nil })
	if store.IsDamaged(err) {
		out.Warn("%v", err)
		err = nil
	}
	if r.Hosts == nil {
		r.Hosts = map[string]lacks{}
	}
	return r, err
}

// WasRegistered reports whether an installation registered the plugin with the host, in its present profile.
func (h Host) WasRegistered() bool {
	r, _ := receiptFile().Load()
	_, ok := r.Hosts[h.receiptKey()]
	return ok
}

func lock() (unlock func(), err error) {
	unlock, err = store.Lock(root("lock"), 5*time.Minute)
	return unlock, hint.Add(err, "make %s writable, or set XDG_DATA_HOME to a folder that is", root())
}

type link struct {
	path, target   string
	shell, program string // whose completion script the target holds; empty for a part of the plugin
}

func links() []link {
	var all []link
	for _, file := range bundle.Programs() {
		all = append(all, link{path: filepath.Join(BinDir(), file), target: filepath.Join(PluginDir(), "bin", file)})
		name := strings.TrimSuffix(file, ".exe")
		for _, place := range [][2]string{
			{"bash", "bash-completion/completions/" + name},
			{"zsh", "zsh/site-functions/_" + name},
			{"fish", "fish/vendor_completions.d/" + name + ".fish"},
		} {
			all = append(all, link{
				path:   filepath.Join(paths.DataHome(), place[1]),
				target: root("completions", name+"."+place[0]),
				shell:  place[0], program: name,
			})
		}
	}
	return all
}

func isOurLink(path string) bool {
	target, err := os.Readlink(path)
	return err == nil && strings.HasPrefix(target, root()+string(filepath.Separator))
}

// missingFolders lists dir and the folders above it that do not exist, outermost first.
func missingFolders(dir string) []string {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return nil
	}
	return append(missingFolders(filepath.Dir(dir)), dir)
}
