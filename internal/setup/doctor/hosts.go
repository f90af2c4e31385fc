package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/setup/bundle"
	"marchas/internal/setup/install"
	"marchas/internal/shell"
	"marchas/internal/sys/version"
)

const runInstall = "run marchas-hook install"

func hosts(ctx context.Context) []Finding {
	var findings []Finding
	var folders []string
	present := 0
	for _, host := range install.Hosts() {
		if host.Program == "" {
			findings = append(findings, Finding{Check: host.Name, Status: Note, Detail: host.Title + " is not installed"})
			continue
		}
		present++
		found, loaded := examineHost(ctx, host)
		findings = append(findings, found...)
		findings = append(findings, policyFindings(host.Host, len(loaded) > 0)...)
		folders = append(folders, loaded...)
	}
	switch {
	case present == 0:
		findings = append(findings, Finding{"hosts", Problem, "there is no host to run in", "install Claude Code or pi, then " + runInstall})
	case len(folders) == 0 && Problems(findings) == 0:
		findings = append(findings, Finding{"plugin", Problem, "no host loads marchas", runInstall})
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)
	for _, dir := range folders {
		findings = append(findings, pluginFolder(ctx, dir))
	}
	if len(folders) > 0 {
		findings = append(findings, searchPath(folders))
	}
	return findings
}

// examineHost also returns the plugin folders that the host loads.
func examineHost(ctx context.Context, host install.Host) (findings []Finding, loaded []string) {
	number, err := host.Version(ctx)
	if err != nil {
		return []Finding{failure(host.Name, err)}, nil
	}
	title := host.Title + " " + number
	if older(number, host.Oldest) {
		findings = append(findings, Finding{host.Name, Note, title + ": " + host.Without, "update it to " + host.Oldest + " or later"})
	}
	copies, err := host.Copies(ctx)
	if err != nil {
		return append(findings, failure(host.Name, err)), nil
	}
	for _, c := range copies {
		switch {
		case c.Obstacle != nil:
			findings = append(findings, failure(host.Name, c.Obstacle))
		case c.Enable != "":
			findings = append(findings, Finding{host.Name, Note, title + " has " + c.Name + " switched off", c.Enable})
		case len(loaded) > 0:
			findings = append(findings, Finding{host.Name, Problem, title + " loads a second copy, in " + c.Dir, c.Remove})
		default:
			findings = append(findings, fine(host.Name, "%s loads %s", title, c.Dir))
			loaded = append(loaded, c.Dir)
			if len(c.Later) > 0 {
				findings = append(findings, loadedLater(host, c))
			}
		}
	}
	if len(copies) == 0 && host.WasRegistered() {
		findings = append(findings, Finding{host.Name, Problem, title + " has lost its registration of marchas", runInstall})
	} else if len(copies) == 0 {
		findings = append(findings, Finding{host.Name, Note, title + " does not load marchas", runInstall})
	}
	if limit := host.Limit(); limit != "" && len(loaded) > 0 {
		findings = append(findings, Finding{host.Name, Problem, limit, "take that setting out"})
	}
	return findings, loaded
}

func loadedLater(host install.Host, c install.Copy) Finding {
	detail := host.Title + " loads these after marchas, so their rules see a read-only agent's command only as marchas-hook sandbox -c '…': "
	return Finding{host.Name, Note, detail + strings.Join(c.Later, ", "), `if one guards the shell, move marchas to the end of "packages" in its settings.json`}
}

// pluginFolder asks the folder's own binary about the files around it, since the one that runs
// doctor may be of another build.
func pluginFolder(ctx context.Context, dir string) Finding {
	_, err := os.Stat(filepath.Join(dir, "go.mod"))
	fromSource, fix := err == nil, "run make install in a checkout, or marchas-hook install from a release archive"
	if fromSource {
		fix = "run make -C " + shell.Quote(dir) + " build"
	}
	problem := func(format string, args ...any) Finding {
		return Finding{"plugin", Problem, fmt.Sprintf(format, args...), fix}
	}
	hook := filepath.Join(dir, "bin", "marchas-hook")
	if _, err := exec.LookPath(hook); err != nil && fromSource {
		if _, err := exec.LookPath("go"); err != nil {
			return Finding{"plugin", Problem, dir + " has no binaries, and there is no Go to build them", "install Go, or run marchas-hook install from a release archive"}
		}
		return Finding{Check: "plugin", Status: Note, Detail: dir + " builds its binaries at the next session's start"}
	}

	var releases []string
	for _, name := range bundle.Programs() {
		out, err := output(ctx, filepath.Join(dir, "bin", name), "--version")
		if err != nil {
			return problem("%s does not run: %v", name, err)
		}
		_, release, _ := strings.Cut(out, " ")
		releases = append(releases, release)
	}
	if releases = slices.Compact(releases); len(releases) > 1 {
		return problem("the binaries in %s are of different versions: %s", dir, strings.Join(releases, ", "))
	}
	if differing, err := output(ctx, hook, "bundle", "--check", dir); err != nil {
		return problem("%s does not match its binary: %s", dir, strings.ReplaceAll(differing, "\n", ", "))
	}
	if releases[0] != version.Number {
		return Finding{"plugin", Note, fmt.Sprintf("%s is version %s, and this marchas-hook is %s", dir, releases[0], version.Number), runInstall + " to use this one"}
	}
	return fine("plugin", "binaries and adapters match, version %s", releases[0])
}

func searchPath(folders []string) Finding {
	note := Finding{Check: "path", Status: Note}
	for _, dir := range folders {
		if note.Detail, note.Fix = install.PathAdvice(filepath.Join(dir, "bin"), "vx"); note.Detail == "" {
			return fine("path", "vx is on PATH")
		}
	}
	return note
}
