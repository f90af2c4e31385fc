// Package console prints for the person at a terminal: results on stdout, progress and warnings on stderr.
package console

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
)

// Console is where a command prints.
type Console struct {
	Program string // starts each line on stderr
	Stdout  io.Writer
	Stderr  io.Writer
}

// Printf writes a result to stdout as it is: pass others' text through text.Plain or text.Line.
func (c Console) Printf(format string, args ...any) { _, _ = fmt.Fprintf(c.Stdout, format, args...) }

// JSON writes a result to stdout as indented JSON.
func (c Console) JSON(value any) error {
	encoder := json.NewEncoder(c.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// Progress writes one line to stderr, with terminal escapes spelled out.
func (c Console) Progress(format string, args ...any) { c.say("", fmt.Sprintf(format, args...)) }

// Warn is Progress for something that went wrong without stopping the command.
func (c Console) Warn(format string, args ...any) {
	c.say(Paint(c.Stderr, Yellow, "warning:")+" ", fmt.Sprintf(format, args...))
}

// Error writes an error and its hints to stderr.
func (c Console) Error(err error) {
	c.say(Paint(c.Stderr, Red, "error:")+" ", err.Error())
	for _, next := range hint.All(err) {
		c.say("hint: ", next)
	}
}

func (c Console) say(label, message string) {
	_, _ = fmt.Fprintf(c.Stderr, "%s: %s%s\n", c.Program, label, text.Plain(message))
}

// Style is a terminal colour or weight.
type Style string

// The styles that messages use.
const (
	Bold   Style = "1"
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
