package main

import (
	"cmp"
	"fmt"
	"html"
	"strings"
	"time"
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

// A frame is one screen, and how long it stays.
type frame struct {
	lines [][]cell
	stays time.Duration
}

// The size of a character, and the space around the screen, in pixels.
const width, height, margin = 9, 20, 16

// animate lays the frames below one another, and moves that strip past a window
// with CSS, since GitHub runs no script in an image. A viewer that does not
// animate, or whose user has asked for less motion, shows the last frame.
func animate(frames []frame, caption string) string {
	var total, elapsed time.Duration
	for _, f := range frames {
		total += f.stays
	}
	var keyframes, shapes, strip strings.Builder
	ids := map[string]int{} // most lines are in many frames, and are drawn once
	for i, f := range frames {
		fmt.Fprintf(&keyframes, "%.2f%%{transform:translateY(%dpx)}\n", 100*elapsed.Seconds()/total.Seconds(), -i*rows*height)
		elapsed += f.stays
		for row, line := range f.lines {
			shape := draw(line)
			if shape == "" {
				continue
			}
			if ids[shape] == 0 {
				ids[shape] = len(ids) + 1
				fmt.Fprintf(&shapes, "<g id=\"l%d\">%s</g>\n", ids[shape], shape)
			}
			fmt.Fprintf(&strip, `<use href="#l%d" y="%d"/>`, ids[shape], (i*rows+row)*height)
		}
		strip.WriteString("\n")
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" font-family="Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="15">
<style>
@media (prefers-reduced-motion:no-preference){#strip{animation:play %.1[3]fs step-end infinite}}
@keyframes play{
%[4]s}
</style>
<defs>
%[5]s</defs>
<rect width="100%%" height="100%%" rx="8" fill="#1b1b1b"/>
<svg x="%[6]d" y="%[6]d" height="%[7]d"><g id="strip" transform="translate(0 %[8]d)">
%[9]s</g></svg>
<text x="%[10]d" y="%[11]d" text-anchor="end" font-size="12" fill="#8a8a8a">%[12]s</text>
</svg>
`, columns*width+2*margin, (rows+1)*height+2*margin, total.Seconds(), &keyframes, &shapes,
		margin, rows*height, -(len(frames)-1)*rows*height, &strip,
		columns*width+margin, (rows+1)*height+margin, html.EscapeString(caption))
}

// draw places every character by itself, so that the columns hold in any font.
func draw(line []cell) string {
	var svg strings.Builder
	for start, end := 0, 0; start < len(line); start = end {
		first := line[start]
		var places, text []string
		for ; end < len(line) && line[end].ink == first.ink && line[end].paper == first.paper; end++ {
			places = append(places, fmt.Sprint(end*width))
			text = append(text, html.EscapeString(string(line[end].char)))
		}
		if first.paper != "" {
			fmt.Fprintf(&svg, `<rect x="%d" width="%d" height="%d" fill=%q/>`, start*width, (end-start)*width, height, first.paper)
		}
		if textOf(line[start:end]) != "" {
			fmt.Fprintf(&svg, `<text x=%q y="15" fill=%q xml:space="preserve">%s</text>`, strings.Join(places, " "), cmp.Or(first.ink, "#e6e6e6"), strings.Join(text, ""))
		}
	}
	// Few fonts have these two, so each gives way to its look-alike.
	return strings.NewReplacer("⎿", "└", "⏵", "▸").Replace(svg.String())
}
