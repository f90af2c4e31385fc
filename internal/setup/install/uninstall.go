package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"marchas/internal/setup/bundle"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
)

// Uninstall takes out what [Install] put in, and with purge the config and the state too.
// While a host still has the plugin registered, its files stay.
func Uninstall(ctx context.Context, out console.Console, purge bool) error {
	made := missingFolders(filepath.Dir(root()))
	unlock, err := lock()
	if err != nil {
		return err
	}
	defer unlock()
	r, err := loadReceipt(out)
	if err != nil {
		return err
	}
	r.Folders = append(made, r.Folders...)

	var failures []error
	for _, host := range Hosts() {
		if err := r.unregister(ctx, out, host); err != nil {
			failures = append(failures, fmt.Errorf("still registered with %s: %w", host.Title, err))
		}
	}
	if len(failures) > 0 {
		return errors.Join(append(failures, receiptFile().Save(r))...)
	}

	installed := bundle.Is(PluginDir())
	if err := r.removeFiles(); err != nil {
		return err
	}
	if installed {
		say(out, "Removed %s and its links; restart any open sessions", withTilde(root()))
	} else {
		say(out, "marchas is not installed in %s", withTilde(root()))
	}
	return removeData(out, purge)
}

func (r *receipt) unregister(ctx context.Context, out console.Console, host Host) error {
	before, registered := r.Hosts[host.Name]
	if host.Program == "" {
		if registered {
			out.Warn("%s was not found, so its entry for marchas stays in %s", host.Title, host.settings())
		}
		return nil
	}
	copies, err := host.Copies(ctx)
	if err != nil && !registered {
		out.Warn("%s was not checked: %v", host.Title, err)
		return nil
	} else if err != nil {
		return err
	}
	removed, err := host.plugins.unregister(host.runner(ctx), PluginDir())
	if err != nil {
		return err
	}
	if removed {
		after, err := host.Copies(ctx)
		if err == nil && slices.ContainsFunc(after, Copy.isInstalled) {
			err = hint.Add(errors.New("it still lists the plugin"), "check that %s can be written", host.settings())
		}
		if err != nil {
			return err
		}
		if err := host.tidy(before); err != nil {
			out.Warn("an empty list may be left in %s: %v", host.settings(), err)
		}
		say(out, "%s: unregistered", host.Title)
	}
	delete(r.Hosts, host.Name)
	for _, found := range slices.DeleteFunc(copies, Copy.isInstalled) {
		say(out, "%s: the copy in %s came another way, and stays; to take it out: %s", host.Title, withTilde(found.Dir), found.Remove)
	}
	return nil
}

func (r *receipt) removeFiles() error {
	for _, l := range links() {
		r.Links = append(r.Links, l.path)
	}
	for _, path := range r.Links {
		if isOurLink(path) {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	err := errors.Join(bundle.Remove(PluginDir()), os.RemoveAll(root("completions")), receiptFile().Remove())
	// Each of the folders stays if the person keeps something in it.
	for _, path := range slices.Backward(append(r.Folders, root(), root(".locks"), root("lock"))) {
		_ = os.Remove(path)
	}
	return err
}

func removeData(out console.Console, purge bool) error {
	for _, dir := range []string{paths.Config(), paths.State()} {
		if _, err := os.Lstat(dir); err != nil {
			continue
		}
		if !purge {
			say(out, "Kept %s; uninstall --purge removes it", withTilde(dir))
		} else if err := os.RemoveAll(dir); err != nil {
			return err
		} else {
			say(out, "Removed %s", withTilde(dir))
		}
	}
	camps := filepath.Join(paths.StateHome(), "marchas-camps")
	if _, err := os.Lstat(camps); err == nil {
		say(out, "Kept %s, whose camps may hold your work", withTilde(camps))
	}
	return nil
}
