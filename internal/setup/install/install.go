// Package install puts marchas in a user's own folders and takes it out again.
// Start with [Install] and [Uninstall].
//
// # Promises
//
// A host's settings are changed through that host's own plugin commands, and not at all if they
// don't parse. A file that is not ours is never replaced or removed. Either command can be run
// again after a failure, and finishes what is left.
package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/setup/bundle"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
	"marchas/internal/sys/version"
)

// Completion returns the script that teaches a shell to complete a program.
type Completion func(shell, program string) string

// Install installs or upgrades marchas from the binaries in the folder from, and says what it did.
// A host that fails does not keep the others from being registered.
func Install(ctx context.Context, out console.Console, from string, completion Completion) error {
	made := missingFolders(filepath.Dir(root()))
	if err := os.MkdirAll(filepath.Dir(root()), 0o755); err != nil {
		return hint.Add(err, "set XDG_DATA_HOME to a folder that you can write to")
	}
	unlock, err := lock()
	if err != nil {
		return err
	}
	defer unlock()
	r, err := loadReceipt(out)
	if err != nil {
		return err
	}
	r.Folders = append(r.Folders, made...)

	upgrade := bundle.Is(PluginDir())
	if err := bundle.Write(PluginDir(), from); err != nil {
		return err
	}
	if upgrade {
		say(out, "Upgraded marchas to %s in %s", version.Number, paths.WithTilde(PluginDir()))
	} else {
		say(out, "Installed marchas %s in %s", version.Number, paths.WithTilde(PluginDir()))
	}

	failures := []error{r.link(out, completion)}
	var ready []string
	for _, host := range Hosts() {
		if host.Program == "" {
			say(out, "%s: not found; once you have it, run marchas-hook install", host.Title)
		} else if err := r.register(ctx, out, host); err != nil {
			failures = append(failures, fmt.Errorf("not registered with %s: %w", host.Title, withPolicy(err, host)))
		} else if setting := host.Policy().ForbidsPlugin(); setting != "" {
			err := fmt.Errorf("%s will not run marchas, since %s forbids it", host.Title, setting)
			failures = append(failures, hint.Add(err, "ask your administrator to lift that setting"))
		} else {
			ready = append(ready, host.Name)
		}
	}
	failures = append(failures, receiptFile().Save(r))

	if trouble, fix := PathAdvice(filepath.Join(PluginDir(), "bin"), "vx"); trouble != "" {
		say(out, "%s; %s", trouble, fix)
	} else {
		say(out, "vx is on PATH")
	}
	if len(ready) > 0 {
		say(out, "\nNext: start %s and type /marcha help", text.Or(ready))
	}
	if len(ready) > 0 && upgrade {
		say(out, "Open sessions go on working; restart them to load all of this version.")
	}
	return errors.Join(failures...)
}

func say(out console.Console, format string, args ...any) {
	out.Printf("%s\n", text.Plain(fmt.Sprintf(format, args...)))
}

func (r *receipt) link(out console.Console, completion Completion) error {
	var programs []string
	completions := false
	for _, l := range links() {
		err := r.add(l, completion)
		switch {
		case errors.Is(err, fs.ErrExist):
			out.Warn("%s is not marchas's, and was left alone; ours is %s", l.path, l.target)
		case err != nil && l.shell != "":
			out.Warn("no shell completion there: %v", err)
		case err != nil:
			return hint.Add(err, "make %s writable, or set XDG_BIN_HOME to a folder that is", BinDir())
		case l.shell == "":
			programs = append(programs, filepath.Base(l.path))
		default:
			completions = true
		}
	}
	if len(programs) > 0 {
		say(out, "Linked %s into %s", strings.Join(programs, ", "), paths.WithTilde(BinDir()))
	}
	if completions {
		say(out, `Added completion for bash and fish; for zsh, put eval "$(vx completion zsh)" in ~/.zshrc`)
	}
	return nil
}

func (r *receipt) add(l link, completion Completion) error {
	if l.shell != "" {
		if err := store.WriteFile(l.target, []byte(completion(l.shell, l.program))); err != nil {
			return err
		}
	}
	if !isOurLink(l.path) {
		r.Folders = append(r.Folders, missingFolders(filepath.Dir(l.path))...)
		if err := os.MkdirAll(filepath.Dir(l.path), 0o755); err != nil {
			return err
		}
		if err := os.Symlink(l.target, l.path); err != nil {
			return err
		}
	}
	if !slices.Contains(r.Links, l.path) {
		r.Links = append(r.Links, l.path)
	}
	return nil
}

// withPolicy names the organisation's setting that may be behind a host's refusal.
func withPolicy(err error, host Host) error {
	policy := host.Policy()
	if setting := cmp.Or(policy.LimitsMarketplaces(), policy.ForbidsPlugin()); setting != "" {
		return hint.Add(err, "%s limits plugins; ask your administrator to allow the marketplace in %s", setting, PluginDir())
	}
	return err
}

func (r *receipt) register(ctx context.Context, out console.Console, host Host) error {
	before, err := host.Copies(ctx)
	if err != nil {
		return err
	}
	if _, known := r.Hosts[host.receiptKey()]; !known {
		lacked, unnamed := r.Hosts[host.Name]
		// Unless 0.1.0 registered this profile, without naming it, the settings show what they lack.
		if !unnamed || !slices.ContainsFunc(before, Copy.isInstalled) {
			lacked = host.lacking()
		}
		r.Hosts[host.receiptKey()] = lacked
		if err := receiptFile().Save(*r); err != nil {
			return err
		}
	}
	if err := host.plugins.register(host.runner(ctx), PluginDir()); err != nil {
		return err
	}
	// A host's exit status is not proof: pi gives 0 when it could not save its settings.
	after, err := host.Copies(ctx)
	if err != nil {
		return err
	}
	ours := slices.IndexFunc(after, Copy.isInstalled)
	if ours < 0 {
		return hint.Add(errors.New("it does not list the plugin after installing it"), "check that %s can be written", host.settings())
	}
	if err := after[ours].Obstacle; err != nil {
		return err
	}

	say(out, "%s: registered", host.Title)
	for _, found := range before {
		stays := slices.ContainsFunc(after, func(c Copy) bool { return c.Name == found.Name && c.Dir == found.Dir })
		if !found.isInstalled() && !stays {
			say(out, "%s: this takes the place of the copy in %s", host.Title, paths.WithTilde(found.Dir))
		}
	}
	for _, found := range after {
		if found.isInstalled() && found.Enable != "" {
			out.Warn("the plugin is switched off in %s; to switch it on: %s", host.Title, found.Enable)
		} else if !found.isInstalled() && found.Enable == "" {
			out.Warn("%s also loads the copy in %s; to take that out: %s", host.Title, found.Dir, found.Remove)
		}
	}
	return nil
}

func (c Copy) isInstalled() bool { return paths.Same(c.Dir, PluginDir()) }
