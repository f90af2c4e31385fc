package shell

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
