package shell

import "strings"

// Guess is a command that a program may run, for all that the line shows.
type Guess struct {
	// Words are never empty, and the first is a literal.
	Words []Word
	// Marked is set where something says that a command starts here: a "--", or a call
	// such as system(). Otherwise only the words can tell git push from --agent claude.
	Marked bool
}

const (
	// onlyMention are programs whose operands are never a command.
	onlyMention = "echo printf grep egrep fgrep rg ag ack sed jq yq man tldr help info which type command whereis apropos " +
		"ls tree cat bat less head tail wc sort uniq cut tr diff stat file du tee touch mkdir rm rmdir cp mv ln chmod tar zip unzip " +
		"test [ for cd export unset read find fd pgrep pkill killall pidof ps gh glab curl wget " +
		"pytest unittest jest vitest mocha ava rspec phpunit ctest bats playwright eslint prettier ruff mypy tsc"
	// mentioningVerbs are subcommands whose operands are names, as in apt install git curl.
	mentioningVerbs = "install i add remove uninstall update upgrade search show view info list why which help doc test"
	// passArguments are programs that hand what follows "--" to the project's own program.
	passArguments = "cargo npm pnpm yarn bun deno go dotnet just task turbo nx tox nox stack cabal bazel git"

	interpreters = "python node bun deno tsx perl ruby php lua awk gawk expect osascript"
	// takeScripts are programs, other than interpreters, that run text as commands.
	takeScripts = "fish csh tcsh nu pwsh powershell cmd tmux screen script ssh su runuser at batch parallel flock entr nix-shell npx npm alias"
	// spawners are the functions with which an interpreter's code starts a program.
	spawners = "system run call popen exec execsync execfile execfilesync spawn spawnsync execa check_output check_call getoutput shell_exec"

	// These bounds keep the time linear.
	maxGuessWords   = 24
	maxGuessLength  = 4096
	maxGuessScripts = 16
)

// MayRun guesses what a program that is no known wrapper runs: the commands that could
// start at one of its arguments, in one that is quoted, or in its inline code.
func (c *Command) MayRun() []Guess {
	switch {
	case c.Wraps || c.Function || c.OnlyMentions():
		return nil
	case c.Interprets():
		return append(c.inArguments(), spawned(c.Code())...)
	}
	return append(c.inArguments(), quoted(c.Args())...)
}

// OnlyMentions reports whether the program is known to take its operands for names or text.
func (c *Command) OnlyMentions() bool {
	if c.Name() == "git" {
		return !gitRunsText(c.Args())
	}
	args := c.Args()
	return Among(c.Name(), onlyMention) || (len(args) > 0 && Among(args[0].Text, mentioningVerbs))
}

// Interprets reports whether the program runs code in a language other than the shell's.
func (c *Command) Interprets() bool {
	return Among(strings.TrimRight(c.Name(), "0123456789."), interpreters)
}

// Code returns the arguments and the here-document of a program that runs text as code, or "".
func (c *Command) Code() string {
	runsText := c.Interprets() || Among(c.Name(), takeScripts) || (c.Name() == "git" && gitRunsText(c.Args()))
	if !runsText {
		return ""
	}
	var texts []string
	for _, word := range c.Args() {
		texts = append(texts, word.Text)
	}
	if c.Stdin != nil {
		texts = append(texts, c.Stdin.Text)
	}
	return strings.Join(texts, " ")
}

func gitRunsText(args []Word) bool {
	git := Git(args)
	for _, setting := range git.Values("-c") {
		if strings.HasPrefix(setting.Prefix, "alias.") {
			return true
		}
	}
	return len(git.Operands) > 0 && Among(git.Operands[0].Text, "rebase bisect submodule config")
}

func (c *Command) inArguments() []Guess {
	args := c.Args()
	guesses := Tails(args)
	if Among(c.Name(), passArguments) || c.Interprets() {
		return guesses
	}
	for i, word := range args {
		if word.Is("--") && i+1 < len(args) && args[i+1].Kind == Literal {
			return append(guesses, Guess{Words: args[i+1:], Marked: true})
		}
	}
	return guesses
}

// Tails guesses that a command starts at each of the words that could name a program.
func Tails(words []Word) []Guess {
	var guesses []Guess
	for i, word := range words {
		if word.Kind == Literal && word.Text != "" && word.Text[0] != '-' && !strings.ContainsAny(word.Text, blanks) {
			end := min(len(words), i+maxGuessWords)
			guesses = append(guesses, Guess{Words: words[i:end:end]})
		}
	}
	return guesses
}

// quoted reads the arguments that hold blanks as scripts, as in nodemon --exec 'git push'.
func quoted(args []Word) []Guess {
	var guesses []Guess
	scripts := 0
	for _, word := range args {
		text := word.Text
		if _, value, attached := strings.Cut(text, "="); attached && strings.HasPrefix(text, "-") {
			text = value
		}
		if word.Kind != Literal || !strings.ContainsAny(text, blanks) || len(text) > maxGuessLength {
			continue
		}
		if scripts++; scripts > maxGuessScripts {
			break
		}
		script, err := Parse(text)
		if err != nil {
			continue // prose, most likely
		}
		for _, c := range script.Commands {
			if c.Name() != "" {
				guesses = append(guesses, Guess{Words: c.Words})
			}
		}
	}
	return guesses
}

// spawned finds the commands in calls such as os.system("git push") and run(["git", "push"]).
func spawned(code string) []Guess {
	var guesses []Guess
	for rest := code; ; {
		at := strings.IndexAny(rest, `("'`)
		if at < 0 {
			return guesses
		}
		before := strings.TrimRight(rest[:at], " ")
		function := strings.ToLower(before[len(strings.TrimRight(before, letters+"_")):])
		isCall := (rest[at] == '(' && Among(function, spawners)) || function == "system" // Perl and Ruby need no brackets
		arguments := strings.TrimLeft(rest[at:min(len(rest), at+maxGuessLength/8)], "([f"+blanks)
		rest = rest[at+1:]
		if !isCall || strings.IndexAny(arguments, "'\"`") != 0 {
			continue
		}
		arguments = arguments[:strings.IndexAny(arguments+")", ")]")]
		for command := range strings.FieldsFuncSeq(arguments, func(r rune) bool { return r == ';' || r == '&' || r == '|' }) {
			c := Command{Words: Fields(command)}
			if len(c.Words) == 0 {
				continue
			}
			if guesses = append(guesses, Guess{Words: c.Words, Marked: true}); !c.OnlyMentions() {
				guesses = append(guesses, Tails(c.Args())...)
			}
		}
	}
}

// Fields splits text that is not known to be bash into words, taking punctuation for blanks.
func Fields(text string) []Word {
	text = strings.NewReplacer(`\n`, " ", `\t`, " ").Replace(text)
	var words []Word
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune("'\"`\\,;|&()[]{}<>!=", r) }) {
		words = append(words, Lit(field))
	}
	return words
}
