package consent

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

// camp recognises a vx camp that starts a run, which only the person may, or that also ships it.
func camp(words []shell.Word) []Need {
	const options = "--prompt= --base= --harness= --model= --thinking= --auto= --budget= --escalate= --ship --tmux --adopt --no-phone"
	args := shell.Grammar{Options: options, Exact: true, SingleDash: true}.Parse(words)
	// A lone "$name" is taken for a name. Several words of unknown text, as in $FLAGS, may be both flags.
	mayHideFlags := slices.ContainsFunc(args.Unsure, func(unsure shell.Unsure) bool {
		if values := unsure.Word.Values; len(values) > 0 {
			return slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, "-auto") })
		}
		return unsure.Word.Many && mayBe(unsure.Word, "--auto")
	})
	switch {
	case args.Has("--ship") || (args.Has("--auto") && len(args.Unsure) > 0):
		return []Need{{What: RunsAndShips}}
	case args.Has("--auto"):
		return []Need{{What: Runs}}
	case mayHideFlags:
		return []Need{{What: Unknown}}
	}
	return nil
}
