package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"marchas/internal/host"
	"marchas/internal/shell"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/text"
)

// claude registers the plugin's folder as a marketplace of one plugin, which Claude Code then
// loads in place.
type claude struct{}

const (
	marketplace = "marchas"
	pluginID    = "marchas@" + marketplace
)

func (c claude) files() []string {
	return []string{
		host.Claude.UserPath("settings.json"),
		filepath.Join(cmp.Or(os.Getenv(c.profileVariable()), paths.Home()), ".claude.json"),
		host.Claude.UserPath("plugins", "known_marketplaces.json"),
		host.Claude.UserPath("plugins", "installed_plugins.json"),
	}
}

func (claude) profileVariable() string { return "CLAUDE_CONFIG_DIR" }

func (claude) readsUTF16() bool { return true }

func (claude) keys() []string { return []string{"enabledPlugins", "extraKnownMarketplaces"} }

// source returns the folder of our marketplace, which is "" if it came from a URL.
func (claude) source(run runner) (dir string, known bool, err error) {
	out, err := run("plugin", "marketplace", "list", "--json")
	entry := gjson.Get(out, `#(name=="`+marketplace+`")`)
	if entry.Get("source").String() == "directory" {
		dir = entry.Get("path").String()
	}
	return dir, entry.Exists(), err
}

func (c claude) copies(run runner) ([]Copy, error) {
	source, _, err := c.source(run)
	if err != nil {
		return nil, err
	}
	out, err := run("plugin", "list", "--json")
	var copies []Copy
	for _, entry := range gjson.Parse(out).Array() {
		id := entry.Get("id").String()
		if !strings.HasPrefix(id, "marchas@") || entry.Get("scope").String() != "user" {
			continue
		}
		found := Copy{
			Name:   id,
			Dir:    cmp.Or(entry.Get("readFromFolder").String(), entry.Get("installPath").String()),
			Remove: "claude plugin uninstall " + shell.Quote(id),
		}
		if id == pluginID && source != "" {
			found.Dir = source
		}
		if strings.HasSuffix(id, "@skills-dir") {
			found.Remove = "claude plugin disable " + id
		}
		if !entry.Get("enabled").Bool() {
			found.Enable = "claude plugin enable " + shell.Quote(id)
			found.Obstacle = c.ignoredSettings(run, id)
		}
		if entry.Get(`errorDetails.#(type%"*policy*")`).Exists() {
			found.Obstacle = hint.Add(fmt.Errorf("a policy keeps Claude Code from loading %s: %s", id, text.Line(entry.Get("errors.0").Str)),
				"ask your administrator to allow it")
		}
		copies = append(copies, found)
	}
	return copies, err
}

// ignoredSettings explains a plugin that is on in the settings and off in Claude Code, which drops the whole
// file over one value of the wrong type. Only a command that writes names that value, so this has it switch on
// what is on already.
func (c claude) ignoredSettings(run runner, id string) error {
	settings := c.files()[0]
	if !setting(settings, "enabledPlugins."+gjson.Escape(id)).Bool() {
		return nil
	}
	out, _ := run("plugin", "enable", id) // it fails if something else keeps the plugin off
	_, after, ignored := strings.Cut(out, " does not load (")
	if !ignored {
		return nil
	}
	cause, _, _ := strings.Cut(after, "), so ")
	return hint.Add(fmt.Errorf("%s is ignored as a whole, marchas's entry too: %s", settings, text.Line(cause)),
		"mend that value, or update Claude Code if a newer one wrote it")
}

func (c claude) installed(run runner) (bool, error) {
	copies, err := c.copies(run)
	return slices.ContainsFunc(copies, func(found Copy) bool { return found.Name == pluginID }), err
}

func (c claude) register(run runner, dir string) error {
	source, known, err := c.source(run)
	if err != nil {
		return err
	}
	if known && !paths.Same(source, dir) {
		if err := c.remove(run); err != nil {
			return err
		}
	}
	if _, err := run("plugin", "marketplace", "add", dir); err != nil {
		return err
	}
	installed, err := c.installed(run)
	if err != nil {
		return err
	}
	// Installing again would switch on a plugin that the person has switched off.
	if installed {
		_, err = run("plugin", "update", pluginID)
	} else {
		_, err = run("plugin", "install", pluginID)
	}
	return err
}

func (c claude) unregister(run runner, dir string) (bool, error) {
	source, known, err := c.source(run)
	if err != nil || !known || !paths.Same(source, dir) {
		return false, err
	}
	if err := c.remove(run); err != nil {
		return false, err
	}
	// Claude Code copies the folder, binaries and all, even though it loads the original.
	return true, os.RemoveAll(host.Claude.UserPath("plugins", "cache", marketplace))
}

func (c claude) remove(run runner) error {
	installed, err := c.installed(run)
	if err == nil && installed {
		_, err = run("plugin", "uninstall", pluginID)
	}
	if err == nil {
		_, err = run("plugin", "marketplace", "remove", marketplace)
	}
	return err
}
