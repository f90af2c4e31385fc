package cli_test

import (
	"strings"
	"testing"

	"marchas/internal/cmd/autocmd"
	"marchas/internal/cmd/cli"
	"marchas/internal/cmd/vxcmd"
)

func TestANewcomersGuessLeadsToTheRightCommand(t *testing.T) {
	programs := map[string]cli.Program{"vx": vxcmd.Program(), "hwip-auto": autocmd.Program()}
	for line, want := range map[string]string{
		"vx new login":            "vx camp NAME",
		"vx list":                 "vx status",
		"vx rm login":             "vx strike ID",
		"vx merge login":          "vx land ID",
		"vx lnad login":           `the nearest is "land"`,
		"vx camp a --effort high": "--thinking EFFORT",
		"vx camp a --host pi":     "--harness HOST",
		"hwip-auto 2h fix it":     "type /hwip-auto 2h TASK",
		"hwip-auto start":         "type /hwip-auto 2h TASK",
		"hwip-auto staus":         `the nearest is "status"`,
	} {
		words := strings.Fields(line)
		var output strings.Builder
		if status := programs[words[0]].Run(words[1:], nil, &output, &output); status != cli.ExitFailure || !strings.Contains(output.String(), want) {
			t.Errorf("%s: exit %d, and %q lacks %q", line, status, output.String(), want)
		}
	}
}
