package main

import (
	"cmp"
	"fmt"
	"html"
	"strings"
)

// A cell is one character of the screen, with CSS colours or none.
type cell struct {
	char       rune
	ink, paper string
}

// parse reads tmux's capture, of whose escapes only 24-bit colours matter here.
func parse(capture string) [][]cell {
	lines := [][]cell{nil}
	var pen cell
	for piece := range strings.SplitSeq("m"+capture, "\x1b[") {
		code, text, _ := strings.Cut(piece, "m")
		switch {
		case strings.HasPrefix(code, "38;2;"):
			pen.ink = rgb(code)
		case strings.HasPrefix(code, "48;2;"):
			pen.paper = rgb(code)
		case code == "39":
			pen.ink = ""
		case code == "49":
			pen.paper = ""
		case code == "0":
			pen = cell{}
		}
		for _, pen.char = range text {
			if pen.char == '\n' {
				lines = append(lines, nil)
			} else {
				lines[len(lines)-1] = append(lines[len(lines)-1], pen)
			}
		}
	}
	return lines
}

func rgb(code string) string { return "rgb(" + strings.ReplaceAll(code[len("38;2;"):], ";", ",") + ")" }

func textOf(cells []cell) string {
	var text strings.Builder
	for _, c := range cells {
		text.WriteRune(c.char)
	}
	return strings.TrimSpace(text.String())
}

// draw places every character by itself, so that the columns hold in any font.
func draw(lines [][]cell) string {
	const width, height, margin = 9, 20, 16
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="15" xml:space="preserve">
<rect width="100%%" height="100%%" rx="8" fill="#1b1b1b"/>
`, columns*width+2*margin, len(lines)*height+2*margin)
	for row, line := range lines {
		for start, end := 0, 0; start < len(line); start = end {
			first, top := line[start], margin+row*height
			var places, text []string
			for ; end < len(line) && line[end].ink == first.ink && line[end].paper == first.paper; end++ {
				places = append(places, fmt.Sprint(margin+end*width))
				text = append(text, html.EscapeString(string(line[end].char)))
			}
			if first.paper != "" {
				fmt.Fprintf(&svg, "<rect x=%q y=\"%d\" width=\"%d\" height=\"%d\" fill=%q/>\n", places[0], top, len(places)*width, height, first.paper)
			}
			if textOf(line[start:end]) != "" {
				fmt.Fprintf(&svg, "<text x=%q y=\"%d\" fill=%q>%s</text>\n", strings.Join(places, " "), top+15, cmp.Or(first.ink, "#e6e6e6"), strings.Join(text, ""))
			}
		}
	}
	// Few fonts have these two, so each gives way to its look-alike.
	return strings.NewReplacer("⎿", "└", "⏵", "▸").Replace(svg.String()) + "</svg>\n"
}
