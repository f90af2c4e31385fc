package readonly

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

const (
	goBuildOptions = "-C= -tags= -mod= -race -trimpath -buildvcs=? -v -x -n -a -p= -cover -msan -asan"
	goBuildRuns    = "-toolexec= -exec= -vettool= -overlay= -modfile= -ldflags= -gcflags= -compiler="
)

var languagePrograms = []rule{
	{names: "go", apart: true, style: goFlags, options: "-C=", sub: goSubcommands, changes: "install get generate fix"},
	{names: "gofmt gofumpt goimports", style: goFlags, writes: "-w -cpuprofile= -memprofile= -trace=", closed: true, options: "-l -d -e -s -r= -extra -local="},
	{names: "python python3 pypy pypy3", about: "--version -V -VV --help -h", style: inOrder | exact, check: checkPython},
	{names: "node nodejs", about: "--version -v --help -h", style: inOrder | exact, check: checkNode},
	{names: "perl ruby", does: Unknown, about: "--version -v -V --help", writes: "-i=?", options: "-e= -E= -M= -I= -r= -F=? -l -0", style: inOrder, lenient: true},
	{names: "php", does: Unknown, about: "--version -v -m --ini -i"},
	{names: "java javac kotlin kotlinc scala ffmpeg", does: Unknown, about: "--version -version"},
	{names: "gcc g++ cc c++ clang clang++", about: "--version -v --help -dumpversion -dumpmachine", check: checkCompiler},
	{names: "ld as", does: Unknown},
	{names: "rustc", about: "-V -vV -Vv --help", closed: true, style: exact, options: "--version -v|--verbose --print= --explain= --target=", check: checkRustc},
	{
		names: "rustup", does: Unknown, about: "--version -V --help",
		sub: []rule{{names: "show which"}, {names: "default", operands: none}, {names: "toolchain target component", sub: []rule{{names: "list"}}},
			{names: "run", style: inOrder, closed: true, check: checkWraps}},
	},
	{names: "rustfmt", operands: never, unless: "--check", closed: true, options: "--edition= -l -q -v"},
	{names: "shellcheck"},
	{names: "shfmt", style: goFlags, closed: true, writes: "-w|--write", options: "-l|--list -d|--diff -i|--indent= -s -ci -bn -sr -ln= -f"},
	{names: "black", operands: never, unless: "--check --diff", closed: true, options: "-q|--quiet -l|--line-length= --color"},
	{names: "pkg-config pkgconf", writes: "--log-file="},
	{
		names: "cmake ninja meson bazel task gradle ant dotnet swift Rscript julia elixir mix dart flutter ghc ocaml erl " +
			"pnpx bunx uvx tsx ts-node biome ruff mypy pyright flake8 pylint isort golangci-lint staticcheck gopls " +
			"jest vitest mocha playwright tox nox pre-commit rake rubocop clang-format clang-tidy protoc pandoc " +
			"autoconf automake libtool bison flex m4 ccache valgrind ansible vagrant gpg magick info nvm fnm volta " +
			"nix lefthook goreleaser govulncheck gotestsum actionlint hadolint yamllint markdownlint semgrep trivy gitleaks buf sqlc " +
			"vite next turbo nx vercel netlify wrangler supabase firebase heroku railway prisma pulumi packer minikube kind colima " +
			"hatch pdm pixi twine maturin wasm-pack rust-analyzer cargo-nextest sccache ollama ngrok hugo jekyll rails pod xcodebuild",
		does: Unknown, about: "--version --help", writes: "--write --fix", style: exact, lenient: true,
	},
	{
		names: "make gmake mvn npx tsc eslint prettier bun deno lua luajit",
		does:  Unknown, about: "--version -v --help", writes: "--write --fix", style: exact, lenient: true,
	},
	// pytest imports the project's conftest.py even for --help.
	{names: "pytest", does: Unknown, about: "--version"},
	{names: "just", does: Unknown, about: "--version --help --list -l --summary"},
	{names: "zig", does: Unknown, about: "version env"},
}

var goSubcommands = []rule{
	{names: "version help"},
	{names: "doc", style: goFlags &^ inOrder, closed: true, options: "-C= -all -c -cmd -short -src -u"},
	{names: "env", style: goFlags, closed: true, writes: "-w -u", options: "-C= -json -changed"},
	{
		names: "list", style: goFlags, closed: true, runs: goBuildRuns, check: checkGoModFlag,
		options: goBuildOptions + " -f= -json=? -m -u -e -deps -test -find -versions -retracted -compiled -export",
	},
	{
		names: "vet", style: goFlags &^ inOrder, closed: true, runs: goBuildRuns, writes: "-fix", check: checkGoModFlag,
		options: goBuildOptions + " -json -c= -all -assign -atomic -bools -buildtag -composites -copylocks -errorsas -httpresponse -loopclosure " +
			"-lostcancel -nilfunc -printf -shift -stdmethods -structtag -tests -unmarshal -unreachable -unsafeptr -unusedresult",
	},
	{names: "telemetry", operands: none},
	{names: "fmt", style: goFlags, operands: never, unless: "-n", closed: true, check: checkNoValues},
	{
		names: "mod", apart: true, changes: "init download vendor",
		sub: []rule{
			{names: "graph why verify", style: goFlags, closed: true, options: "-m -vendor -go= -x"},
			{names: "tidy", style: goFlags, operands: never, unless: "-diff", closed: true, options: "-v -e", check: checkNoValues},
			{names: "edit", style: goFlags, operands: never, unless: "-json -print", closed: true, options: "-fmt", check: checkNoValues},
		},
	},
	{
		names: "work", does: Writes, apart: true,
		sub: []rule{{names: "edit", style: goFlags, operands: never, unless: "-json -print", closed: true, check: checkNoValues}},
	},
	{
		names: "tool", apart: true,
		sub: []rule{
			{names: "nm objdump buildid", style: goFlags, closed: true, options: "-n -size -sort= -type -s= -S"},
			{names: "dist", does: Unknown, sub: []rule{{names: "list"}}},
			{names: "cover", style: goFlags, operands: never, unless: "-func=", closed: true},
		},
	},
	{names: "build", style: goFlags, closed: true, outputs: "-o=", runs: goBuildRuns, options: goBuildOptions, check: checkGoBuild},
	{names: "test run", does: Unknown},
	{names: "clean", check: checkGoClean},
}

// checkRustc passes the questions that compile nothing; --print KIND=FILE writes.
func checkRustc(c *call) finding {
	if len(c.Operands) > 0 || len(c.Options) == 0 {
		return unknown("compiles, and may write files")
	}
	return each(c.Values("--print"), func(w shell.Word) bool { return w.Kind == shell.Literal && !strings.Contains(w.Text, "=") }, Writes, "names a file to write")
}

func checkGoModFlag(c *call) finding {
	return each(c.Values("-mod"), func(w shell.Word) bool { return isOneOf(w, "readonly vendor") }, Writes, "lets go change go.mod")
}

// checkGoClean leaves the forgetting of test results, which goes before a test run, to the sandbox.
func checkGoClean(c *call) finding {
	if len(c.words) == 1 && c.words[0].Is("-testcache") {
		return unknown("changes go's cache")
	}
	return writes("deletes files")
}

func checkGoBuild(c *call) finding {
	if len(c.words) > 0 && c.words[0].Is("-n") && len(c.Values("-n")) == 1 {
		return checkGoModFlag(c)
	}
	if outputs := c.Values("-o"); len(outputs) == 0 || !outputs[len(outputs)-1].Is("/dev/null") {
		return unknown("may write a binary unless it is given -o /dev/null")
	}
	return checkGoModFlag(c)
}

// checkCompiler passes checking and preprocessing, with the plainest options.
func checkCompiler(c *call) finding {
	if !slices.ContainsFunc(c.words, func(w shell.Word) bool { return isOneOf(w, "-fsyntax-only -E -M -MM") }) {
		return writes("writes what it compiles")
	}
	return each(c.words, func(w shell.Word) bool {
		if !strings.HasPrefix(w.Prefix, "-") {
			return !strings.HasPrefix(w.Prefix, "@") && c.doubt(w, w.Dash).class == Reads && w.Kind != shell.Dynamic
		}
		attached := w.Kind == shell.Literal && len(w.Text) > 2 && !strings.Contains(w.Text, ",") && shell.Among(w.Text[:2], "-I -D -U -W -O")
		return attached || isOneOf(w, "-fsyntax-only -E -M -MM -dM -P -pedantic -") || (w.Kind == shell.Literal && strings.HasPrefix(w.Text, "-std="))
	}, Unknown, "is not known to be read-only")
}

// checkNoValues refuses -diff=false and its like, which undo the option that makes it a read.
func checkNoValues(c *call) finding {
	return each(c.words, func(w shell.Word) bool { return !strings.Contains(w.Text, "=") }, Unknown, "may switch an option off")
}

// checkPython passes the few modules that only print, and code that only parses data.
func checkPython(c *call) finding {
	words := c.words
	for len(words) > 0 && isOneOf(words[0], "-B -I -u -s -E") {
		words = words[1:]
	}
	if len(words) >= 2 && words[0].Is("-m") && words[1].Kind == shell.Literal {
		if row := rowOf(pythonModules, words[1].Text); row != nil {
			f := c.run(row, words[2:])
			if c.command.Dir.Kind == shell.Literal {
				return f.or(checkPythonFolder(c))
			}
			return f
		}
	}
	return checkPythonCode(c, words)
}

var pythonModules = []rule{
	{
		names: "json.tool", operands: one, closed: true,
		options: "--indent= --sort-keys --no-ensure-ascii --json-lines --compact --tab --no-indent",
	},
	{names: "pip", sub: pipSubcommands, changes: pipChanges, options: pipOptions, writes: pipWrites, runs: pipRuns},
	{names: "site platform sysconfig", operands: none, closed: true, options: "--user-site --user-base"},
	{names: "zipfile tarfile", operands: never, unless: "-l|--list= -t|--test=", closed: true, options: "-v"},
	{names: "ast tokenize base64", operands: one, closed: true, options: "-d -e"},
	{names: "pytest mypy ruff black", does: Unknown, about: "--version"},
	{names: "venv ensurepip", does: Writes},
}
