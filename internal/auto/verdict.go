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

// Attempt is one run of the verifier on a unit.
type Attempt struct {
	Tree   string
	Passed bool
	// Before and After are fingerprints of the tree and of what else the checks may depend on,
	// taken around them. After is empty if the result says nothing about the next.
	Before, After string
}

// Judge records an attempt. A result that flips though nothing has happened since
// the last one is flaky, and gives back the attempts spent on that tree.
func (u *Unit) Judge(a Attempt) Verdict {
	flipped := a.Passed != (u.Green == a.Tree)
	undisturbed := u.Undisturbed != "" && u.Undisturbed == a.Before
	u.Green, u.Undisturbed = "", a.After
	if a.Passed || (flipped && undisturbed) {
		u.Reds = slices.DeleteFunc(u.Reds, func(red string) bool { return red == a.Tree })
	}
	switch {
	case flipped && undisturbed:
		return Flaky
	case a.Passed:
		u.Green = a.Tree
		return Green
	}
	if u.Reds = append(u.Reds, a.Tree); len(u.Reds) >= MaxReds {
		return ThirdRed
	}
	return Red
}

// Failed reports whether the verifier was red on that tree.
func (u *Unit) Failed(tree string) bool { return slices.Contains(u.Reds, tree) }

// noteRepair notes a call between two attempts that may mend something outside the
// checkout, as starting a database does. It reports whether the run must be stored.
func (r *Run) noteRepair(act Act) bool {
	u := r.OpenUnit()
	if u == nil || u.Undisturbed == "" || slices.Contains(r.Verifier, act.Key) || act.OnlyReads() {
		return false
	}
	u.Undisturbed = ""
	return true
}
