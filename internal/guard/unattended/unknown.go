package unattended

import (
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/shell/program"
)

// contained judges a command in a container, whose files and packages are its own affair.
func (j *judge) contained(c *shell.Command) {
	j.inContainer = true
	defer func() { j.inContainer = false }()
	name, args := program.Name(c.Words[0]), c.Own[1:]
	if name == "git" {
		if verb := gitVerb(args); verb == "push" {
			j.git(args)
		}
		return
	}
	j.outward(c, name, args)
	if !c.Wraps && !c.OnlyMentions() {
		j.subcommand(name, args)
	}
}

func gitVerb(args []shell.Word) string { return append(texts(shell.Git(args).Operands), "")[0] }

// guess judges a command that stands among the arguments of c, and so counts as run.
func (j *judge) guess(c *shell.Command, guess shell.Guess) {
	name, args := program.Name(guess.Words[0]), guess.Words[1:]
	if !j.spend() || (!guess.Marked && !readsAsCommand(name, args)) {
		return
	}
	j.inContainer = c.Reach == shell.Contained
	defer func() { j.inContainer = false }()
	switch {
	case name == "git":
		// Code too often tries the lesser verbs out in a scratch repository, and says where in its own way.
		verb := gitVerb(args)
		counts := shell.Among(verb, graveGitVerbs) || (shell.Among(verb, lesserGitVerbs) && !c.Interprets())
		if verb == "push" || (counts && !j.inContainer) {
			j.git(args)
		}
	case j.inContainer:
		j.outward(c, name, args)
	case shell.Among(name, killers):
		j.kill(c, name, args)
	case shell.Among(name, "rm find"):
		j.writer(name, args)
	case name == "sudo", shell.Among(name, ownPrograms):
		j.command(c, guess.Words, 1)
	default:
		j.outward(c, name, args)
	}
}

const (
	graveGitVerbs  = "commit reset clean rebase filter-branch filter-repo send-email"
	lesserGitVerbs = "checkout switch branch tag stash merge pull cherry-pick revert restore worktree remote config update-ref reflog gc subtree lfs"
	// everydayNames are programs whose names stand among arguments as words or values: --agent claude, mail send.
	everydayNames = "at np salt fab surge wipe shred halt shutdown reboot poweroff passwd mail ftp telnet ntfy claude pi opencode codex gemini " +
		"now render vault stripe service defaults k kind task just make node python ruby migrate console http https cap dep anchor port"
	actingVerbs = "apply merge push publish upload release close comment edit reset run exec scale patch rollout up kill down prod"
)

// readsAsCommand reports whether words among a program's arguments are more than a mention. A row that
// lists what is risky is its own evidence; a row that lists what is safe would take any word for a verb.
func readsAsCommand(name string, args []shell.Word) bool {
	hasOption := len(args) > 0 && strings.HasPrefix(args[0].Prefix, "-")
	switch {
	case name == "rm":
		return hasOption || (len(args) > 0 && isData(args[0].Text))
	case shell.Among(name, ownPrograms):
		return name == "vx" && len(args) > 0 && shell.Among(args[0].Text, "ship land strike yolo")
	case shell.Among(name, "make just"):
		return len(args) > 0
	case shell.Among(name, everydayNames):
		return false
	case shell.Among(name, "ssh scp sftp"):
		return slices.ContainsFunc(args, func(word shell.Word) bool { return strings.ContainsAny(word.Text, "@:") })
	case shell.Among(name, "gh glab") && len(args) > 0 && args[0].Is("api"):
		return true
	}
	listsSafe := slices.ContainsFunc(actions[:], func(row action) bool { return row.safe != "" && shell.Among(name, row.names) })
	return !listsSafe || slices.ContainsFunc(args[:min(len(args), 6)], func(word shell.Word) bool {
		verb := word.Text[strings.LastIndexByte(word.Text, ':')+1:] // pg:reset
		return changes(verb) || shell.Among(strings.TrimPrefix(verb, "--"), actingVerbs)
	})
}
