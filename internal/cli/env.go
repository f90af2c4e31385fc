package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"marchas/internal/text"
)

// Env is what a command works with.
type Env struct {
	Program string
	Args    []string // the operands, without flags
	Stdin   io.Reader
	Stdout  io.Writer
	Stderr  io.Writer
}

// Operands is a usage error unless the command got between least and most operands.
func (e *Env) Operands(least, most int) error {
	switch {
	case len(e.Args) < least:
		return Usagef("an argument is missing")
	case len(e.Args) > most:
		return Usagef("unexpected argument %q", e.Args[most])
	}
	return nil
}

// Printf writes a result to stdout as it is: pass others' text through text.Plain or text.Line.
func (e *Env) Printf(format string, args ...any) { _, _ = fmt.Fprintf(e.Stdout, format, args...) }

// JSON writes a result to stdout as indented JSON.
func (e *Env) JSON(value any) error {
	encoder := json.NewEncoder(e.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// Progress writes one line to stderr, with terminal escapes spelled out.
func (e *Env) Progress(format string, args ...any) { e.say("", fmt.Sprintf(format, args...)) }

// Warn is Progress for something that went wrong without stopping the command.
func (e *Env) Warn(format string, args ...any) {
	e.say(Paint(e.Stderr, Yellow, "warning:")+" ", fmt.Sprintf(format, args...))
}

func (e *Env) say(label, message string) {
	_, _ = fmt.Fprintf(e.Stderr, "%s: %s%s\n", e.Program, label, text.Plain(message))
}

// Style is a terminal colour or weight.
type Style string

// The styles that messages use.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// IsTerminal reports whether stream, a reader or a writer, is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Paint styles s if w is a terminal and NO_COLOR is not set.
func Paint(w io.Writer, style Style, s string) string {
	if os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || !IsTerminal(w) {
		return s
	}
	return "\x1b[" + string(style) + "m" + s + "\x1b[0m"
}
