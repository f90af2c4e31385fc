package qr

import (
	"image"
	"image/draw"
	"strings"
	"testing"

	goqr "github.com/piglig/go-qr"
)

func TestDrawingScansAndFitsATerminal(t *testing.T) {
	const address, scale = "https://ntfy.example/hwip-0123456789abcdef0123456789abcdef", 8
	lines, err := Lines(address)
	if err != nil || len(lines) > 20 {
		t.Fatalf("%d lines, %v", len(lines), err)
	}
	screen := image.NewGray(image.Rect(0, 0, len([]rune(lines[0]))*scale, len(lines)*2*scale))
	for row, line := range lines {
		for x, block := range []rune(line) {
			for half, lit := range []string{"█▀", "█▄"} {
				if y := 2*row + half; strings.ContainsRune(lit, block) {
					draw.Draw(screen, image.Rect(x*scale, y*scale, (x+1)*scale, (y+1)*scale), image.White, image.Point{}, draw.Src)
				}
			}
		}
	}
	if got, err := goqr.Decode(screen); err != nil || got != address {
		t.Errorf("scans as %q, %v", got, err)
	}
}
