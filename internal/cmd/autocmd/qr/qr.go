// Package qr draws a QR code in a terminal.
package qr

import (
	"strings"

	goqr "github.com/piglig/go-qr"
)

// Colours is the terminal style, white on black, in which the code is the right
// way round whatever the theme. Without it, a dark theme is assumed.
const Colours = "97;40"

// margin is the light border, in modules. The standard's four would push the
// code off a 24-line terminal, and phones read two.
const margin = 2

// Lines returns the code for content, two rows of modules to a line.
func Lines(content string) ([]string, error) {
	code, err := goqr.EncodeText(content, goqr.Low)
	if err != nil {
		return nil, err
	}
	dark := func(x, y int) int {
		if min(x, y) >= 0 && max(x, y) < code.Size() && code.Module(x, y) {
			return 1
		}
		return 0
	}
	blocks := []rune("█▄▀ ")
	var lines []string
	for y := -margin; y < code.Size()+margin; y += 2 {
		var line strings.Builder
		for x := -margin; x < code.Size()+margin; x++ {
			line.WriteRune(blocks[dark(x, y)+2*dark(x, y+1)])
		}
		lines = append(lines, line.String())
	}
	return lines, nil
}
