package tool

// Decision is a guard's answer. A later one is stricter, and wins.
type Decision int

// The decisions.
const (
	Pass  Decision = iota // no opinion: the host's own rules apply
	Allow                 // run it unasked
	Ask                   // the host asks the person
	Deny
)

// Ruling is a decision with its reason. The zero Ruling is a pass.
type Ruling struct {
	Decision Decision
	Reason   string
}

// Refuse is a denial for the reason given.
func Refuse(reason string) Ruling { return Ruling{Deny, reason} }

// Strictest returns the stricter of two rulings, the first if they are equal.
func Strictest(a, b Ruling) Ruling {
	if b.Decision > a.Decision {
		return b
	}
	return a
}
