package readonly

import "marchas/internal/shell"

const (
	pipOptions = "-V|--version -h|--help -v|--verbose -q|--quiet --no-color --disable-pip-version-check --no-cache-dir --isolated --local --no-input --require-virtualenv " +
		"--no-python-version-warning --format= --exclude="
	pipWrites  = "--log|--log-file|--local-log= --cache-dir="
	pipRuns    = "--python="
	pipChanges = "install uninstall download wheel lock"
)

// npm and its like take any setting as an option, so their rows are closed. Before
// the subcommand, pnpm and yarn take the value of a subcommand's option for a
// script to run, so such options are listed only under the subcommand.
var packagePrograms = []rule{
	{
		names: "npm", closed: true, style: exact, about: "--version -v --help -h --versions",
		options: "--json=? -l|--long -p|--parseable -a|--all -g|--global --depth= --omit= --include= --prod|--production --dev --link " +
			"-w|--workspace= --workspaces|--ws --include-workspace-root --package-lock-only -s|--silent --loglevel= --color=? --no-color " +
			"--no-unicode -C|--prefix= --registry= --offline --prefer-offline --audit-level= --location= --searchlimit= " +
			"--unicode=? --only= --prefer-online --no-audit --no-fund --no-update-notifier --no-progress --no-workspaces --sbom-format= --sbom-type=",
		changes: "install i add ci uninstall remove rm un update up upgrade dedupe prune link init create publish unpublish rebuild login logout set",
		sub: []rule{
			{names: "ls list ll la view info show v outdated explain why root prefix bin search query whoami ping help help-search get sbom"},
			{names: "version fund", operands: none},
			{names: "run run-script", check: checkListsScripts},
			{names: "pack", operands: never, unless: "--dry-run", check: checkNpmPack},
			{names: "audit", sub: []rule{{names: "signatures"}}, changes: "fix"},
			{names: "config c", sub: []rule{{names: "get list ls"}}, changes: "set delete edit fix"},
			{names: "pkg", sub: []rule{{names: "get"}}, changes: "set delete fix"},
			{names: "dist-tag owner cache token", does: Writes, sub: []rule{{names: "ls list"}}},
			{names: "test t start exec x", does: Unknown},
		},
	},
	{
		names: "pnpm", closed: true, style: exact, about: "--version -v --help -h",
		options: "--json --long --parseable -g|--global -r|--recursive -P|--prod -D|--dev --no-optional -F|--filter= -C|--dir= " +
			"-w|--workspace-root --only-projects --silent --no-color",
		changes: "install i add remove rm update up dedupe prune link unlink init create pack publish rebuild import patch",
		sub: []rule{
			{names: "list ls ll la why outdated root bin view info audit help get", options: "--depth= --format= --audit-level= --compatible --lockfile-only --no-table"},
			{names: "run", check: checkListsScripts},
			{names: "licenses", sub: []rule{{names: "list ls"}}},
			{names: "config", sub: []rule{{names: "get list"}}, changes: "set delete"},
			{names: "store", sub: []rule{{names: "path status"}}, changes: "add prune"},
		},
	},
	{
		names: "yarn", closed: true, style: exact, about: "--version -v --help -h", does: Unknown,
		options: "--json --cwd= -s|--silent --no-progress --non-interactive -A|--all -R|--recursive -v|--verbose --name-only",
		changes: "install add remove upgrade up init link unlink pack publish dedupe set version",
		sub: []rule{
			{names: "list why info outdated audit versions bin help explain", options: "--depth= --pattern= --level= --groups= --peers --prod|--production"},
			{names: "plugin", does: Writes, sub: []rule{{names: "list runtime"}}},
			{names: "licenses workspaces", sub: []rule{{names: "list ls info"}}},
			{names: "config", sub: []rule{{names: "get list current"}}, changes: "set delete unset"},
			{names: "cache global", sub: []rule{{names: "dir list bin"}}, changes: "clean add remove"},
			{names: "npm", sub: []rule{{names: "info audit whoami"}}},
		},
	},
	{names: "pipdeptree", closed: true, options: "-p|--packages= -e|--exclude= -d|--depth= -w|--warn= -r|--reverse -f|--freeze -a|--all -l -j|--json --json-tree"},
	{names: "pip pip3", sub: pipSubcommands, changes: pipChanges, options: pipOptions, writes: pipWrites, runs: pipRuns},
	{
		names: "uv", closed: true, style: exact, about: "--version -V --help -h", changes: "add remove sync init venv build publish",
		options: "-q|--quiet -v|--verbose --offline --color= --no-progress -n|--no-cache",
		sub: []rule{
			{
				names: "pip", changes: "install uninstall sync",
				sub: []rule{{names: "list show freeze tree check", options: uvTreeOptions + " --format= -e|--editable --exclude-editable --system --strict -f|--files --exclude="}},
			},
			{names: "tree", options: uvTreeOptions + " --frozen --locked --no-dev --all-groups --universal --group= --only-group= --no-group= --only-dev", check: checkUvLock},
			{names: "export", options: "--frozen --locked --no-dev --no-hashes --format= --all-extras --extra= --all-groups --group= --no-emit-project --no-header", check: checkUvLock},
			{names: "lock", operands: never, unless: "--check --locked --check-exists --dry-run"},
			{names: "python", sub: []rule{{names: "list dir", options: "--only-installed --all-versions --only-downloads --all-platforms"}, {names: "find", operands: none}}, changes: "install uninstall pin"},
			{names: "tool", sub: []rule{{names: "list dir", options: "--show-paths --show-version-specifiers --show-with"}}, changes: "install uninstall upgrade"},
			{names: "cache", sub: []rule{{names: "dir"}}, changes: "clean prune"},
			{names: "self", sub: []rule{{names: "version"}}, changes: "update"},
			{names: "version", operands: none, options: "--short --output-format="},
			{names: "help"},
		},
	},
	{
		names: "poetry", does: Unknown, about: "--version -V --help", changes: "add remove install update lock init build publish",
		sub: []rule{{names: "check about"}, {names: "env", sub: []rule{{names: "info list"}}}},
	},
	{names: "pipx conda mamba micromamba", does: Unknown, sub: []rule{{names: "list info"}, {names: "env", sub: []rule{{names: "list"}}}}, changes: "install uninstall create remove update"},
	{
		names: "cargo", closed: true, style: exact, runs: "--config= -Z=",
		options: "-V|--version --explain= --list -v|--verbose -q|--quiet --color= --locked --frozen --offline -h|--help",
		changes: "add remove rm update clean new init fix publish package generate-lockfile vendor uninstall",
		sub: []rule{
			{
				names: "tree metadata pkgid", check: checkCargoLock,
				options: "--no-deps --format-version= -p|--package= -i|--invert=? -e|--edges= -d|--duplicates --depth= --prefix= --prune= --no-dedupe " +
					"-f|--format= --charset= --workspace --exclude= -F|--features= --all-features --no-default-features --target= --all-targets --filter-platform= --manifest-path=",
			},
			{names: "version help search info locate-project read-manifest verify-project", options: "--workspace --message-format= --limit= --registry= --manifest-path="},
			{names: "install", operands: never, unless: "--list"},
			{names: "fmt", options: "--check --all -p|--package= --manifest-path= --message-format=", check: checkCargoFmt},
			{names: "check c test t run r clippy bench build b doc", does: Unknown},
		},
	},
	{names: "gem", does: Unknown, about: "--version -v --help", sub: []rule{{names: "list info env environment which contents search outdated"}}, changes: "install uninstall update"},
	{names: "bundle composer", does: Unknown},
	{
		names: "brew", does: Unknown, about: "--version -v --help --prefix --cellar --repository", changes: "install uninstall reinstall upgrade update tap link cleanup",
		sub: []rule{{names: "list ls info deps uses leaves search config", closed: true, options: "--versions --formula --cask --json=? --installed --tree -1"}},
	},
	{
		names: "apt apt-cache", closed: true, style: exact, changes: "install remove purge update upgrade autoremove gencaches",
		options: "--installed --upgradable -a|--all-versions -n|--names-only -q",
		sub:     []rule{{names: "list show search policy depends rdepends showpkg madison pkgnames"}},
	},
	{
		names: "dpkg dpkg-query dpkg-deb", operands: never, closed: true, style: exact, options: "--showformat= --no-pager",
		unless: "-l|--list -L|--listfiles -s|--status -S|--search -W|--show -c|--contents -I|--info -p|--print-avail --get-selections --print-architecture -f",
	},
	{names: "rpm", operands: never, unless: "-q|--query", closed: true, style: exact, options: "-a|--all -i|--info -l|--list -f|--file -R|--requires", check: checkRpm},
	{names: "apk dnf yum snap", does: Writes, sub: []rule{{names: "info list search", closed: true, options: "--installed"}}},
	{names: "apt-get pacman zypper corepack", does: Writes},
}

const uvTreeOptions = "-d|--depth= --package= --prune= --invert --no-dedupe --outdated"

var pipSubcommands = []rule{
	{names: "list show freeze check inspect debug help hash"},
	{names: "index", sub: []rule{{names: "versions"}}},
	{names: "config", sub: []rule{{names: "list get debug"}}, changes: "set unset edit"},
	{names: "cache", sub: []rule{{names: "dir info list"}}, changes: "remove purge"},
}

func checkListsScripts(c *call) finding {
	if len(c.Operands) > 0 {
		return unknown("runs one of the project's scripts")
	}
	return finding{}
}

// checkNpmPack refuses a dry run that would still run the package's scripts.
func checkNpmPack(c *call) finding {
	if !c.command.Words[1].Is("pack") || len(c.Operands) > 0 || c.Has("-w", "--workspaces", "-C") ||
		c.folder.mayMention(c.command.Dir, "package.json", `"prepack"`, `"prepare"`, `"postpack"`, `\u`) {
		return unknown("may run the package's prepack, prepare and postpack scripts")
	}
	return checkNoValues(c)
}

func checkUvLock(c *call) finding { return keepsLock(c, "pyproject.toml", "uv.lock") }

func checkCargoLock(c *call) finding {
	switch {
	case c.Has("--no-deps"):
		return finding{}
	case c.Has("--manifest-path") && !c.Has("--locked", "--frozen"):
		return unknown("may write Cargo.lock unless it is given --locked")
	}
	return keepsLock(c, "Cargo.toml", "Cargo.lock")
}

func keepsLock(c *call, manifest, lock string) finding {
	if !c.Has("--locked", "--frozen") && c.folder.lacksLock(c.command.Dir, manifest, lock) {
		return writes("would create " + lock)
	}
	return finding{}
}

func checkCargoFmt(c *call) finding {
	if (len(c.Operands) == 0 && c.Has("--check")) || (len(c.Operands) == 1 && c.Operands[0].Is("--check")) {
		return finding{}
	}
	return writes("rewrites files unless it is given --check")
}

// checkRpm wants -q first: before it, -i installs. A % starts a macro, which can run a command.
func checkRpm(c *call) finding {
	if !c.Options[0].Is("-q") {
		return writes("changes packages unless -q comes first")
	}
	return each(c.Operands, func(w shell.Word) bool { return w.Kind == shell.Literal && shell.Quote(w.Text) == w.Text }, Unknown, "may hold a macro")
}
