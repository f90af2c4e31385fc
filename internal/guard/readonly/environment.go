package readonly

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

// harmlessVariables change how programs print, or what they look at.
const harmlessVariables = "LANG LANGUAGE TZ TERM COLORTERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE CI " +
	"LS_COLORS LSCOLORS GREP_COLOR GREP_COLORS JQ_COLORS TIME_STYLE QUOTING_STYLE BLOCK_SIZE BLOCKSIZE TIMEFORMAT MANWIDTH IFS OPTIND " +
	"GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT GIT_CONFIG_NOSYSTEM GIT_LITERAL_PATHSPECS GIT_NO_REPLACE_OBJECTS GIT_DIFF_OPTS " +
	"GIT_DIR GIT_WORK_TREE GIT_CEILING_DIRECTORIES GH_REPO GH_HOST GH_TOKEN GITHUB_TOKEN GH_FORCE_TTY GH_PROMPT_DISABLED GH_NO_UPDATE_NOTIFIER " +
	"AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION AWS_DEFAULT_OUTPUT CLOUDSDK_CORE_PROJECT GITLAB_HOST PGPASSWORD PGHOST PGPORT PGUSER PGDATABASE " +
	"GOOS GOARCH GOARM GOAMD64 CGO_ENABLED GO111MODULE GOMAXPROCS GOEXPERIMENT NODE_ENV NODE_NO_WARNINGS " +
	"PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED PYTHONIOENCODING PYTHONUTF8 PIP_DISABLE_PIP_VERSION_CHECK " +
	"RUST_BACKTRACE CARGO_TERM_COLOR DOCKER_CONTEXT COMPOSE_PROJECT_NAME HOMEBREW_NO_AUTO_UPDATE BAT_STYLE BAT_THEME"

// A variable steers programs if its name is, starts with or ends with one of
// these. Such a one may be exported already, so even a plain assignment counts.
const (
	steeringNames = "HOME ENV SHELL SHELLOPTS PS4 PROMPT_COMMAND GLOBIGNORE EXECIGNORE POSIXLY_CORRECT TMPDIR TMPPREFIX ZDOTDIR NULLCMD READNULLCMD " +
		"VISUAL BROWSER CC CXX AR GREP GZIP BZIP BZIP2 UNZIP ZIPINFO TAPE MORE MAGIC KUBECONFIG MANOPT MANROFFOPT GNUPGHOME VIRTUAL_ENV PWD OLDPWD " +
		"PATH CDPATH FPATH MANPATH CLASSPATH LOCPATH NLSPATH AWKPATH AWKLIBPATH " +
		"GOFLAGS GOPATH GOROOT GOBIN GOENV GOCACHE GOCACHEPROG GOMODCACHE GOTMPDIR GOTOOLCHAIN GOPROXY GOWORK GOAUTH GODEBUG"
	steeringStarts = "BASH LD_ DYLD_ GIT_ GH_ LESS XDG_ NODE_ NPM_ npm_ pnpm_ YARN_ yarn_ COREPACK_ PYTHON PIP_ UV_ PERL RUBY CARGO_ RUST CGO_ " +
		"DOCKER_ KUBECTL_ SSH_ SSL TAR_ XZ_ RIPGREP_ GCONV_ GLIBC_ MALLOC_ GAWK_ HIST TEXTDOMAIN MARCHAS_ HWIP_ CLAUDE_ JAVA_ PKG_CONFIG " +
		"GROFF_ KRB5 GNUTLS_ OPENSSL_"
	steeringEnds = "PAGER EDITOR ASKPASS _OPTIONS _OPTS _proxy _PROXY _LIBRARY_PATH _CONFIG_PATH"
)

// indifferent programs read no variable but the steering and the harmless ones.
const indifferent = "env printenv export declare echo printf test [ true cd bash sh jq awk gawk mawk envsubst " +
	"sed grep cat head tail sort uniq wc cut tr ls find xargs date git rg"

// environment is what a line passes on to its programs.
type environment struct {
	exported    map[string]bool
	indifferent bool // all of its programs are
}

func environmentOf(script *shell.Script) environment {
	e := environment{indifferent: true}
	if len(script.Assigns) == 0 {
		return e
	}
	e.exported = map[string]bool{}
	for _, c := range script.Commands {
		e.indifferent = e.indifferent && shell.Among(c.Name(), indifferent)
		for _, a := range c.Assigns {
			e.exported[a.Name] = true
		}
		hasExportFlag := slices.ContainsFunc(c.Args(), func(w shell.Word) bool { return strings.HasPrefix(w.Text, "-") && strings.Contains(w.Text, "x") })
		exports := c.Name() == "export" || (hasExportFlag && shell.Among(c.Name(), "declare typeset local readonly"))
		for i := 1; exports && i < len(c.Words); i++ {
			name, _, _ := strings.Cut(c.Words[i].Prefix, "=")
			e.exported[name] = true
		}
	}
	return e
}

func (e environment) assignment(a shell.Assign) finding {
	switch {
	case strings.HasPrefix(a.Name, "LC_") || shell.Among(a.Name, harmlessVariables) || harmlessValue(a.Name, a.Value) || keepsValue(a):
		return finding{}
	case !e.exported[a.Name] && isOwnFact(a.Name):
		return finding{}
	case steers(a.Name):
		return unknown("sets " + a.Name + ", which can change what programs run or write")
	case e.exported[a.Name] && !e.indifferent && a.Name != strings.ToLower(a.Name):
		return unknown("passes " + a.Name + " to a program, with an effect that is not known")
	}
	return finding{}
}

// keepsValue reports whether an assignment only spells out what holds already, as GOPATH=$(go env GOPATH)
// does, or adds the folders of installed programs to PATH.
func keepsValue(a shell.Assign) bool {
	value, plain := strings.CutPrefix(strings.ReplaceAll(a.Source, `"`, ""), a.Name+"=")
	if !plain || a.Name != "PATH" {
		return plain && shell.Among(a.Name, "GOPATH GOROOT GOMODCACHE GOCACHE") && value == "$(go env "+a.Name+")"
	}
	return !slices.ContainsFunc(strings.Split(value, ":"), func(dir string) bool {
		home, inHome, _ := strings.Cut(dir, "/")
		isHome := shell.Among(home, "$HOME ${HOME}") || (home == "~" && !strings.Contains(a.Source, `"`))
		return !shell.Among(dir, "$PATH ${PATH} "+systemFolders) && (!isHome || !shell.Among(inHome, homeFolders))
	})
}

// isOwnFact reports whether a name such as GIT_ROOT or NODE_VERSION is one that
// scripts make up, though it starts like a program's own.
func isOwnFact(name string) bool {
	program, fact, _ := strings.Cut(name, "_")
	return shell.Among(program, "GIT GH NODE NPM PYTHON RUST CARGO DOCKER JAVA") &&
		shell.Among(fact, "ROOT VERSION FILES SHA HASH COMMIT BRANCH TAG COUNT USER STATUS LOG DIFF")
}

func steers(name string) bool {
	for start := range strings.FieldsSeq(steeringStarts) {
		if strings.HasPrefix(name, start) {
			return true
		}
	}
	for end := range strings.FieldsSeq(steeringEnds) {
		if strings.HasSuffix(name, end) {
			return true
		}
	}
	return shell.Among(name, steeringNames) || strings.HasPrefix(strings.ToLower(name), "npm_config_")
}

// harmlessValue reports whether the value switches a steering variable off.
func harmlessValue(name string, value shell.Word) bool {
	switch {
	case value.Kind != shell.Literal:
		return false
	case strings.HasSuffix(name, "PAGER"):
		return isNoPager(value.Text)
	case name == "PATH":
		return !slices.ContainsFunc(strings.Split(value.Text, ":"), func(dir string) bool { return !holdsPrograms(dir) })
	case name == "GOFLAGS":
		return !slices.ContainsFunc(strings.Fields(value.Text), func(flag string) bool {
			return !strings.HasPrefix(flag, "-tags=") && !shell.Among(flag, "-mod=readonly -mod=vendor -buildvcs=false -trimpath")
		})
	case strings.HasPrefix(name, "GIT_TRACE"):
		return isOneOf(value, "0 1 2 true false")
	}
	return shell.Among(name+"="+value.Text, "GOWORK=off GOPROXY=off GOTOOLCHAIN=local GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null "+
		"GIT_EXTERNAL_DIFF= RIPGREP_CONFIG_PATH= NODE_OPTIONS= CDPATH= LESS=")
}

func isNoPager(command string) bool {
	return command == "" || shell.Among(command, "cat /bin/cat /usr/bin/cat")
}
