package auto

import "slices"

// GreenTip returns the last commit of a run that has ended green. Of any other it says why it has not.
//
// Green means that the run came to its end by itself or by its deadline, had a verifier, and committed
// the last unit that it tried.
func (r *Run) GreenTip() (commit, whyNot string) {
	tried := slices.DeleteFunc(slices.Clone(r.Units), func(u Unit) bool { return u.Skipped != "" && u.Ref == "" && len(u.Reds) == 0 })
	switch {
	case !r.Stopped.IsZero() || r.Reason == Died:
		return "", "the run was cut short: " + r.Reason
	case len(tried) == 0:
		return "", "the run committed nothing"
	case tried[len(tried)-1].Commit == "":
		return "", "the run did not commit its last unit, " + tried[len(tried)-1].Title
	case len(r.Verifier) == 0:
		return "", "the run had no verifier"
	}
	return tried[len(tried)-1].Commit, ""
}
