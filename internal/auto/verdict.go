package auto

import "slices"

// Verdict is what a result of the verifier means for its unit.
type Verdict string

// The verdicts.
const (
	Green    Verdict = "green"
	Red      Verdict = "red"
	ThirdRed Verdict = "reverted"
	Flaky    Verdict = "flaky"
)

// Judge records the verifier's result on a tree. A result that flips on the
// same tree is flaky, and gives back the attempts spent on that tree.
func (u *Unit) Judge(tree string, passed bool) Verdict {
	switch {
	case passed && u.Failed(tree), !passed && u.Green == tree:
		u.Reds = slices.DeleteFunc(u.Reds, func(red string) bool { return red == tree })
		return Flaky
	case passed:
		u.Green = tree
		return Green
	}
	if u.Reds = append(u.Reds, tree); len(u.Reds) >= MaxReds {
		return ThirdRed
	}
	return Red
}

// Failed reports whether the verifier was red on that tree.
func (u *Unit) Failed(tree string) bool { return slices.Contains(u.Reds, tree) }
