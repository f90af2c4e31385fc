package unattended

import (
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/shell/program"
)

const (
	destructiveVerbs = "delete destroy purge drop wipe nuke erase teardown"
	sendingVerbs     = "deploy publish push upload"
	// After one of these, the words are what it acts on; and a cache can be filled again.
	objectFollows = "test tests nextest bench build check lint fmt format add install create new init generate get list ls show view " +
		"search find grep query explain describe help doc docs log logs diff status cache pkg"
	// namesAnything are programs without subcommands, whose operand may be a file or a word such as drop.
	namesAnything = "awk gawk perl look locate basename dirname realpath readlink gofmt goimports black isort rustfmt cc gcc g++ clang " +
		"local declare readonly return set unalias pushd true : nl od xxd strings nm " + databaseClients + " " + program.WebClients
)

// subcommand judges any program by its subcommand: frob purge, frob users delete 3, frob db reset.
func (j *judge) subcommand(name string, argv []shell.Word) {
	if asksForHelp(argv) || isDryRun(argv) || shell.Among(name, namesAnything) {
		return
	}
	isForced := slices.ContainsFunc(argv, func(word shell.Word) bool { return shell.Among(word.Text, "--force --hard") })
	var said []string
	for i, operand := range subcommandOf(name, argv) {
		parts := nameWords(operand)
		if len(parts) == 0 || shell.Among(parts[0], objectFollows) || slices.Contains(parts, "cache") {
			return
		}
		said = append(said, parts...)
		// The verb comes first in delete-bucket, and last in bucket:delete.
		last := operand[strings.LastIndexByte(operand, ':')+1:]
		isChore := firstAmong(parts, "css test tests") != "" // purge-css
		switch {
		case isChore:
			return
		case resetsDatabase(said):
			j.grant(dropsSchema)
		case shell.Among(parts[0], destructiveVerbs), shell.Among(last, destructiveVerbs), operand == "reset" && isForced:
			j.grant("has the subcommand " + operand + ", which may destroy data")
		case i == 0 && shell.Among(operand, sendingVerbs) && !isInTable(name):
			j.grant("has the subcommand " + operand + ", which may act on another machine")
		}
	}
}

func isInTable(name string) bool {
	return shell.Among(name, taskRunners) || slices.ContainsFunc(actions[:], func(row action) bool { return shell.Among(name, row.names) })
}

// subcommandOf returns the first operands, leaving out paths and what is most likely an option's value.
// What go run, cargo run and npm run start has its subcommand among them too.
func subcommandOf(name string, argv []shell.Word) []string {
	const mostWords = 3
	var operands []string
	runs, before := false, ""
	for _, word := range argv {
		if len(operands) == mostWords || (word.Is("--") && !runs) {
			break
		}
		isWord := word.Kind == shell.Literal && !strings.HasPrefix(word.Text, "-") && !strings.ContainsAny(word.Text, "/.= \n")
		switch {
		case !isWord || isValueOf(before, word.Text):
		case operands == nil && !runs && shell.Among(word.Text, "run run-script exec"):
			if runs = true; shell.Among(name, "docker podman nerdctl docker-compose kubectl") {
				return nil // the name of a container
			}
		default:
			operands = append(operands, word.Text)
		}
		before = word.Text
	}
	return operands
}

// isValueOf guesses whether a word belongs to the option before it. In doubt, a verb that destroys does not.
func isValueOf(option, word string) bool {
	const (
		flags     = "-- -y --yes -f --force -q --quiet -v --verbose --debug --json --all --local --release --non-interactive"
		selectors = "k t m g e p run filter grep match name only skip test tests tag tags pattern exclude include select focus example " +
			"mode type kind case suite spec scenario feature features action op operation method verb command event strategy policy " +
			"help h permission label query search keyword bin package project target"
	)
	if !strings.HasPrefix(option, "-") || strings.Contains(option, "=") || shell.Among(option, flags) || strings.HasPrefix(option, "--no-") {
		return false
	}
	return !shell.Among(word, destructiveVerbs) || firstAmong(nameWords(option), selectors) != ""
}

// resetsDatabase reports whether the words of a name say so: db:reset, migrate:fresh, db:schema:load.
func resetsDatabase(parts []string) bool {
	has := func(list string) bool { return firstAmong(parts, list) != "" }
	return (has("db database schema prisma drizzle") && has("drop reset wipe purge truncate nuke destroy rollback fresh push replant")) ||
		(has("migrate migration migrations") && has("reset fresh refresh")) ||
		(has("db") && has("schema structure") && has("load"))
}
