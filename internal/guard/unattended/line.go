package unattended

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/shell/program"
	"marchas/internal/sys/paths"
)

// line judges everything that a bash command line would run.
func (j *judge) line(source string) {
	j.subject, j.source = source, source
	env := map[string]string{"HOME": j.Home}
	for _, entry := range j.Env {
		name, value, _ := strings.Cut(entry, "=")
		// The hook's own folder is not the command's, and a host may fill in an empty TMPDIR.
		differs := shell.Among(name, "PWD OLDPWD") || (value == "" && isTempVariable(name))
		if !differs && strings.Contains(source, name) {
			env[name] = value
		}
	}
	script, err := shell.ParseWith(source, env)
	if err != nil {
		j.grant("cannot be judged: " + err.Error())
		return
	}
	j.script = script
	for _, c := range script.Commands {
		if !j.spend() {
			return
		}
		j.subject = c.Source
		j.enter(c.Dir)
		switch {
		case c.Reach == shell.Contained:
			j.contained(c)
		case c.Function:
			j.mentions(c.Own)
		default:
			j.mentions(c.Own)
			j.command(c, c.Own, 0)
		}
		for _, guess := range c.MayRun() {
			j.guess(c, guess)
		}
	}
	for _, redirect := range script.Redirects {
		if redirect.Reach == shell.Contained {
			continue
		}
		j.subject = redirect.Source
		j.enter(redirect.Dir)
		switch redirect.Access {
		case shell.WriteFile:
			j.each(redirect.Target, j.empty)
		case shell.ReadFile:
			j.mentions([]shell.Word{redirect.Target})
		case shell.Descriptor, shell.Inline:
		}
	}
}

// enter moves to where the line's cd commands lead.
func (j *judge) enter(dir shell.Word) {
	j.dir = j.Cwd
	j.moveTo(dir)
}

// moveTo goes to the least safe of the folders that a word may name.
func (j *judge) moveTo(dir shell.Word) {
	if dir.Is(".") {
		return
	}
	if dir.Kind == shell.Dynamic && dir.Source == "-" { // cd - goes back, most likely to the start
		return
	}
	paths := j.paths(dir, 0)
	j.dir = ""
	if head, rest := cutExpansion(strings.Trim(dir.Source, `"`)); dir.Kind == shell.Dynamic && rest == "" && defaultOf(head) == "" {
		if name := variableOf(head); isTempVariable(name) && !j.assigned(name) {
			return // if it is unset, cd stays or goes home
		}
	}
	for _, name := range paths {
		name = strings.ReplaceAll(name, anyDepth, someName)
		if j.dir == "" || j.zoneOf(j.resolve(name)) < j.zoneOf(j.resolve(j.dir)) {
			j.dir = name
		}
	}
}

// mentions looks for marchas's own files among the arguments of any program.
func (j *judge) mentions(args []shell.Word) {
	for _, word := range args {
		names := word.Values
		if word.Kind != shell.Dynamic {
			names = []string{word.Text}
		} else if names == nil {
			names = []string{word.Prefix}
		}
		for _, name := range names {
			if at := strings.IndexByte(name, '/'); at > 0 && strings.ContainsAny(name[at-1:at], "=@") {
				name = name[at:] // --file=/x, of=/x, -d @/x
			}
			if name == "" || name[0] == '-' || len(name) > 4096 || strings.Contains(name, "\n") {
				continue
			}
			for _, name := range j.from(name) {
				j.touch(name)
			}
		}
	}
}

// command judges one program. argv is c's own words, or what they most likely stand for.
func (j *judge) command(c *shell.Command, argv []shell.Word, depth int) {
	const maxDepth = 8
	if len(argv) == 0 {
		return
	}
	name, args := program.Name(argv[0]), argv[1:]
	switch {
	case depth > maxDepth:
		j.grant(unnamed)
	case name == "":
		j.variableProgram(c, argv, depth)
	case name == "git":
		j.git(args)
	case shell.Among(name, ownPrograms):
		j.ownProgram(name, args)
	case shell.Among(name, killers):
		j.kill(c, name, args)
	case shell.Among(name, "nc ncat netcat"):
		operands := shell.Grammar{Options: "-w= -p= -q= -s="}.Parse(args).Operands
		if c.Fed && len(operands) > 1 && !isLoopback(operands[0].Text) {
			j.grant(sendsData)
		}
	case shell.Among(name, "sudo doas su pkexec"):
		j.grant("acts as another user")
	case shell.Among(name, "bash sh dash ash zsh ksh eval source ."):
		j.shellScript(c, name, args)
	default:
		j.outward(c, name, args)
		if depth == 0 && c.Interprets() {
			j.inlineCode(c.Code())
		}
		if c.Reach == shell.Launched && shell.Among(c.Via.Name(), "hatch pdm rye pixi devbox pipenv") && !c.OnlyMentions() && !isInTable(name) {
			j.task(name) // these run the project's tasks by name, too
		}
		if strings.Contains(argv[0].Text, "/") && !paths.Within(path.Dir(argv[0].Text), "/usr") {
			j.task(path.Base(argv[0].Text))
		}
		if shell.Among(name, "python php") {
			j.scriptFile(c, args, depth)
		} else if !c.Wraps && !c.OnlyMentions() {
			j.subcommand(name, args)
		}
	}
	j.writer(name, args)
}

// outward judges what a program does beyond the files that it names.
func (j *judge) outward(c *shell.Command, name string, args []shell.Word) {
	switch {
	case shell.Among(name, program.WebClients):
		j.request(name, args)
	case shell.Among(name, "gh glab"):
		j.codeHost(name, args)
	case shell.Among(name, databaseClients):
		j.database(c, name, args)
	default:
		j.program(name, args)
		j.taskRunner(name, args)
	}
}

const unnamed = "runs a program whose name cannot be told; spell it out"

// variableProgram judges a command such as $CC -o x by the programs that the variable most likely holds.
func (j *judge) variableProgram(c *shell.Command, argv []shell.Word, depth int) {
	likely, args := programsOf(argv[0]), argv[1:]
	if likely == nil {
		j.grant(unnamed)
	}
	for _, words := range likely {
		// If the variable is empty, the next word is the program.
		named := words != nil || (len(args) > 0 && args[0].Kind == shell.Literal)
		if named && j.spend() {
			j.command(c, append(words, args...), depth+1)
		}
	}
}

const ownPrograms = "marchas-hook marchas-shell hwip-auto hwip vx"

func (j *judge) ownProgram(name string, args []shell.Word) {
	operands := texts(shell.Grammar{}.Parse(args).Operands)
	verb := append(operands, "")[0]
	switch {
	case asksForHelp(args) && len(args) <= 2:
	case name == "vx" && !shell.Among(verb, "camp status path prompt decide done help version") && len(args) > 0:
		j.grant("ships, lands or removes a task")
	case name == "hwip-auto" && shell.Among(verb, "status report help version"):
	case name == "marchas-hook" && shell.Among(verb, "status stats doctor agents check help version"):
	case name != "vx":
		j.never("drives marchas or hwip, which only the person and the run's own tools may do")
	}
}

// shellScript judges a shell whose script the parser did not see.
func (j *judge) shellScript(c *shell.Command, name string, args []shell.Word) {
	parsed := shell.Grammar{Options: "-o= -O=", InOrder: true}.Parse(args)
	switch {
	case c.Wraps || parsed.Has("-n", "--version", "--help"):
	case name == "eval" || parsed.Has("-c") || (len(parsed.Operands) > 0 && parsed.Operands[0].Pipe):
		// eval "$(pyenv init -)" and its like only set variables.
		setsUp := slices.ContainsFunc(words(c.Source), func(word string) bool {
			return shell.Among(word, "init env shellenv activate hook export completion agent")
		})
		if !setsUp || parsed.Has("-c") || slices.ContainsFunc(words(c.Source), func(word string) bool { return shell.Among(word, "curl wget") }) {
			j.grant("runs a script that is only known at run time; spell it out")
		}
	case len(parsed.Operands) == 0 || parsed.Has("-s") || shell.Among(parsed.Operands[0].Text, "- /dev/stdin"):
		if c.Fed {
			j.grant("runs a script from a pipe, which cannot be judged")
		}
	default:
		j.task(path.Base(parsed.Operands[0].Text))
	}
}

func texts(args []shell.Word) []string {
	texts := make([]string, len(args))
	for i, word := range args {
		texts[i] = word.Text
	}
	return texts
}

func asksForHelp(args []shell.Word) bool {
	last := len(args) - 1
	return last >= 0 && shell.Among(args[last].Text, "--help -h -help --version") && (last == 0 || !strings.HasPrefix(args[last-1].Text, "-"))
}

func isDryRun(args []shell.Word) bool {
	return slices.ContainsFunc(args, func(word shell.Word) bool {
		return shell.Among(word.Text, "--dry-run --dryrun --dry-run=client --dry-run=server --dry-run=true")
	})
}
