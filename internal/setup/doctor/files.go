package doctor

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/agent/agentfile"
	"marchas/internal/config"
	"marchas/internal/git/checkout"
	"marchas/internal/setup/install"
	"marchas/internal/shell"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/text"
)

func configFiles(cwd string) []Finding {
	_, problems := config.LoadUser()
	files := []string{config.UserPath()}
	if checkout, ok := checkout.Find(cwd); ok {
		_, more := config.LoadProject(checkout.Root)
		problems = append(problems, more...)
		files = append(files, filepath.Join(checkout.Root, ".marchas.toml"))
	}
	var findings []Finding
	for _, p := range problems {
		findings = append(findings, Finding{"config", Problem, p.String(), "edit " + p.File})
	}
	files = slices.DeleteFunc(files, func(path string) bool { return !exists(path) })
	switch {
	case len(findings) > 0:
		return findings
	case len(files) == 0:
		return []Finding{fine("config", "no file, so the defaults apply")}
	}
	return []Finding{fine("config", "%s", strings.Join(files, ", "))}
}

func agentFiles(cwd string) []Finding {
	var findings []Finding
	add := func(status Status, problems []config.Problem) {
		for _, p := range problems {
			if f := (Finding{"agents", status, p.String(), "edit " + p.File}); !slices.Contains(findings, f) {
				findings = append(findings, f)
			}
		}
	}
	most := 0
	for _, found := range install.Hosts() {
		catalog := agentfile.Load(agentfile.Search{Host: found.Host, Cwd: cwd, Trusted: true})
		most = max(most, len(catalog.Agents))
		add(Problem, catalog.Errors)
		add(Note, catalog.Warnings)
	}
	if Problems(findings) == 0 {
		findings = slices.Insert(findings, 0, fine("agents", "%s", text.Count(most, "agent")))
	}
	return findings
}

func stateFolder() []Finding {
	dir := paths.State()
	var findings []Finding
	for _, folder := range []string{dir, paths.State("sessions")} {
		if err := checkWritable(folder); err != nil {
			return []Finding{{
				"state", Problem, fmt.Sprintf("%s can't be written, so no gear or agent is kept: %v", folder, err),
				"make it a folder that you can write to, or set XDG_STATE_HOME to one",
			}}
		}
	}
	findings = append(findings, fine("state", "%s", dir))
	if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o022 != 0 && filepath.Separator == '/' {
		findings = append(findings, Finding{"state", Note, "other users can write to " + dir, "chmod 700 " + shell.Quote(dir)})
	}
	var aside []string
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if strings.Contains(filepath.Base(path), ".json.damaged-") {
			aside = append(aside, path)
		}
		return nil
	})
	if len(aside) > 0 {
		detail := fmt.Sprintf("%s set aside, such as %s", text.Count(len(aside), "damaged record"), aside[0])
		findings = append(findings, Finding{"state", Note, detail, "delete them when you need nothing from them"})
	}
	return findings
}

// checkWritable tries a write in dir or, if that is yet to be made, in the nearest folder above.
func checkWritable(dir string) error {
	for !exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	probe, err := os.CreateTemp(dir, ".tmp-")
	if err != nil {
		return err
	}
	defer os.Remove(probe.Name())
	defer probe.Close()
	_, err = probe.WriteString("a full disk takes an empty file, but not this")
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
