package programs

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// Install puts the named programs in the cache, unless they are there, and
// links each into the cache's bin folder. Concurrent calls wait for each other.
func Install(names []string, progress io.Writer) error {
	if err := checkInstallers(names); err != nil {
		return err
	}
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

// checkInstallers says in one line all that the machine lacks, before any time goes into a download.
func checkInstallers(names []string) error {
	var fromNpm, fromConda []string
	for _, name := range names {
		p, err := lookup(name)
		switch {
		case err != nil:
			return err
		case p.satisfied() || p.installer() != nil:
		case p.npm != "":
			fromNpm = append(fromNpm, p.name)
		default:
			fromConda = append(fromConda, p.conda)
		}
	}
	var needs []string
	if len(fromNpm) > 0 {
		needs = append(needs, "install npm, to fetch "+strings.Join(fromNpm, ", "))
	}
	if len(fromConda) > 0 {
		needs = append(needs, "install micromamba, or else these with your package manager: "+strings.Join(fromConda, ", "))
	}
	if len(needs) > 0 {
		return errors.New(strings.Join(needs, "; and "))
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

// satisfied reports whether there is nothing to fetch.
func (p pin) satisfied() bool {
	_, onPath := p.onPath()
	pathWillDo := p.anyCopy || !have("micromamba")
	return p.cached() || (onPath && pathWillDo)
}

func (p pin) install(progress io.Writer) error {
	if p.satisfied() {
		return nil
	}
	cmd := p.installer()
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

// installer is the command that fetches the program, or nil if this machine has none.
func (p pin) installer() *exec.Cmd {
	switch {
	case p.npm != "" && have("npm"):
		args := []string{"install", "--prefix", p.dir(), "--save-exact", "--no-audit", "--no-fund", p.npm + "@" + p.version}
		return exec.Command("npm", append(args, p.with...)...)
	case p.npm != "":
		return nil
	case have("micromamba"):
		return exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", p.dir(),
			"--override-channels", "--channel", "conda-forge", p.conda+"="+p.version)
	case p.module != "":
		cmd := exec.Command("go", "install", p.module+"@v"+p.version)
		cmd.Env = append(os.Environ(), "GOBIN="+filepath.Dir(p.executable()))
		return cmd
	}
	return nil
}

func have(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
