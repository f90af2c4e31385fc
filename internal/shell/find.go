package shell

import (
	"slices"
	"strings"
)

// findValues returns how many words after a word of find's belong to it.
func findValues(primary string) int {
	switch primary {
	case "-fprintf":
		return 2
	case "-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename", "-regex", "-iregex", "-lname", "-ilname",
		"-type", "-xtype", "-size", "-perm", "-user", "-group", "-uid", "-gid", "-links", "-inum", "-samefile", "-fstype",
		"-mtime", "-atime", "-ctime", "-mmin", "-amin", "-cmin", "-Btime", "-Bmin", "-used", "-anewer", "-cnewer", "-mnewer",
		"-maxdepth", "-mindepth", "-regextype", "-printf", "-fprint", "-fprint0", "-fls", "-files0-from", "-context", "-flags", "-D":
		return 1
	}
	if strings.HasPrefix(primary, "-newer") {
		return 1
	}
	return 0
}

// FindPrimaries returns the arguments of find without the values of its tests,
// so that the pattern in -name -delete is not taken for an action. After a
// value that may be no word or several, every word could be either.
func FindPrimaries(args []Word) []Word {
	var primaries []Word
	for i := 0; i < len(args); i++ {
		primaries = append(primaries, args[i])
		for n := findValues(args[i].Text); n > 0 && i+1 < len(args); n-- {
			if i++; args[i].Many {
				return append(primaries, args[i:]...)
			}
		}
	}
	return primaries
}

func (w *walker) find(c *Command) value {
	args := c.Args()
	found := value{split: OddName, path: true, named: true}
	for _, start := range args {
		if strings.HasPrefix(start.Prefix, "-") {
			break
		}
		found.path, found.named = found.path && start.value().path, found.named && start.value().named
		found.split = max(found.split, start.value().split)
	}
	if slices.ContainsFunc(args, func(word Word) bool { return word.Is("-files0-from") || word.Is("-f") }) {
		found = anything()
	}
	output := found.orEmpty()
	c.Own = c.Words[:1:1]
	for i := 0; i < len(args); i++ {
		if !Among(args[i].Text, "-exec -execdir -ok -okdir") {
			if Among(args[i].Text, "-printf -ls -fprintf -fls -help --help -version --version") {
				output = anything()
			}
			c.Own = append(c.Own, args[i])
			for n := findValues(args[i].Text); n > 0 && i+1 < len(args) && !args[i+1].Many; n-- {
				i++
				c.Own = append(c.Own, args[i])
			}
			continue
		}
		end := i + 1
		for end < len(args) && !args[end].Is(";") && (!args[end].Is("+") || !args[end-1].Is("{}")) {
			end++
		}
		words := args[i+1 : end]
		w.endsCommandEarly(words)
		w.apart(func() {
			if strings.HasSuffix(args[i].Text, "dir") {
				w.moveTo(Lit("-"))
				found.dash = max(found.dash, OddName) // BSD's find leaves out the ./
			}
			w.runInside(c, w.paste(words, "{}", found, end < len(args) && args[end].Is("+")), nil)
		})
		i, output = end, anything()
	}
	return output
}

// endsCommandEarly guards against a word that becomes ";" at run time, after
// which find or fd takes the words as its own again.
func (w *walker) endsCommandEarly(words []Word) {
	for i, word := range words {
		if word.Kind == Literal || word.Kind == Glob {
			continue
		}
		mayEnd := word.Prefix == "" || word.Prefix == ";" || word.Prefix == "+" || word.Prefix[0] == '{'
		if word.Values != nil {
			mayEnd = slices.ContainsFunc(word.Values, func(text string) bool { return Among(text, "; + {}") })
		}
		action := func(later Word) bool { return later.Dash == Possibly || strings.HasPrefix(later.Prefix, "-") }
		mayHoldAction := word.Many && word.Dash == Possibly
		if mayHoldAction || (mayEnd && slices.ContainsFunc(words[i+1:], action)) {
			w.opaque(word.Source, "is only known at run time, and may end the command that it is part of")
		}
		if mayEnd && !w.spend(len(words)) {
			return
		}
	}
}

// FdOptions are those of fd's options that take a value or change what it prints.
const FdOptions = "-e|--extension= -t|--type= -E|--exclude= -d|--max-depth= --min-depth= --exact-depth= " +
	"-S|--size= -o|--owner= -c|--color= -j|--threads= --changed-within= --changed-before= --max-results= --and= --ignore-file= " +
	"--base-directory= --search-path= --path-separator= --format= --batch-size= -l|--list-details"

func (w *walker) fd(c *Command) value {
	c.Own = c.Words[:1:1]
	output, found := fileName().orEmpty(), fileName()
	if (Grammar{Options: FdOptions, Exact: true}).Parse(c.Args()).Has("--path-separator", "--format", "-l") {
		output, found = anything(), anything()
	}
	for args := c.Args(); len(args) > 0; args = args[1:] {
		flags, first, batch, ok := fdExec(args[0])
		if !ok {
			c.Own = append(c.Own, args[0])
			continue
		}
		c.Own = append(c.Own, flags...)
		end := 1
		for first == nil && end < len(args) && !args[end].Is(";") {
			end++
		}
		words := slices.Concat(first, args[1:end])
		w.endsCommandEarly(words)
		marked := false
		for _, mark := range [...]string{"{}", "{/}", "{//}", "{.}", "{/.}"} {
			if slices.ContainsFunc(words, func(word Word) bool { return word.Kind == Literal && strings.Contains(word.Text, mark) }) {
				words, marked = w.paste(words, mark, found, batch), true
			}
		}
		if !marked {
			words = append(words, w.paste([]Word{Lit("{}")}, "{}", found, batch)...)
		}
		if first != nil {
			w.opaque(args[0].Source, "joins a command to its option; put a space between them")
			end = 0
		}
		w.runInside(c, words, nil)
		args, output = args[min(end, len(args)-1):], anything()
	}
	return output
}

// fdExec reads a word such as -x, -Hx or --exec=cmd into the flags before the
// option and the command joined to it.
func fdExec(word Word) (flags, first []Word, batch, ok bool) {
	name, attached, _ := strings.Cut(word.Prefix, "=")
	if name == "--exec" || name == "--exec-batch" {
		if attached != "" || word.Kind != Literal {
			first = []Word{word.From(min(len(name)+1, len(word.Prefix)))}
		}
		return nil, first, name == "--exec-batch", true
	}
	at := strings.IndexAny(word.Prefix, "xXetEdSocj")
	isBundle := at > 0 && word.Prefix[0] == '-' && word.Prefix[1] != '-'
	if !isBundle || !only(word.Prefix[at:at+1], "xX") { // in -ex, the x is the value of -e
		return nil, nil, false, false
	}
	if at > 1 {
		flags = []Word{Lit(word.Prefix[:at])}
	}
	if at+1 < len(word.Prefix) || word.Kind != Literal {
		first = []Word{word.From(at + 1)}
	}
	return flags, first, word.Prefix[at] == 'X', true
}
