// Package program reads the command lines of the few programs that several guards look into.
// It says what a command asks for; whether that may run is for each guard to say.
package program

import (
	"strings"

	"marchas/internal/shell"
)

// Name returns the program that a word names, without folder, version or letter case: python for
// /usr/bin/python3.12, vercel for vercel@latest, vx for "$HOME/bin/VX.exe". It returns "" if
// that is only known at run time. macOS and Windows would run GIT as git.
func Name(word shell.Word) string {
	name := word.Text
	at := strings.LastIndexAny(name, `/\`)
	if word.Kind != shell.Literal {
		name = strings.TrimSuffix(name, `"`)
		if at < 0 || strings.ContainsAny(name[at:], "$`)}*?") {
			return ""
		}
	}
	name, _, _ = strings.Cut(strings.ToLower(name[at+1:]), "@")
	name = strings.TrimSuffix(name, ".exe")
	if bare := strings.TrimRight(name, "0123456789."); shell.Among(bare, "python pip") {
		return bare
	}
	return name
}
