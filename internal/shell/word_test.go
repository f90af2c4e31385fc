package shell

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	type facts struct {
		Kind   Kind
		Prefix string
		Many   bool
		Dash   Chance
		Values string
	}
	for line, want := range map[string]facts{
		`x 'a b'`:                          {Literal, "a b", false, Never, ""},
		`x $'\x76\170\u0021'`:              {Literal, "vx!", false, Never, ""},
		`x $'a\0b'`:                        {Dynamic, "", true, Possibly, ""},
		`x src/*.go`:                       {Glob, "src/", true, Never, ""},
		`x *.go`:                           {Glob, "", true, OddName, ""},
		`x "$v"`:                           {Dynamic, "", false, Possibly, ""},
		`x "a=$v"`:                         {Dynamic, "a=", false, Never, ""},
		`x a=$v`:                           {Dynamic, "a=", true, Possibly, ""},
		`for v in ab ac; do x $v; done`:    {Dynamic, "a", false, Never, "ab ac"},
		`for v in d/*; do x "$v"; done`:    {Dynamic, "d/", false, Never, ""},
		`x $(git ls-files)`:                {Dynamic, "", true, OddName, ""},
		`x "$((1 + 2))p"`:                  {Dynamic, "", false, Never, "1p"},
		`v=a; while :; do x $v; v=b; done`: {Dynamic, "", false, Never, "a b"},
	} {
		commands := parse(t, line).Commands
		w := commands[slices.IndexFunc(commands, func(c *Command) bool { return c.Name() == "x" })].Words[1]
		if got := (facts{w.Kind, w.Prefix, w.Many, w.Dash, strings.Join(w.Values, " ")}); got != want {
			t.Errorf("%s: got %+v, want %+v", line, got, want)
		}
	}
}

// Wherever every word is said to be literal, bash must make the same words.
func TestLiteralWordsAgreeWithBash(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	pieces := []string{"a", "1", "-", " ", "{", "{", "}", "}", ",", ",", "..", "{1..3}", "{a,b}", "{}", `\`, `\,`, `"`, `'`, `""`, `'a,b'`, "$v", `"$v"`, "$e", `$'\t'`, "\\\n", "=", ":", "é", "\r"}
	escapes := []string{`\x`, `\`, `\u00`, `\U`, `\1`, `\0`, `\c`, "2", "7", "7", "4", "8", "d", "g"}
	random := rand.New(rand.NewPCG(1, 0))
	const start = `v="x y"; e=; printf '<%s>' . `
	var script strings.Builder
	var lines, want []string
	for range 6000 {
		picked := make([]string, 1+random.IntN(8))
		for i := range picked {
			if picked[i] = pieces[random.IntN(len(pieces))]; random.IntN(10) == 0 {
				picked[i] = "$'" + escapes[random.IntN(7)] + escapes[random.IntN(len(escapes))] + escapes[7+random.IntN(7)] + "'"
			}
		}
		line := start + strings.Join(picked, "")
		parsed, err := Parse(line)
		if err != nil || len(parsed.Opaque) > 0 || strings.HasSuffix(line, `\`) {
			continue
		}
		words := parsed.Commands[0].Words[2:]
		if slices.ContainsFunc(words, func(w Word) bool { return w.Kind != Literal }) {
			continue
		}
		var printed strings.Builder
		for _, word := range words {
			printed.WriteString("<" + word.Text + ">")
		}
		lines, want = append(lines, line), append(want, printed.String())
		script.WriteString("eval " + Quote(line) + "; printf '\\0'\n")
	}
	bash := exec.CommandContext(t.Context(), "bash")
	bash.Dir, bash.Stdin = t.TempDir(), strings.NewReader(script.String())
	output, err := bash.Output()
	got := strings.Split(string(output), "\x00")
	if err != nil || len(got) != len(want)+1 || len(want) < 1000 {
		t.Fatalf("bash answered %d of %d lines: %v", len(got)-1, len(want), err)
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("%q: bash makes %q, not %q", lines[i][len(start):], got[i], want[i])
		}
	}
}

func FuzzQuote(f *testing.F) {
	for _, text := range []string{"", "a b", "it's", "$(x)", "~", "a=b", "{a,b}", "\r\n", "\\", "a\\\nb"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		script, err := Parse("x " + Quote(text))
		if err != nil {
			return // control characters and invalid UTF-8 are refused
		}
		if args := script.Commands[0].Args(); len(args) != 1 || !args[0].Is(text) {
			t.Errorf("%q is read back as %+v", text, args)
		}
	})
}
