package unattended

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/shell"
)

const leaves = "leaves the run's branch; to look at another commit, use git worktree add --detach in a temporary folder"

func (j *judge) isProtected(branch string) bool {
	return slices.Contains(j.ProtectedBranches, strings.TrimPrefix(branch, "refs/heads/")) && branch != ""
}

func (j *judge) switchTo(branch shell.Word) {
	switch {
	case slices.ContainsFunc(append([]string{branch.Text}, branch.Values...), j.isProtected):
		j.never("switches to a protected branch")
	case branch.Is("-") || strings.HasPrefix(branch.Text, "@{-"):
		j.never("switches to an earlier branch, which may be protected; name it")
	case branch.Kind == shell.Dynamic && branch.Values == nil && branch.Prefix == "":
		j.grant("switches to a branch that is only known at run time; name it")
	}
}

// gitSwitch keeps the run on its commits. A new branch at HEAD passes, since the run follows it there.
func (j *judge) gitSwitch(verb string, argv []shell.Word) {
	args := gitArgs("-b|-c|--create= --orphan= -B|-C|--force-create= -f|--force|--discard-changes -d|--detach -t|--track=? -p|--patch", argv)
	revisions := args.Operands
	if verb == "checkout" {
		revisions = revisions[:len(revisions)-args.AfterDashes]
	}
	left := args.Has("-d", "--orphan")
	switch created := args.Values("-b", "-B", "--orphan"); {
	case len(created) > 0:
		j.switchTo(created[0])
		left = left || (len(revisions) > 0 && !j.isHere(revisions[0]))
	case len(revisions) == 1 && len(args.Operands) == 1 && !args.Has("-d", "-p"):
		target := revisions[0]
		j.switchTo(target)
		if _, local, ok := strings.Cut(target.Text, "/"); ok && args.Has("-t") {
			j.switchTo(shell.Lit(local))
		}
		if !j.isHere(target) && (verb == "switch" || !j.isPath(target)) {
			left = j.Branch != "" || readsLikeCommit(target.Text)
		}
	}
	if args.Has("-f", "-B") {
		j.grant(forces)
	}
	if left {
		j.grant(leaves)
	}
	j.discard(args.Operands)
}

func (j *judge) isHere(revision shell.Word) bool {
	return shell.Among(revision.Text, "HEAD @") || (j.Branch != "" && revision.Is(j.Branch))
}

// isPath reports whether git checkout would take a word for files.
func (j *judge) isPath(word shell.Word) bool {
	paths := j.paths(word, 0)
	return paths != nil && !slices.ContainsFunc(paths, func(name string) bool {
		return !strings.ContainsAny(name, "*?") && (j.Disk == nil || !j.Disk.Tracks(j.relative(j.entry(name))))
	})
}

func readsLikeCommit(name string) bool {
	isHash := len(name) >= 7 && strings.Trim(name, "0123456789abcdef") == ""
	isVersion := strings.Contains(name, ".") && strings.ContainsAny(name, "0123456789") && strings.Trim(name, "v0123456789.") == ""
	return isHash || isVersion || strings.ContainsAny(name, "~^{") || strings.HasSuffix(name, "_HEAD") ||
		shell.Among(path.Dir(name), "origin upstream tags refs/tags refs/heads")
}

// gitBisect lets a search pass if the same line ends it.
func (j *judge) gitBisect(action string, argv []shell.Word) {
	ends := slices.ContainsFunc(j.script.Commands, func(c *shell.Command) bool {
		return !j.spend() || (c.Name() == "git" && slices.Equal(texts(shell.Git(c.Args()).Operands), []string{"bisect", "reset"}))
	})
	args := gitArgs("--no-checkout", argv)
	switch {
	case action == "reset" && len(args.Operands) > 1:
		j.gitSwitch("switch", args.Operands[1:])
	case shell.Among(action, "start replay") && !ends && !args.Has("--no-checkout"):
		j.grant("leaves the run's branch; end the same command line with git bisect reset")
	}
}
