package cli

import (
	"errors"
	"flag"
	"strings"
	"testing"

	"marchas/internal/sys/hint"
)

func sample() Program {
	plain := func(run Runner) func(*flag.FlagSet) Runner { return func(*flag.FlagSet) Runner { return run } }
	advise := func(word string) string { return map[string]string{"erect": "tent pitch puts one up"}[word] }
	return Program{Name: "tent", Summary: "pitches tents", Details: "Mind the wind.", Example: "tent pitch a", Advise: advise, Commands: []Command{{
		Name: "pitch", Args: "NAME", Summary: "put one up", Example: "tent pitch a",
		Setup: func(flags *flag.FlagSet) Runner {
			pegs := flags.Int("pegs", 4, "use this `number` of pegs")
			flags.Bool("quick", false, "skip the guy lines")
			return func(env *Env) error {
				if err := env.Operands(1, 1); err != nil {
					return err
				}
				env.Printf("%s with %d\n", env.Args[0], *pegs)
				return nil
			}
		},
		FlagValues: map[string][]string{"pegs": {"4", "8"}},
		Complete: func(operands []string) []string {
			if len(operands) > 0 {
				return []string{"after-" + operands[0]}
			}
			return []string{"dome", "ridge", "red\x1b[31m", "two\nlines"}
		},
	}, {
		Name: "panic", Hidden: true, Setup: plain(func(*Env) error { panic("a pole broke") }),
	}, {
		Name: "refuse", Summary: "say no", Setup: plain(func(*Env) error { return hint.Add(errors.New("too \x1b[2Jwindy"), "wait") }),
	}}}
}

func run(args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = sample().Run(args, strings.NewReader(""), &out, &errs)
	return status, out.String(), errs.String()
}

func TestRun(t *testing.T) {
	for _, c := range []struct {
		line           string
		status         int
		stdout, stderr string
	}{
		{"pitch dome --pegs 6", 0, "dome with 6\n", ""},
		{"pitch -- --pegs", 0, "--pegs with 4\n", ""},
		{"--version", 0, "tent 0.", ""},
		{"help pitch", 0, "--pegs NUMBER  use this number of pegs (default 4)", ""},
		{"completion zsh", 0, "#compdef tent\n", ""},
		{"completion csh", 1, "", "usage: tent completion bash|zsh|fish"},
		{"pitch", 1, "", "tent: hint: usage: tent pitch NAME\n"},
		{"pitch a --nails", 1, "", "unknown flag --nails"},
		{"pitchh", 1, "", `the nearest is "pitch"`},
		{"Erect", 1, "", "tent: hint: tent pitch puts one up\n"},
		{"--help", 0, "--version\n\nMind the wind.\n\nCommands:", ""},
		{"refuse", 1, "", "windy\ntent: hint: wait\n"},
		{"panic", 1, "", "internal fault: a pole broke"},
	} {
		status, stdout, stderr := run(strings.Fields(c.line)...)
		has := func(got, want string) bool { return strings.Contains(got, want) && (want != "" || got == "") }
		if status != c.status || !has(stdout, c.stdout) || !has(stderr, c.stderr) || strings.Contains(stderr, "\x1b") {
			t.Errorf("%s: exit %d, stdout %q, stderr %q", c.line, status, stdout, stderr)
		}
	}
}

func TestComplete(t *testing.T) {
	for line, want := range map[string]string{
		"p":                 "pitch\tput one up\n",
		"help r":            "refuse\tsay no\n",
		"--v":               "--version\tprint the version\n",
		"pitch ":            "dome\nridge\n",
		"pitch --quick r":   "ridge\n",
		"pitch --pegs ":     "4\n8\n",
		"pitch --pegs=8":    "--pegs=8\n",
		"pitch --pegs =":    "4\n8\n",
		"pitch --pegs = 8":  "8\n",
		"pitch --nails ":    "",
		"pitch --pegs 3 d":  "dome\n",
		"pitch dome ":       "after-dome\n",
		"pitch dome --p":    "--pegs\tuse this number of pegs\n",
		"refuse ":           "",
		"nothing ":          "",
		"completion z":      "zsh\n",
		"completion bash z": "",
	} {
		status, got, stderr := run(append([]string{"__complete"}, strings.Split(line, " ")...)...)
		if got != want || status != 0 || stderr != "" {
			t.Errorf("%q: got %q, exit %d, stderr %q; want %q", line, got, status, stderr, want)
		}
	}
}
