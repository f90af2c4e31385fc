//go:build amd64 || arm64

package sandbox

// scratchEnvironment points the programs that cannot work without a cache at the
// folder. XDG_CACHE_HOME stays, since many read downloads that are kept there.
func scratchEnvironment(folder string, isolated bool) []string {
	env := []string{
		"TMPDIR=" + folder,
		"TMPPREFIX=" + folder + "/zsh",
		"GOTMPDIR=" + folder,
		"GOCACHE=" + folder + "/go-build",
		"GOLANGCI_LINT_CACHE=" + folder + "/golangci-lint",
		"npm_config_cache=" + folder + "/npm",
		"UV_CACHE_DIR=" + folder + "/uv",
		"RUFF_CACHE_DIR=" + folder + "/ruff",
		"MYPY_CACHE_DIR=" + folder + "/mypy",
		"KUBECACHEDIR=" + folder + "/kube",
		"PYTHONDONTWRITEBYTECODE=1",
		"GIT_OPTIONAL_LOCKS=0",
	}
	if isolated { // only such a command may be a build
		env = append(env, "CARGO_TARGET_DIR="+folder+"/cargo")
	}
	return env
}
