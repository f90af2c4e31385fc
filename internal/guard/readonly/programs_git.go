package readonly

import (
	"strings"

	"marchas/internal/shell"
)

// Every subcommand that walks history or shows a diff takes --output.
const (
	gitOutput      = "--output="
	gitDiffOptions = "-S= -G= -O= -I= -n|--max-count= --skip= --since= --after= --until= --before= --author= --committer= --grep= " +
		"--date= --diff-filter= --stat=? -p --oneline --all"
	gitRefFilters = "-l|--list --contains= --no-contains= --merged= --no-merged= --points-at="
	gitRefOptions = "--sort= --format= --color=? --no-color --column=? --no-column -i|--ignore-case --omit-empty"
)

var gitPrograms = []rule{
	{
		names: "git", apart: true, style: exact, options: shell.GitOptions, closed: true, check: checkGit, sub: gitSubcommands,
		changes: "am checkout checkout-index cherry-pick clone commit-tree fast-import fetch filter-branch filter-repo gc index-pack init " +
			"maintenance merge mergetool mktag mktree pack-objects pack-refs prune-packed pull push read-tree rebase repack reset " +
			"restore revert send-email stage switch unpack-file unpack-objects update-index update-ref update-server-info write-tree bugreport diagnose",
	},
	{names: "gh", style: exact, options: "-R|--repo= -h|--help", lenient: true, sub: ghSubcommands, about: "--version --help"},
}

var gitSubcommands = []rule{
	{names: "status rev-parse ls-files ls-tree cat-file show-ref for-each-ref name-rev merge-base describe cherry show-branch count-objects " +
		"check-ignore check-attr check-mailmap check-ref-format var version verify-commit verify-tag verify-pack show-index patch-id " +
		"stripspace get-tar-commit-id column last-modified"},
	{names: "log show whatchanged", outputs: gitOutput, options: gitDiffOptions + " -L="},
	{names: "diff diff-tree diff-index diff-files rev-list", outputs: gitOutput, options: gitDiffOptions},
	{names: "blame annotate", outputs: gitOutput, options: "-L="},
	{names: "shortlog range-diff", outputs: gitOutput},
	{
		names: "grep", runs: "-O|--open-files-in-pager=?",
		options: "-e= -f= -A|--after-context= -B|--before-context= -C|--context= -m|--max-count= --max-depth= --threads= --or -n -i -l -F -E -w",
	},
	{
		names: "branch", operands: none, unless: gitRefFilters, closed: true,
		options: gitRefOptions + " -a|--all -r|--remotes -v|--verbose -q|--quiet --show-current --abbrev=? --no-abbrev",
		writes: "-d|--delete -D -m|--move -M -c|--copy -C -f|--force -u|--set-upstream-to= --unset-upstream --edit-description " +
			"-t|--track=? --no-track --create-reflog",
	},
	{
		names: "tag", operands: none, unless: gitRefFilters + " -n=? -v|--verify", closed: true, options: gitRefOptions,
		writes: "-d|--delete -a|--annotate -s|--sign -u|--local-user= -f|--force -m|--message= -F|--file= -e|--edit",
	},
	{
		names: "config", closed: true, style: inOrder, check: checkGitConfig,
		writes:  "--add --replace-all --unset --unset-all --rename-section --remove-section -e|--edit",
		options: gitConfigOptions + " -l|--list --get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool",
	},
	{
		names: "remote", apart: true, options: "-v|--verbose", changes: "add rename remove rm set-head set-branches set-url update",
		sub: []rule{{names: "show get-url"}, {names: "prune", operands: never, unless: "-n|--dry-run", closed: true}},
	},
	{
		names: "stash", does: Writes, apart: true,
		sub: []rule{{names: "list show", outputs: gitOutput}},
	},
	{names: "reflog", outputs: gitOutput, options: gitDiffOptions, check: checkGitReflog},
	{
		names: "worktree", apart: true, changes: "add move remove lock unlock repair",
		sub: []rule{{names: "list"}, {names: "prune", operands: never, unless: "-n|--dry-run", closed: true, options: "-v|--verbose"}},
	},
	{names: "notes", apart: true, options: "--ref=", sub: []rule{{names: "list show get-ref"}}, changes: "add append copy edit merge remove prune"},
	{
		names: "submodule", apart: true, options: "-q|--quiet --cached", sub: []rule{{names: "status summary"}},
		changes: "add init deinit update sync set-url set-branch absorbgitdirs",
	},
	{names: "bisect", does: Writes, sub: []rule{{names: "log terms"}}},
	{names: "sparse-checkout", does: Writes, sub: []rule{{names: "list"}}},
	{names: "rerere", does: Writes, sub: []rule{{names: "status diff remaining"}}},
	{names: "bundle", does: Writes, sub: []rule{{names: "verify list-heads"}}},
	{names: "commit-graph multi-pack-index", does: Writes, sub: []rule{{names: "verify"}}},
	{names: "refs", does: Writes, sub: []rule{{names: "list exists verify"}}},
	{names: "repo", does: Unknown, sub: []rule{{names: "info structure"}}},
	{names: "lfs", does: Unknown, sub: []rule{{names: "ls-files status env version"}}},
	{names: "merge-file", operands: never, unless: "-p|--stdout", closed: true, options: "-L= -q|--quiet --diff3 --zdiff3 --ours --theirs --union"},
	{names: "symbolic-ref", operands: one, closed: true, writes: "-d|--delete -m=", options: "-q|--quiet --short --no-recurse"},
	{names: "replace", operands: none, unless: "-l|--list", closed: true, options: "--format="},
	{names: "hash-object", writes: "-w", options: "-t= --path="},
	{names: "fast-export", closed: true, options: "--all --no-data --full-tree --signed-tags= --reencode= -M -C"},
	{names: "fsck", writes: "--lost-found"},
	{names: "interpret-trailers", closed: true, writes: "--in-place", options: "--parse --only-trailers --only-input --unfold"},
	{names: "ls-remote", runs: "-u|--upload-pack= --exec=", options: "--sort=", check: checkGitRemote},
	{names: "archive", outputs: "-o|--output=", runs: "--remote= --exec=", options: "--format= --prefix="},
	{
		names: "format-patch", operands: never, unless: "--stdout", closed: true, writes: "-o|--output-directory= " + gitOutput,
		options: "-0 -1 -2 -3 -4 -5 -6 -7 -8 -9 -n -N -k -p -M -U=? --stat --no-stat --root --no-signature --cover-letter --subject-prefix= --rfc=? " +
			"--base= -s|--signoff -v|--reroll-count= --no-binary --no-prefix --numbered --no-numbered --zero-commit",
	},
	{
		names: "apply", operands: never, unless: "--check --stat --numstat --summary", closed: true, writes: "--apply -3|--3way --reject",
		options: "-v|--verbose -R|--reverse --cached --index -p= -C= -z --directory= --exclude= --include= --whitespace= --ignore-whitespace --recount " +
			"--unidiff-zero --allow-empty --ignore-space-change --binary -q|--quiet",
	},
	{names: "clean", operands: never, unless: "-n|--dry-run", closed: true, options: "-d -x -X -f|--force -q|--quiet -e|--exclude="},
	{
		names: "add", operands: never, unless: "-n|--dry-run", closed: true,
		options: "-A|--all -u|--update -v|--verbose -f|--force --ignore-missing --ignore-errors --no-all --sparse",
	},
	{names: "commit", operands: never, unless: "--dry-run", closed: true, options: "-s|--short --long --porcelain -b|--branch -v|--verbose -m|--message= -u|--untracked-files=? --amend --allow-empty", check: checkNoOperands},
	{names: "rm mv prune", operands: never, unless: "-n|--dry-run", closed: true, options: "-r -f|--force -v|--verbose --cached -k -q|--quiet --ignore-unmatch --expire="},
	{names: "merge-tree", closed: true, options: "--trivial-merge", writes: "--write-tree", check: checkGitMergeTree},
	{names: "help", closed: true, options: "-a|--all -g|--guides -c|--config -m|--man -v|--verbose --no-verbose"},
}

const gitConfigOptions = "--global --system --local --worktree -f|--file= --blob= --show-origin --show-scope --name-only -z|--null " +
	"--includes --no-includes -t|--type= --no-type --expiry-date --fixed-value --bool --int --bool-or-int --path --default= --all --regexp --show-names"

// checkGit judges the options before the subcommand.
func checkGit(c *call) finding {
	for _, option := range c.Options {
		if option.Is("--config-env") || (option.Is("--exec-path") && option.HasValue) {
			return unknown("can run other code with " + option.Name)
		}
	}
	return each(c.Values("-c"), isHarmlessGitSetting, Unknown, "is a setting that may make git run another program")
}

func isHarmlessGitSetting(setting shell.Word) bool {
	key, value, complete := strings.Cut(setting.Prefix, "=")
	key = strings.ToLower(key)
	section, _, _ := strings.Cut(key, ".")
	literal := setting.Kind == shell.Literal
	switch {
	case setting.Many || (!literal && !complete):
		return false
	case key == "core.pager":
		return literal && isNoPager(value)
	case section == "pager":
		return literal && complete && (isNoPager(value) || shell.Among(value, "false no off 0"))
	case key == "core.fsmonitor":
		return literal && complete && (value == "" || value == "false")
	case key == "core.hookspath":
		return literal && value == "/dev/null"
	}
	return shell.Among(section, "color advice status grep blame log column user i18n pretty versionsort") ||
		shell.Among(key, "core.quotepath core.abbrev core.autocrlf core.filemode core.ignorecase core.whitespace core.excludesfile core.safecrlf "+
			"diff.renames diff.renamelimit diff.algorithm diff.context diff.noprefix diff.mnemonicprefix diff.colormoved diff.relative "+
			"diff.indentheuristic diff.ignoresubmodules diff.submodule diff.wserrorhighlight diff.interhunkcontext "+
			"diff.orderfile diff.wordregex diff.colormovedws diff.statgraphwidth diff.srcprefix diff.dstprefix diff.dirstat merge.conflictstyle "+
			"core.untrackedcache core.preloadindex core.commitgraph core.eol core.longpaths core.precomposeunicode "+
			"format.pretty branch.sort tag.sort safe.directory gc.auto")
}

func checkGitConfig(c *call) finding {
	operands := c.Operands
	switch {
	case c.Has("-l", "--get", "--get-all", "--get-regexp", "--get-urlmatch", "--get-color", "--get-colorbool") || len(operands) == 0:
		return finding{}
	case isOneOf(operands[0], "get list"):
		return c.run(&rule{closed: true, options: gitConfigOptions}, operands[1:])
	case len(operands) > 1 || operands[0].Is("edit"):
		return writes("changes git's settings")
	}
	return each(c.words, func(w shell.Word) bool {
		return w.Kind == shell.Literal || (!w.Many && strings.ContainsAny(w.Prefix, ".="))
	}, Unknown, "could make it change a setting")
}

func checkGitReflog(c *call) finding {
	return each(c.Operands[:min(len(c.Operands), 1)], func(w shell.Word) bool {
		return w.Kind == shell.Literal && !isOneOf(w, "expire delete drop write")
	}, Writes, "changes the reflog")
}

func checkGitRemote(c *call) finding {
	return each(c.Operands, func(w shell.Word) bool { return !strings.Contains(w.Prefix, "::") }, Unknown, "names a helper program to run")
}

// checkNoOperands refuses paths, whose contents even a dry run of commit stores.
func checkNoOperands(c *call) finding {
	return each(c.Operands, func(shell.Word) bool { return false }, Writes, "it would store in the repository")
}

// checkGitMergeTree passes the old form with three trees; the new one stores its result.
func checkGitMergeTree(c *call) finding {
	if len(c.Operands) != 3 {
		return writes("stores the merged tree in the repository")
	}
	return finding{}
}
