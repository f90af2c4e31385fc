package programs

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Install puts the named programs in the cache, unless they are there, and
// links each into the cache's bin folder. Concurrent calls wait for each other.
func Install(names []string, progress io.Writer) error {
	bin := filepath.Join(cache, "bin")
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(cache, "install.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	for _, name := range names {
		p, err := lookup(name)
		if err != nil {
			return err
		}
		if err := p.install(progress); err != nil {
			return fmt.Errorf("installing %s %s: %w", p.name, p.version, err)
		}
		path, err := Path(name)
		if err != nil {
			return err
		}
		if err := relink(path, filepath.Join(bin, name)); err != nil {
			return err
		}
	}
	return nil
}

func relink(target, link string) error {
	if old, _ := os.Readlink(link); old == target || link == target {
		return nil
	}
	if err := os.RemoveAll(link); err != nil {
		return err
	}
	return os.Symlink(target, link)
}

func (p pin) install(progress io.Writer) error {
	_, onPath := p.onPath()
	if p.cached() || onPath && (p.anyCopy || !have("micromamba")) {
		return nil
	}
	cmd, err := p.installer()
	if err != nil {
		return err
	}
	fmt.Fprintf(progress, "fetching %s %s into %s\n", p.name, p.version, p.dir())
	if err := os.RemoveAll(p.dir()); err != nil {
		return err
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	if _, err := os.Stat(p.executable()); err != nil {
		return err
	}
	return os.WriteFile(p.stampFile(), []byte(p.stamp()), 0o644)
}

func (p pin) installer() (*exec.Cmd, error) {
	switch {
	case p.npm != "" && have("npm"):
		args := []string{"install", "--prefix", p.dir(), "--save-exact", "--no-audit", "--no-fund", p.npm + "@" + p.version}
		return exec.Command("npm", append(args, p.with...)...), nil
	case p.npm != "":
		return nil, fmt.Errorf("it comes from npm, which is not on PATH: install Node.js")
	case have("micromamba"):
		return exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", p.dir(),
			"--override-channels", "--channel", "conda-forge", p.conda+"="+p.version), nil
	case p.module != "":
		cmd := exec.Command("go", "install", p.module+"@v"+p.version)
		cmd.Env = append(os.Environ(), "GOBIN="+filepath.Dir(p.executable()))
		return cmd, nil
	}
	return nil, fmt.Errorf("it comes from conda-forge, and micromamba is not on PATH: install micromamba, or install %s with your own package manager", p.conda)
}

func have(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
