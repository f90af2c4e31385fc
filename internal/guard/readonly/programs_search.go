package readonly

import (
	"strings"

	"marchas/internal/shell"
)

const (
	grepOptions = "-e|--regexp= -f|--file= -m|--max-count= -A|--after-context= -B|--before-context= -C= --include= --exclude= --exclude-dir="
	ugrepWrites = "--save-config=?"
	ugrepRuns   = "--filter= --pager=? --view=? --config=? -Q|--query=?"
)

var searchPrograms = []rule{
	// grep cannot write, but some hosts and users put ugrep under its name.
	{names: "grep egrep fgrep ggrep rgrep", options: grepOptions, writes: ugrepWrites, runs: ugrepRuns, style: exact, lenient: true},
	{names: "ugrep ug", options: grepOptions, writes: ugrepWrites, runs: ugrepRuns, style: exact},
	{
		names: "rg", style: exact, runs: "--pre= --hostname-bin=",
		options: "-e|--regexp= -f|--file= -g|--glob= --iglob= -t|--type= -T|--type-not= --type-add= --type-clear= -r|--replace= " +
			"-A|--after-context= -B|--before-context= -C|--context= -m|--max-count= -M|--max-columns= -d|--max-depth|--maxdepth= -j|--threads= " +
			"-E|--encoding= --engine= --color= --colors= --sort= --sortr= --max-filesize= --ignore-file= --pre-glob= --path-separator= " +
			"--context-separator= --field-context-separator= --field-match-separator= --dfa-size-limit= --regex-size-limit= " +
			"--hyperlink-format= --generate= -n -i -F -w -l -c -o -S -v -x -s -U -P -u -N -H --hidden --no-heading --fixed-strings",
	},
	{names: "ag", runs: "--pager=", options: "-G|--file-search-regex= -g= -m|--max-count= --ignore= --ignore-dir= --depth="},
	{names: "ack", runs: "--pager=? --output= --ackrc=", options: "--match= --ignore-dir= --type= -m="},
	{names: "find gfind bfs", check: checkFind},
	// What -x runs is judged as a command of its own; here it can only be hidden in a variable.
	{names: "fd fdfind", style: exact, options: shell.FdOptions, runs: "-x|--exec -X|--exec-batch"},
	{names: "locate plocate mlocate mdfind which whereis"},
	{
		names: "ast-grep", closed: true, style: exact, writes: "-U|--update-all -i|--interactive", options: astGrepOptions,
		sub: []rule{{names: "run"}},
	},
	{names: "tokei"},
	{names: "pcregrep pcre2grep", closed: true, options: "-M|--multiline -r|--recursive -n -i -v -w -l -L -c -h -H -o=? -A= -B= -C= --include= --exclude= --exclude-dir=", check: checkCallouts},
	{
		names: "cloc", closed: true, style: exact, writes: "--out=? --report-file=?", check: checkCloc,
		options: "--by-file --by-file-by-lang --quiet --json --csv --yaml --md --git --vcs= --exclude-dir= --exclude-ext= --exclude-lang= " +
			"--include-lang= --include-ext= --match-f= --not-match-f= --match-d= --not-match-d=",
	},
	{names: "scc", style: exact, outputs: "-o|--output=", writes: "--format-multi= --report=?", options: "-f|--format= -s|--sort= -i= -x= -M="},
	{names: "ctags etags cscope updatedb", does: Writes},
}

const astGrepOptions = "-p|--pattern= -l|--lang= -r|--rewrite= --selector= --strictness= --json=? --globs= --color= --heading= -A= -B= -C="

func checkFind(c *call) (f finding) {
	for _, word := range shell.FindPrimaries(c.words) {
		switch {
		case isOneOf(word, "-delete -rm"):
			return writes("deletes files with " + word.Text)
		case isOneOf(word, "-exec -execdir -ok -okdir"):
			f = f.or(unknown("may run a command with " + word.Text))
		case isOneOf(word, "-fprint -fprint0 -fprintf -fls"):
			return writes("writes a file with " + word.Text)
		case word.Kind != shell.Literal && strings.HasPrefix(word.Prefix, "-") && !word.Numeric:
			f = f.or(c.doubt(word, shell.Possibly))
		default:
			f = f.or(c.doubt(word, word.Dash))
		}
	}
	return f
}

// checkCallouts refuses a pattern that may hold (?C"program|argument").
func checkCallouts(c *call) finding {
	return each(c.Operands[:min(len(c.Operands), 1)], func(w shell.Word) bool { return w.Kind == shell.Literal && !strings.Contains(w.Text, "(?C") },
		Unknown, "may call out to a program")
}

func checkCloc(c *call) finding {
	return each(c.Values("--vcs"), func(w shell.Word) bool { return isOneOf(w, "git svn") }, Unknown, "is a command that it runs")
}
