package unattended

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

// inlineCode looks in an interpreter's one-liner for the plainest ways to write a file or to send data.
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
				if j.write(name); deletes(pieces[i-1]) {
					j.remove(name, true)
				}
			}
		}
		isAddress := strings.HasPrefix(pieces[i], "http://") || strings.HasPrefix(pieces[i], "https://")
		if isAddress && sendsTo(pieces[i-1], pieces[i+1:min(i+7, len(pieces))]) && !isLoopback(hostOf(shell.Lit(pieces[i]))) {
			j.grant(sendsData)
		}
	}
}

// deletes reports whether the code before a string is a call that removes that path.
func deletes(before string) bool {
	names := words(before)
	return len(names) > 0 && shell.Among(strings.TrimSuffix(names[len(names)-1], "sync"), "rmtree unlink rm remove")
}

// sendsTo reports whether the code around an address is a request that changes something:
// requests.post(ADDRESS) or fetch(ADDRESS, {method: "POST"}).
func sendsTo(before string, after []string) bool {
	const methods = "post put patch delete"
	function, isCall := strings.CutSuffix(strings.TrimRight(before, " f"), "(")
	function = function[strings.LastIndexAny(function, ". ;(=\n")+1:]
	namesMethod := slices.ContainsFunc(after, func(piece string) bool { return shell.Among(strings.ToLower(piece), methods) })
	return isCall && (shell.Among(function, methods) || (shell.Among(function, "fetch Request") && namesMethod))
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
