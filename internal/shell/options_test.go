package shell

import (
	"strings"
	"testing"
)

func TestGrammar(t *testing.T) {
	const options = "-n|--quiet -o|--output= --outline -i|--in-place=? --color-map="
	gnu := Grammar{Options: options}
	for _, test := range []struct {
		grammar    Grammar
		args, want string
	}{
		{gnu, `-nofile a`, `-n -o=file | a`},
		{gnu, `a -no file b`, `-n -o=file | a b`},
		{gnu, `--outp file --qu`, `-o=file -n |`},
		{gnu, `--out=x`, `-o=x --outline=x |`},
		{gnu, `-i.bak -i a`, `-i=.bak -i | a`},
		{gnu, `-o -- -n`, `-o=-- -n |`},
		{gnu, `- -- -n "$x"`, `| - -n "$x"`},
		{gnu, `-z --color -n`, `?-z --color-map -n |`},
		{gnu, `"$x" a/"$x" -o "$x"`, `-o="$x" | "$x" a/"$x" | "$x"`},
		{gnu, `-n$x -o $x`, `-n -o=$x | | -n$x -n$x -n$x $x`},
		{Grammar{Options: options, InOrder: true}, `-n a -o b`, `-n | a -o b`},
		{Grammar{Options: options, Exact: true}, `--outp a`, `?--outp | a`},
		{Grammar{Options: options, SingleDash: true, Exact: true}, `-output a --n -no`, `-o=a -n ?-no |`},
	} {
		args := test.grammar.Parse(parse(t, "x "+test.args).Commands[0].Args())
		var got []string
		for _, option := range args.Options {
			name, _, _ := strings.Cut(strings.TrimRight(option.Entry, "=?"), "|")
			if !option.Listed() {
				name = "?" + option.Name
			}
			if option.HasValue {
				name += "=" + option.Value.Text
			}
			got = append(got, name)
		}
		got = append(got, "|")
		for _, operand := range args.Operands {
			got = append(got, operand.Text)
		}
		for i, unsure := range args.Unsure {
			if i == 0 {
				got = append(got, "|")
			}
			got = append(got, unsure.Word.Text)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s is read as %q, want %q", test.args, strings.Join(got, " "), test.want)
		}
	}
}

func TestGitFindsTheSubcommand(t *testing.T) {
	git := Git(parse(t, `git -C log -c a=b --no-pager push -f`).Commands[0].Args())
	if len(git.Operands) != 2 || !git.Operands[0].Is("push") || !git.Values("-C")[0].Is("log") {
		t.Errorf("got %+v", git)
	}
}

func FuzzGrammar(f *testing.F) {
	f.Add("-no file --out=x -- -i")
	f.Fuzz(func(t *testing.T, line string) {
		var words []Word
		for field := range strings.SplitSeq(line, " ") {
			words = append(words, Lit(field))
		}
		args := Grammar{Options: "-n|--quiet -o|--output= --outline -i|--in-place=?"}.Parse(words)
		if len(args.Unsure) > 0 || len(args.Operands) > len(words) || args.AfterDashes > len(args.Operands) {
			t.Errorf("%q is read as %+v", line, args)
		}
	})
}
