package unattended

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

// inlineCode looks in an interpreter's one-liner for the plainest ways to write a file.
func (j *judge) inlineCode(code string) {
	if !j.spendOn(code) {
		return
	}
	for _, own := range j.OwnDirs {
		if strings.Contains(code, strings.TrimPrefix(own, j.Home+"/")) {
			j.never(touchesOwn)
		}
	}
	// Every second piece is a string, between the code before it and the code after.
	pieces := strings.Split(strings.ReplaceAll(code, "'", `"`), `"`)
	for i := 1; i+1 < len(pieces); i += 2 {
		if writesTo(pieces[i-1], strings.Join(pieces[i+1:min(i+3, len(pieces))], `"`)) {
			for _, name := range j.from(pieces[i]) {
				j.write(name)
			}
		}
	}
}

// writesTo reports whether the code around a string uses it as a file to change.
func writesTo(before, after string) bool {
	before, after = strings.TrimRight(before, " "), strings.ReplaceAll(after, " ", "")
	startsWith := func(starts ...string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(after, start) })
	}
	function, isCall := strings.CutSuffix(before, "(")
	function = function[strings.LastIndexAny(function, ". ;(=\n")+1:]
	switch {
	case !isCall: // awk's print > "file"
		return strings.HasSuffix(before, ">") && strings.Contains(before, "print")
	case function == "open":
		return startsWith(`,"w`, `,"a`, `,"x`, `,mode="w`, `,mode="a`)
	case function == "Path":
		return startsWith(").write_", ").unlink", ").touch", ").mkdir")
	}
	return shell.Among(strings.TrimSuffix(function, "Sync"), "rmtree unlink rm rmdir rm_rf mkdir makedirs writeFile appendFile file_put_contents") ||
		strings.HasSuffix(before, "os.remove(")
}
