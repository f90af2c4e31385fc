//go:build darwin || (linux && (amd64 || arm64))

package sandbox

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// environment is the command's environment. It points the programs that write as they work at the
// private folders. XDG_CACHE_HOME stays, since many programs read downloads that are kept there.
func (j job) environment(overlaid bool) []string {
	env := append(os.Environ(),
		"TMPDIR="+j.temp,
		"TMPPREFIX="+j.temp+"/zsh",
		"GOTMPDIR="+j.temp,
		"GOCACHE="+j.cache+"/go-build",
		"GOLANGCI_LINT_CACHE="+j.cache+"/golangci-lint",
		"RUFF_CACHE_DIR="+j.cache+"/ruff",
		"MYPY_CACHE_DIR="+j.cache+"/mypy",
		"KUBECACHEDIR="+j.temp+"/kube",
		"GIT_OPTIONAL_LOCKS=0",
	)
	env = append(env, lfsEnvironment(j.temp)...)
	if !overlaid {
		env = append(env, "UV_CACHE_DIR="+j.cache+"/uv")
	}
	if !j.Isolated {
		return append(env, "npm_config_cache="+j.cache+"/npm", "PYTHONDONTWRITEBYTECODE=1")
	}

	// npm keeps its real cache, where npx finds what it has installed. It must not wait for a network.
	env = append(env,
		"npm_config_prefer_offline=true",
		"npm_config_fetch_retries=0",
		"npm_config_update_notifier=false",
		"npm_config_logs_dir="+j.temp+"/npm-logs",
	)
	if j.writesBytecode() {
		env = append(env, "PYTHONPYCACHEPREFIX="+j.cache+"/python")
	}
	if overlaid {
		// Only the intermediate files move, so a script still finds what it built in target/.
		return append(env, "CARGO_BUILD_BUILD_DIR="+j.cache+"/cargo")
	}
	env = append(env,
		"CARGO_TARGET_DIR="+j.cache+"/cargo",
		"COVERAGE_FILE="+j.temp+"/coverage",
		"HYPOTHESIS_STORAGE_DIRECTORY="+j.cache+"/hypothesis",
		withOption("PYTEST_ADDOPTS", "-o "+quote("cache_dir="+j.cache+"/pytest")),
	)
	if preload := filepath.Join(j.temp, ".vite-config.cjs"); os.WriteFile(preload, vitePreload, 0o600) == nil {
		env = append(env, withOption("NODE_OPTIONS", "--require "+strconv.Quote(preload)))
	}
	return env
}

// writesBytecode is false if Python seems to be told not to. A private cache would then stay empty,
// and yet hide the compiled files of every installed package.
func (j job) writesBytecode() bool {
	const variable = "PYTHONDONTWRITEBYTECODE"
	words := strings.Fields(j.Script)
	for i := 1; i < len(words); i++ {
		if strings.HasPrefix(words[i], "-B") && strings.Contains(words[i-1], "python") {
			return false
		}
	}
	return os.Getenv(variable) == "" && !strings.Contains(j.Script, variable)
}

//go:embed vite-config.cjs
var vitePreload []byte

// withOption sets a variable to what the user put in it, and one more option.
func withOption(variable, option string) string {
	return variable + "=" + strings.TrimSpace(os.Getenv(variable)+" "+option)
}

// lfsEnvironment moves the store of Git LFS, whose filter copies each file that git status or git diff looks into.
// The setting comes after those that the user gave in the same way.
func lfsEnvironment(temp string) []string {
	if _, err := exec.LookPath("git-lfs"); err != nil {
		return nil
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	return []string{
		fmt.Sprintf("GIT_CONFIG_KEY_%d=lfs.storage", count),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s/lfs", count, temp),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", count+1),
	}
}
