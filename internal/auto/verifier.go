package auto

import (
	"strings"

	"marchas/internal/sys/text"
)

// Gate names what decides that a unit is green.
func (r *Run) Gate() string {
	if len(r.Verifier) == 0 {
		return `none found, so "it builds or runs" is the gate`
	}
	return strings.Join(r.Verifier, "; ")
}

// AdoptVerifier takes the checks that the opening question showed.
func (r *Run) AdoptVerifier(terms *Run) { r.Verifier = terms.Verifier }

// VerifierAtStart is what the opening question says of the verifier.
func (r *Run) VerifierAtStart() string { return r.Gate() }

func (r *Run) verifierForModel() string {
	lines := "Verifier: " + r.Gate() + "\n"
	if r.Stage == Opening {
		lines += "If the CI configuration runs further checks, propose them in hwip_start's \"verify\".\n"
	}
	return lines
}

func (r *Run) verifierForReport() string { return "Verifier: " + text.Line(r.Gate()) + "\n" }
