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
		failures = append(failures, r.unregisterProfiles(ctx, out, host))
	}
	if err := errors.Join(failures...); err != nil {
		return errors.Join(err, receiptFile().Save(r))
	}

	installed := bundle.Is(PluginDir())
	if err := r.removeFiles(); err != nil {
		return err
	}
	if installed {
		say(out, "Removed %s and its links; restart any open sessions", paths.WithTilde(root()))
	} else {
		say(out, "marchas is not installed in %s", paths.WithTilde(root()))
	}
	return removeData(out, purge)
}

// unregisterProfiles goes through every profile of a host that was registered, since all of them lose the plugin's files.
func (r *receipt) unregisterProfiles(ctx context.Context, out console.Console, host Host) error {
	_, expected := r.Hosts[host.Name]
	var failures []error
	for _, folder := range r.profiles(host) {
		failures = append(failures, host.inProfile(folder, func() error {
			removed, err := r.unregister(ctx, out, host)
			if err != nil {
				return fmt.Errorf("still registered with %s: %w", host.titleWithProfile(), err)
			}
			expected = expected && !removed
			return nil
		}))
	}
	err := errors.Join(failures...)
	// 0.1.0 did not note which profile it registered.
	if expected && err == nil && host.Program != "" {
		out.Warn("%s had no entry for marchas; if you installed with %s set, run uninstall again with it set", host.Title, host.plugins.profileVariable())
	}
	return err
}

// unregister takes the plugin out of the host's present profile, and reports whether it was there.
func (r *receipt) unregister(ctx context.Context, out console.Console, host Host) (removed bool, err error) {
	title := host.titleWithProfile()
	before, registered := r.Hosts[host.receiptKey()]
	if host.Program == "" {
		if registered {
			out.Warn("%s was not found, so its entry for marchas stays in %s", host.Title, host.settings())
		}
		return false, nil
	}
	if paths.Missing(host.UserPath()) { // asking the host would make the folder
		delete(r.Hosts, host.receiptKey())
		return false, nil
	}
	copies, err := host.Copies(ctx)
	if err != nil && !registered {
		out.Warn("%s was not checked: %v", title, err)
		return false, nil
	} else if err != nil {
		return false, err
	}
	if removed, err = host.plugins.unregister(host.runner(ctx), PluginDir()); err != nil {
		return false, err
	}
	if removed {
		after, err := host.Copies(ctx)
		if err == nil && slices.ContainsFunc(after, Copy.isInstalled) {
			err = hint.Add(errors.New("it still lists the plugin"), "check that %s can be written", host.settings())
		}
		if err != nil {
			return false, err
		}
		if !registered {
			before = r.Hosts[host.Name] // as 0.1.0 noted it
		}
		if err := host.tidy(before); err != nil {
			out.Warn("an empty list may be left in %s: %v", host.settings(), err)
		}
		say(out, "%s: unregistered", title)
	}
	delete(r.Hosts, host.receiptKey())
	for _, found := range slices.DeleteFunc(copies, Copy.isInstalled) {
		say(out, "%s: the copy in %s came another way, and stays; to take it out: %s", title, paths.WithTilde(found.Dir), found.Remove)
	}
	return removed, nil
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
			say(out, "Kept %s; uninstall --purge removes it", paths.WithTilde(dir))
		} else if err := os.RemoveAll(dir); err != nil {
			return err
		} else {
			say(out, "Removed %s", paths.WithTilde(dir))
		}
	}
	camps := filepath.Join(paths.StateHome(), "marchas-camps")
	if _, err := os.Lstat(camps); err == nil {
		say(out, "Kept %s, whose camps may hold your work", paths.WithTilde(camps))
	}
	return nil
}
