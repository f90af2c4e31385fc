package verify

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// pythonChecks takes each role from the project's tasks or tox, else from the tools that it sets up.
func pythonChecks(p place) (found checks) {
	isPython := p.has("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "tox.toml", "pytest.ini", "conftest.py", "manage.py")
	if !isPython && (p.has("go.mod", "Cargo.toml", "package.json") || testsFolder(p) == "") {
		return checks{}
	}
	project, prefix := readTOML(p.text("pyproject.toml")), pythonPrefix(p)
	sources := []checks{
		named(func(name string) bool { return project.defines("tool", "poe", "tasks", name) }, prefix+"poe"),
		named(func(name string) bool { return project.defines("tool", "pdm", "scripts", name) }, "pdm run"),
		toxChecks(p, prefix),
		{lintRole: pythonLint(p, project, prefix), typeRole: pythonTypes(p, project, prefix), testRole: pythonTests(p, prefix)},
	}
	for _, source := range slices.Backward(sources) {
		for role, commands := range source {
			if commands != nil {
				found[role] = commands
			}
		}
	}
	return found
}

// pythonPrefix goes before a tool, to run it in the project's environment.
func pythonPrefix(start place) string {
	for _, p := range start.upward() {
		switch {
		case p.has("uv.lock") || readTOML(p.text("pyproject.toml")).defines("tool", "uv"):
			return "uv run "
		case p.has("poetry.lock"):
			return "poetry run "
		case p.has("pdm.lock"):
			return "pdm run "
		}
	}
	for _, venv := range venvFolders() {
		if start.has(venv + "/pyvenv.cfg") {
			return venv + "/bin/"
		}
	}
	return ""
}

func venvFolders() []string { return []string{".venv", "venv"} }

// toxSettings returns what tox reads, for comparing and searching.
func toxSettings(p place) (ini string, settings table) {
	settings, _ = readTOML(p.text("pyproject.toml")).get("tool", "tox").(map[string]any)
	if p.has("tox.toml") {
		settings = readTOML(p.text("tox.toml"))
	}
	legacy, _ := settings.get("legacy_tox_ini").(string)
	return p.text("tox.ini") + legacy, settings
}

func toxChecks(p place, prefix string) checks {
	ini, settings := toxSettings(p)
	tox := "tox"
	if p.has(prefix+"tox") || strings.Contains(p.text("uv.lock", "poetry.lock", "pdm.lock"), `name = "tox"`) {
		tox = prefix + "tox"
	}
	found := named(func(name string) bool {
		return strings.Contains(ini, "[testenv:"+name+"]") || settings.defines("env", name)
	}, tox+" -e")
	found[buildRole], found[testRole] = nil, nil
	// A tox.ini may hold nothing but flake8's settings. "py" is the one Python that is installed.
	if strings.Contains(ini, "[testenv]") || settings.defines("env_run_base") {
		found[testRole] = []string{tox + " -e py"}
	}
	return found
}

func pythonLint(p place, project table, prefix string) []string {
	if command := inCI(p, "ruff check"); command != "" {
		return []string{prefix + command}
	}
	if project.defines("tool", "ruff") || p.has("ruff.toml", ".ruff.toml") {
		return []string{prefix + "ruff check ."}
	}
	return nil
}

// pythonTypes never guesses which files to check: settings for mypy are often
// there for an editor, or for one folder, and mypy . then fails for good.
func pythonTypes(p place, project table, prefix string) []string {
	for _, tool := range []string{"mypy", "pyright"} {
		if command := inCI(p, tool); command != "" {
			return []string{prefix + command}
		}
	}
	iniNamesFiles := regexp.MustCompile(`(?m)^(files|packages)\s*=`).MatchString(p.text("mypy.ini", ".mypy.ini"))
	switch {
	case iniNamesFiles, project.defines("tool", "mypy", "files"), project.defines("tool", "mypy", "packages"):
		return []string{prefix + "mypy"}
	case project.defines("tool", "pyright", "include"):
		return []string{prefix + "pyright"}
	}
	return nil
}

// inCI returns the plain command with which the project's CI runs a tool, or "".
func inCI(p place, tool string) string {
	line := regexp.MustCompile(`(?m)^[ -]*(?:run: +)?(?:(?:uv|poetry|pdm) run |python3? -m )?(` + tool + `(?: +[\w./=,-]+)*) *\r?$`)
	for _, file := range slices.Concat(p.glob(".github/workflows/*.y*ml"), p.glob(".gitlab-ci.yml")) {
		source, _ := p.files.Read(file)
		// "mypy" alone on a line is more often an item of a list than a command.
		for _, m := range line.FindAllStringSubmatch(source, -1) {
			if (m[1] != tool || strings.Contains(m[0], "run")) && !strings.Contains(m[1], "--fix") {
				return strings.Replace(m[1], " --output-format=github", "", 1)
			}
		}
	}
	return ""
}

func pythonTests(p place, prefix string) []string {
	python := prefix + "python"
	if prefix == "" {
		python = "python3"
	}
	folder := testsFolder(p)
	switch {
	case usesPytest(p, folder):
		return []string{prefix + "pytest"}
	case p.has("manage.py"):
		return []string{python + " manage.py test"}
	case folder == "" && p.has("pyproject.toml") && !p.has("go.mod", "Cargo.toml", "package.json"):
		return []string{prefix + "pytest"} // it also finds tests that lie deeper
	case folder == "":
		return nil
	case folder == "." || p.has(folder+"/__init__.py"):
		return []string{python + " -m unittest"}
	}
	return []string{python + " -m unittest discover -s " + folder}
}

// testsFolder returns the usual folder that holds test files, or "".
func testsFolder(p place) string {
	for _, folder := range []string{"tests", "test", "."} {
		if len(p.glob(folder+"/test*.py")) > 0 {
			return folder
		}
	}
	return ""
}

// usesPytest reports whether the project names pytest, or has a test that unittest would not find.
func usesPytest(p place, folder string) bool {
	if p.has("pytest.ini", "conftest.py", path.Join(folder, "conftest.py")) {
		return true
	}
	files := slices.Concat(p.glob("*requirements*.txt"), p.glob("requirements/*.txt"), p.glob("pyproject.toml"), p.glob("setup.*"), p.glob("tox.ini"))
	if folder != "" {
		tests := p.glob(folder + "/test*.py")
		files = append(files, tests[:min(len(tests), 10)]...)
	}
	return slices.ContainsFunc(files, func(file string) bool {
		source, _ := p.files.Read(file)
		return strings.Contains(source, "pytest") || strings.Contains("\n"+source, "\ndef test_")
	})
}
