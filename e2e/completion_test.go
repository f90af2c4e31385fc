package e2e

import (
	"testing"

	"marchas/e2e/harness"
)

func TestShellsCompleteCommandsFlagsAndTasks(t *testing.T) {
	for _, shell := range []struct {
		name  string
		line  []string
		start string
	}{
		{"bash", []string{"bash", "--rcfile", "start"}, "PS1='ready> '\nsource ~/.local/share/bash-completion/completions/vx\n"},
		{"zsh by eval", []string{"zsh", "-d"}, "PS1='ready> '\nautoload -U compinit && compinit -u\neval \"$(vx completion zsh)\"\n"},
		{"zsh by fpath", []string{"zsh", "-d"}, "PS1='ready> '\nfpath=(~/.local/share/zsh/site-functions $fpath)\nautoload -U compinit && compinit -u\n"},
		{"fish", []string{"fish", "--init-command", "source start"}, "function fish_prompt; printf 'ready> '; end\nset fish_autosuggestion_enabled 0\n"},
	} {
		t.Run(shell.name, func(t *testing.T) {
			w := harness.New(t)
			w.Hide("claude")
			w.Hide("pi")
			w.Must("marchas-hook", "install")
			w.AddPath(w.Path("~/.local/bin"))
			w.Must("vx", "camp", "fix-login")
			task := w.Must("sh", "-c", "vx __complete land '' | head -n 1")
			wantText(t, w.Must("vx", "status"), task)
			w.Write("start", shell.start)
			w.Write("~/.zshrc", shell.start)
			// Without this folder, fish starts a long job that reads every manual page.
			w.Write("~/.cache/fish/generated_completions/.keep", "")

			term := w.Terminal("", shell.line...)
			term.WaitFor("ready>")
			for _, step := range [][2]string{{"vx stri", "vx strike"}, {task[:3], "vx strike " + task}, {"--disc", "vx strike " + task + " --discard"}} {
				term.Type(step[0])
				term.Key("Tab")
				term.WaitFor("ready> " + step[1])
			}
			for _, step := range [][2]string{{"vx camp --harness op", "encode"}, {"vx camp --thinking=xh", "igh"}} {
				term.Key("C-u")
				term.Type(step[0])
				term.Key("Tab")
				term.WaitFor("ready> " + step[0] + step[1])
			}
		})
	}
}
