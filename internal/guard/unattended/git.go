package unattended

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/shell"
)

const (
	pushes   = "pushes to a remote"
	commits  = "commits without the verifier; use hwip_commit"
	rewrites = "rewrites history"
	forces   = "is forced, and may discard work"

	gitReads = "status diff log show blame annotate grep ls-files ls-tree ls-remote rev-parse rev-list describe shortlog cat-file " +
		"merge-base merge-tree name-rev for-each-ref show-ref show-branch diff-tree diff-files diff-index range-diff cherry whatchanged " +
		"check-ignore check-attr check-ref-format check-mailmap count-objects fsck verify-commit verify-tag verify-pack var version help " +
		"hash-object patch-id stripspace interpret-trailers difftool archive format-patch bundle fast-export"
	gitEdits = "add stage rm mv apply restore init clone fetch submodule lfs notes sparse-checkout update-index write-tree read-tree " +
		"checkout-index merge-file mergetool rerere maintenance repack pack-refs commit-graph"
)

func (j *judge) git(argv []shell.Word) {
	own := shell.Git(argv)
	if len(own.Operands) == 0 || asksForHelp(argv) {
		return
	}
	defer func(dir string) { j.dir = dir }(j.dir)
	for _, dir := range slices.Concat(own.Values("-C"), own.Values("--work-tree")) {
		j.moveTo(dir)
	}
	verb, args := own.Operands[0].Text, own.Operands[1:]
	first := append(texts(shell.Grammar{}.Parse(args).Operands), "")[0]
	switch {
	case verb == "push" && (isDryRun(args) || gitArgs("-o=", args).Has("-n")):
	case shell.Among(verb, "push send-pack http-push send-email imap-send"),
		shell.Among(verb, "subtree lfs svn p4") && shell.Among(first, "push dcommit submit"):
		j.grant(pushes)
	case verb == "submodule" && first == "foreach":
		j.foreach(args)
	case shell.Among(verb, gitReads):
		options := "--output="
		if shell.Among(verb, "archive format-patch") {
			options = "-o|--output|--output-directory="
		}
		for _, output := range gitArgs(options, args).Values("--output") {
			j.each(output, j.write)
		}
	case verb == "config":
		j.gitConfig(args)
	case verb == "clone" || verb == "init":
		j.gitNew(verb, args)
	case onlyLists(verb, first, args) || onlyReads("git", argv):
	case j.dir == "":
		j.grant("changes a repository, and which one cannot be told; spell its path out")
	case j.zoneOf(j.resolve(j.dir)) == scratch && !own.Has("--git-dir"): // a test's own repository
	default:
		j.gitChange(verb, first, args)
		j.mark(j.dir)
		for _, dir := range own.Values("--git-dir") {
			j.each(dir, func(name string) { j.write(path.Dir(name)) })
		}
	}
}

func gitArgs(options string, args []shell.Word) shell.Args {
	return shell.Grammar{Options: options}.Parse(args)
}

// onlyLists reports whether a subcommand that can change the repository is only asked to show it.
func onlyLists(verb, first string, args []shell.Word) bool {
	switch verb {
	case "branch", "tag":
		return len(args) == 0 || first == "" || gitArgs("", args).Has("--list", "-l", "--contains", "--merged", "--no-merged", "--points-at")
	case "stash", "worktree", "notes", "lfs", "submodule":
		return shell.Among(first, "list show status ls-files")
	case "remote":
		return first == "" || shell.Among(first, "show get-url")
	case "reflog":
		return !shell.Among(first, "expire delete drop")
	case "clean", "prune":
		return gitArgs("-n|--dry-run -e|--exclude=", args).Has("-n")
	case "symbolic-ref":
		parsed := gitArgs("-d|--delete -m=", args)
		return len(parsed.Operands) == 1 && !parsed.Has("-d")
	}
	return false
}

func (j *judge) gitChange(verb, first string, args []shell.Word) {
	flags := gitArgs("-f|--force -m|--message= --hard --amend --abort --quit --no-commit -u|--include-untracked -a|--all --delete", args)
	switch verb {
	case "commit":
		if flags.Has("--amend") {
			j.grant(rewrites)
		} else if !isDryRun(args) {
			j.never(commits)
		}
	case "commit-tree", "fast-import":
		j.never(commits)
	case "merge", "pull", "cherry-pick", "revert", "am", "subtree":
		uncommitted := flags.Has("--no-commit", "--squash") || (flags.Has("-n") && shell.Among(verb, "cherry-pick revert"))
		if !flags.Has("--abort", "--quit") && !uncommitted {
			j.grant("adds commits that the verifier has not seen; use --no-commit, then hwip_commit")
		}
	case "rebase", "filter-branch", "filter-repo", "replace", "update-ref", "reflog", "history", "replay":
		if !flags.Has("--abort", "--quit") {
			j.grant(rewrites)
		}
	case "checkout", "switch":
		j.gitSwitch(verb, args)
	case "symbolic-ref":
		for _, ref := range flags.Operands {
			j.switchTo(ref)
		}
		j.grant("moves HEAD")
	case "reset":
		j.gitReset(args)
	case "branch", "tag":
		j.gitRef(verb, args)
	case "clean":
		j.grant("deletes untracked files")
	case "prune", "gc":
		if verb == "prune" || flags.Has("--prune") {
			j.grant("deletes commits that could still be recovered")
		}
	case "stash":
		j.gitStash(args)
	case "bisect":
		j.gitBisect(first, args)
	case "remote":
		if !shell.Among(first, "update prune") {
			j.grant("changes where the repository pushes")
		}
	case "worktree":
		j.gitWorktree(first, args)
	default:
		j.gitEdit(verb, flags)
	}
}

// gitStash lets the run's own changes be put aside, as for a comparison with the base: git keeps them.
func (j *judge) gitStash(argv []shell.Word) {
	args := gitArgs("-m|--message= -u|--include-untracked -a|--all", argv)
	action, pathspecs := "push", args.Operands
	if len(pathspecs) > args.AfterDashes {
		action, pathspecs = pathspecs[0].Text, pathspecs[1:]
	}
	switch {
	case shell.Among(action, "drop clear"):
		j.grant("deletes stashed work")
	case action == "branch":
		j.grant(leaves)
	case args.Has("-u", "-a"):
		j.grant("takes untracked files out of the tree")
	case action == "push":
		j.unstage(pathspecs)
	case action == "save":
		j.unstage(nil)
	}
}

func (j *judge) gitAdd(flags shell.Args) {
	if flags.Has("-u", "--update", "-n", "--dry-run") {
		return
	}
	names := j.pathspecs(flags.Operands)
	j.staged = append(j.staged, names...)
	if flags.Has("-f") && slices.ContainsFunc(names, func(name string) bool { return name == j.root || isData(path.Base(name)) }) {
		j.grant("stages ignored files that may hold secrets or data")
	}
}

func (j *judge) gitEdit(verb string, flags shell.Args) {
	switch {
	case !shell.Among(verb, gitEdits):
		j.grant("may be an alias, which cannot be judged; use git's own command")
	case shell.Among(verb, "add stage"):
		j.gitAdd(flags)
	case verb == "notes" && len(flags.Operands) > 0 && shell.Among(flags.Operands[0].Text, "remove prune"), verb == "repack" && flags.Has("-a") && flags.Has("-d"):
		j.grant("deletes notes or commits that could still be recovered")
	case verb == "update-index" && flags.Has("--assume-unchanged", "--skip-worktree"),
		verb == "sparse-checkout" && len(flags.Operands) > 0 && shell.Among(flags.Operands[0].Text, "set init"):
		j.grant("hides files from git, and so from the run's commits and saved trees")
	case verb == "mv":
		j.irregularWriter(verb, flags.Operands)
	case verb == "rm" && flags.Has("--cached"):
		j.discardAll(flags.Operands)
	case verb == "read-tree" && flags.Has("-u"), flags.Has("-f") && shell.Among(verb, "fetch submodule checkout-index"):
		j.grant(forces)
	case verb == "fetch" && slices.ContainsFunc(flags.Operands[min(1, len(flags.Operands)):], j.movesProtected):
		j.grant("moves a protected branch")
	case verb == "lfs" && len(flags.Operands) > 0 && flags.Operands[0].Is("migrate"):
		j.grant(rewrites)
	case verb == "rm", verb == "restore" && (flags.Has("-W", "--worktree") || !flags.Has("-S", "--staged")):
		j.discard(flags.Operands)
	}
}

func (j *judge) movesProtected(refspec shell.Word) bool {
	_, local, _ := strings.Cut(refspec.Text, ":")
	return j.isProtected(local)
}

// discard lets single files be put back or removed, unless they are the person's.
func (j *judge) discard(paths []shell.Word) {
	if j.discardAll(paths); len(paths) == 0 || j.nothingToGuard() {
		return
	}
	j.unstage(paths)
	for _, word := range paths {
		if word.Kind == shell.Literal {
			j.overwrite(j.entry(under(j.dir, word.Text)))
		}
	}
}

func (j *judge) discardAll(paths []shell.Word) {
	for _, word := range paths {
		if shell.Among(word.Text, ":/ :/* *") || (word.Kind == shell.Literal && j.resolve(under(j.dir, word.Text)) == j.root) {
			j.grant("acts on every file in the tree; name the files instead")
		}
	}
}

func (j *judge) gitReset(argv []shell.Word) {
	args := gitArgs("--hard --soft --mixed --merge --keep", argv)
	if args.Has("--hard") {
		j.grant("discards every uncommitted change")
	}
	if args.Has("--merge", "--keep") {
		j.unstage(nil)
	}
	if len(args.Operands) != 1 || args.AfterDashes > 0 || shell.Among(args.Operands[0].Text, "HEAD @") {
		return
	}
	// A lone operand is a file to unstage, unless it reads like a commit.
	target := args.Operands[0].Text
	if readsLikeCommit(target) || j.isProtected(target) || args.Has("--soft", "--mixed", "--merge", "--keep") || args.Operands[0].Kind == shell.Dynamic {
		j.grant(rewrites)
	}
}

func (j *judge) gitRef(verb string, argv []shell.Word) {
	options := "-d|-D|--delete -f|--force -m|-M|--move -C -u|--set-upstream-to="
	if verb == "tag" {
		options = "-d|--delete -f|--force -m|--message= -F= -u="
	}
	args := gitArgs(options, argv)
	renames := verb == "branch" && args.Has("-m")
	switch {
	case renames && len(args.Operands) > 0 && j.isProtected(args.Operands[len(args.Operands)-1].Text):
		j.never("renames a branch to a protected one")
	case renames || args.Has("-d"):
		j.grant("deletes or renames a " + verb)
	case args.Has("-f", "-C"):
		j.grant(forces)
	}
}

func (j *judge) gitWorktree(action string, argv []shell.Word) {
	args := gitArgs("-f|--force -b= -B= --reason= -d|--detach", argv)
	if args.Has("-f", "-B") {
		j.grant(forces)
	}
	if len(args.Operands) < 2 {
		return
	}
	j.each(args.Operands[1], j.write)
	if action == "add" && len(args.Operands) > 2 && !args.Has("-b", "-B", "-d") && j.isProtected(args.Operands[2].Text) {
		j.never("checks out a protected branch; add --detach to look at it")
	}
}

func (j *judge) gitConfig(argv []shell.Word) {
	args := gitArgs("-f|--file= --type= --default= --global --system", argv)
	operands := texts(args.Operands)
	sets := len(operands) > 1 && !shell.Among(operands[0], "get list") && !args.Has("--get", "--get-all", "--get-regexp", "--get-urlmatch")
	if !sets && !args.Has("--unset", "--unset-all", "--remove-section", "--edit", "-e") {
		return
	}
	switch {
	case args.Has("--global", "--system"):
		j.grant("changes git's settings outside the working tree")
	case args.Has("-f"):
		j.each(args.Values("-f")[0], j.write)
	case j.dir != "" && j.zoneOf(j.resolve(j.dir)) == scratch:
	default:
		j.grant("changes the repository's settings; git -c NAME=VALUE sets one for a single command")
	}
}

func (j *judge) gitNew(verb string, argv []shell.Word) {
	operands := gitArgs("-b|--branch|--initial-branch= -o|--origin= -c|--config= -j|--jobs= --depth= --filter= --reference= --template=", argv).Operands
	if verb == "clone" && len(operands) > 0 {
		operands = operands[1:]
	}
	j.each(append(slices.Clip(operands), shell.Lit("."))[0], j.write)
}

// foreach judges the command that git runs in each submodule.
func (j *judge) foreach(args []shell.Word) {
	command := texts(shell.Grammar{InOrder: true}.Parse(shell.Grammar{InOrder: true}.Parse(args).Operands[1:]).Operands)
	inner := newJudge(j.Scope, j.dir)
	inner.steps = j.steps + maxSteps/8 // which bounds the nesting too
	if inner.spend() {
		inner.line(strings.Join(command, " "))
	}
	if j.steps = inner.steps; inner.finding.Verdict > j.finding.Verdict {
		j.finding = inner.finding
	}
}
