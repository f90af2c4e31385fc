package harness

import (
	"encoding/json"
	"io/fs"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// Checkout copies the source tree, as a fresh clone has it, to a folder of the
// world, and returns that folder.
func (w *World) Checkout(name string) string {
	w.t.Helper()
	ignored := []string{".git", "bin", "dist", "node_modules", "tsconfig.json", ".claude-plugin/types"}
	dir := w.Path(name)
	check(w.t, fs.WalkDir(os.DirFS(Source()), ".", func(path string, entry fs.DirEntry, err error) error {
		switch skip := slices.Contains(ignored, path); {
		case err != nil:
			return err
		case skip && entry.IsDir():
			return fs.SkipDir
		case skip || !entry.Type().IsRegular():
			return nil
		}
		w.Write(filepath.Join(dir, path), w.Read(filepath.Join(Source(), path)))
		return nil
	}))
	return dir
}

// ServeSource serves the source tree as a git repository on loopback. It
// returns the URL, and a function that takes the repository away.
func (w *World) ServeSource() (url string, stop func()) {
	w.t.Helper()
	served := w.tempDir()
	dir := w.Checkout(filepath.Join(served, "owner", "marchas.git"))
	w.Git("-C", dir, "init", "--quiet")
	w.Git("-C", dir, "add", ".")
	w.Git("-C", dir, "commit", "--quiet", "--message", "Release")
	server := httptest.NewServer(&cgi.Handler{
		Path: w.find("git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + served, "GIT_HTTP_EXPORT_ALL=1"},
	})
	stop = func() {
		server.Close()
		check(w.t, os.RemoveAll(served))
	}
	w.t.Cleanup(stop)

	// pi clones nothing while offline, so a proxy that refuses keeps it, and the
	// npm that it runs, on loopback.
	w.Setenv("PI_OFFLINE", "")
	w.Setenv("PI_SKIP_VERSION_CHECK", "1")
	w.Setenv("HTTPS_PROXY", w.API.URL)
	w.Setenv("NO_PROXY", "127.0.0.1")
	w.Setenv("npm_config_offline", "true")
	w.Setenv("npm_config_audit", "false")
	w.Setenv("npm_config_update_notifier", "false")
	w.Borrow("npm")
	return server.URL + "/owner/marchas.git", stop
}

// Borrow puts one of the developer's build tools on the world's PATH.
func (w *World) Borrow(name string) {
	w.t.Helper()
	path, err := exec.LookPath(name)
	check(w.t, err)
	check(w.t, os.Symlink(path, filepath.Join(w.Bin, name)))
}

// AddGo gives the world the Go tool, with the developer's caches and no network.
func (w *World) AddGo() {
	w.t.Helper()
	Plugin(w.t) // downloads the modules
	out, err := Go("env", "-json", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
	check(w.t, err)
	check(w.t, json.Unmarshal(out, &w.env))
	w.Setenv("GOPROXY", "off")
	check(w.t, os.Symlink(filepath.Join(w.Getenv("GOROOT"), "bin", "go"), filepath.Join(w.Bin, "go")))
}
