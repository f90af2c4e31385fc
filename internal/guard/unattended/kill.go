package unattended

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

const (
	killers     = "kill pkill killall killall5 skill taskkill fkill kill-port fuser"
	killsByName = "ends processes that the run may not have started; keep the id of yours ($!), and kill that"
)

// kill lets a process be ended by its id. A name or a port may fit the person's own programs too.
func (j *judge) kill(c *shell.Command, name string, argv []shell.Word) {
	args := shell.Grammar{Options: "-P|--parent= -F|--pidfile=", Exact: true}.Parse(argv)
	pattern := strings.Join(texts(args.Operands), " ")
	onlyAsks := asksForHelp(argv) || (len(argv) > 0 && shell.Among(argv[0].Text, "-0 -l --list"))
	switch {
	case onlyAsks, name == "fuser" && !args.Has("-k", "--kill"):
	case name == "kill" && len(argv) > 1 && argv[len(argv)-1].Is("-1"):
		j.grant("signals every process of the user")
	case name == "kill":
		isComputed := func(word shell.Word) bool { return word.Kind != shell.Literal && !isOwnProcess(word.Source) }
		if slices.ContainsFunc(argv, isComputed) && j.looksUpProcesses(c) {
			j.grant(killsByName)
		}
	case strings.Contains(pattern, "hwip") || strings.Contains(pattern, "marchas"):
		j.never("ends a process that the run depends on")
	case name == "pkill" && args.Has("-P", "-F"):
	default:
		j.grant(killsByName)
	}
}

func isOwnProcess(source string) bool { return shell.Among(strings.Trim(source, `"`), "$! $$ ${!}") }

// looksUpProcesses reports whether a command before c may have found the ids by name or port, as in kill $(pgrep node).
func (j *judge) looksUpProcesses(c *shell.Command) bool {
	for _, earlier := range j.script.Commands {
		if earlier == c || !j.spend() {
			break
		}
		byParent := earlier.Name() == "pgrep" && len(earlier.Words) > 1 && earlier.Words[1].Is("-P")
		if shell.Among(earlier.Name(), "pgrep pidof ps lsof fuser ss netstat") && !byParent && j.isCaptured(earlier) {
			return true
		}
	}
	return false
}
