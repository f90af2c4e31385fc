package shell

import "slices"

// GitOptions are the options that git takes before its subcommand, in the
// notation of [Grammar].
const GitOptions = "-C= -c= --config-env= --git-dir= --work-tree= --namespace= --attr-source= --exec-path=? " +
	"-p|--paginate -P|--no-pager --bare --no-replace-objects --no-lazy-fetch --no-optional-locks --no-advice " +
	"--literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs " +
	"-v|--version -h|--help --html-path --man-path --info-path --list-cmds=?"

// Git reads the arguments of git. The result's options are git's own, such as
// -C; its first operand is the subcommand, and the rest are that one's arguments.
func Git(args []Word) Args {
	return Grammar{Options: GitOptions, InOrder: true, Exact: true}.Parse(args)
}

// gitOutput is [walker.output] for git. A ref's name cannot hold a blank or,
// short of plumbing, start with a dash; the "->" of git branch is no option.
func gitOutput(git Args) value {
	if len(git.Operands) == 0 || git.Operands[0].Kind != Literal || git.Has("-c") {
		return anything()
	}
	const history = "--all --reverse --first-parent --no-merges --merges --follow -n|--max-count= --skip= --since= --until= --before= --after= " +
		"--author= --grep= -S= -G= --diff-filter= --max-parents=" + digitOptions
	rest, refs := git.Operands[1:], token().list().orEmpty()
	switch git.Operands[0].Text {
	case "rev-parse":
		// It prints back the words that it does not know.
		args, ok := plainly("--show-toplevel --git-dir --git-common-dir --absolute-git-dir --short=? --abbrev-ref=? --symbolic-full-name --verify -q|--quiet", rest)
		if ok && len(rest) == 1 && len(args.Options) == 1 {
			return fileName()
		}
		if ok && !slices.ContainsFunc(rest, func(w Word) bool { return w.Is("--") }) {
			return names(args.Operands)
		}
	case "merge-base":
		if _, ok := plainly("--fork-point --octopus", rest); ok {
			return token().orEmpty()
		}
	case "describe":
		if _, ok := plainly("--tags --always --long --abbrev= --match= --exact-match", rest); ok {
			return refs
		}
	case "symbolic-ref":
		if _, ok := plainly("--short -q|--quiet", rest); ok {
			return token().orEmpty()
		}
	case "hash-object", "remote":
		if args, ok := plainly("", rest); ok && (len(args.Operands) == 0 || git.Operands[0].Is("hash-object")) {
			return refs
		}
	case "rev-list":
		if args, ok := plainly(history+" --count --tags", rest); ok && args.Has("--count") {
			return number()
		} else if ok {
			return refs
		}
	case "log":
		args, ok := plainly(history+" --format|--pretty=? --oneline", rest)
		if ok && allAmong(args.Values("--format"), "%h %H format:%h format:%H") {
			return refs
		}
		if ok && allAmong(args.Values("--format"), "%at %ct format:%at format:%ct") && !args.Has("--oneline") {
			return number().list()
		}
		if ok && args.Has("--oneline") && !args.Has("--format") {
			return startingWith(hashBlank)
		}
	case "branch", "tag", "for-each-ref":
		args, ok := plainly("--show-current -l|--list -a -r --sort= --count= --merged= --no-merged= --contains= --points-at= --format=", rest)
		formats := args.Values("--format")
		if ok && (allAmong(formats, "%(refname) %(refname:short) %(objectname)") || formats == nil) {
			return refs
		}
	case "stash":
		if len(rest) == 1 && rest[0].Is("list") {
			return startingWith(stashColon)
		}
	case "ls-files":
		if _, ok := plainly("-z -c|--cached -m|--modified -o|--others -d|--deleted --exclude-standard --full-name", rest); ok {
			return names(nil)
		}
	case "diff", "diff-tree", "ls-tree", "grep":
		args, ok := plainly("--name-only -l -z -r -i -w -E -F --cached --staged --relative --no-commit-id --no-renames --diff-filter=", rest)
		if ok && (args.Has("--name-only") || (args.Has("-l") && git.Operands[0].Is("grep"))) {
			return names(nil)
		}
	}
	return anything()
}

// allAmong reports whether there are words, and each is one of the texts.
func allAmong(words []Word, texts string) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(w Word) bool { return w.Kind != Literal || !Among(w.Text, texts) })
}
