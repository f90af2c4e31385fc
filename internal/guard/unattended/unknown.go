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
		j.destructiveVerb(name, args)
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
		// Other verbs are too often tried out in a scratch repository, by code that says where.
		if verb := gitVerb(args); verb == "push" || (!j.inContainer && shell.Among(verb, guessedGitVerbs)) {
			j.git(args)
		}
	case j.inContainer:
		j.outward(c, name, args)
	case shell.Among(name, killers):
		j.kill(c, name, args)
	case name == "rm":
		j.writer(name, args)
	case name == "sudo", guess.Marked && shell.Among(name, ownPrograms):
		j.command(c, guess.Words, 1)
	default:
		j.outward(c, name, args)
	}
}

const (
	guessedGitVerbs = "commit reset clean rebase filter-branch filter-repo send-email"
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
		return hasOption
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
		return changes(word.Text) || shell.Among(strings.TrimPrefix(word.Text, "--"), actingVerbs)
	})
}

// destructiveVerb judges any program by its subcommand: frob purge, frob users delete 3, frob db reset.
func (j *judge) destructiveVerb(name string, argv []shell.Word) {
	// After one of these, the words are what it acts on; and a cache can be filled again.
	const objectFollows = "test tests run exec bench build check lint fmt format add install create new init generate get list ls show view " +
		"search find grep query explain describe help doc docs log logs diff status cache pkg"
	if asksForHelp(argv) || isDryRun(argv) || shell.Among(name, namesAnything) {
		return
	}
	var said []string
	for _, operand := range subcommandOf(argv) {
		parts := nameWords(operand)
		if len(parts) == 0 || shell.Among(parts[0], objectFollows) || slices.Contains(parts, "cache") {
			return
		}
		said = append(said, parts...)
		// The verb comes first in delete-bucket, and last in bucket:delete.
		last := operand[strings.LastIndexByte(operand, ':')+1:]
		switch {
		case resetsDatabase(said):
			j.grant(dropsSchema)
		case shell.Among(parts[0], destructiveVerbs), shell.Among(last, destructiveVerbs):
			j.grant("has the subcommand " + operand + ", which may destroy data")
		}
	}
}

const (
	destructiveVerbs = "delete destroy purge drop wipe"
	// namesAnything are programs without subcommands, whose operand may be a file or a word such as drop.
	namesAnything = "awk gawk perl look locate basename dirname realpath readlink gofmt goimports black isort rustfmt cc gcc g++ clang " +
		"local declare readonly return set unalias pushd true : nl od xxd strings nm " + databaseClients + " " + program.WebClients
)

// subcommandOf returns the first operands, leaving out paths and what is most likely an option's value.
func subcommandOf(argv []shell.Word) []string {
	const (
		mostWords = 3
		flags     = "-y --yes -f --force -q --quiet -v --verbose --debug --json --all --local --no-input --non-interactive"
	)
	var operands []string
	for i, word := range argv {
		if len(operands) == mostWords || word.Is("--") {
			break
		}
		before := ""
		if i > 0 {
			before = argv[i-1].Text
		}
		isValue := strings.HasPrefix(before, "-") && !strings.Contains(before, "=") && !shell.Among(before, flags)
		isWord := word.Kind == shell.Literal && !strings.HasPrefix(word.Text, "-") && !strings.ContainsAny(word.Text, "/.= \n")
		if isWord && !isValue {
			operands = append(operands, word.Text)
		}
	}
	return operands
}

// resetsDatabase reports whether the words of a name say so: db:reset, migrate:fresh, db:schema:load.
func resetsDatabase(parts []string) bool {
	has := func(list string) bool { return firstAmong(parts, list) != "" }
	return (has("db database schema prisma drizzle") && has("drop reset wipe purge truncate nuke destroy rollback fresh push replant")) ||
		(has("migrate migration migrations") && has("reset fresh refresh")) ||
		(has("db") && has("schema structure") && has("load"))
}
