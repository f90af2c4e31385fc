package usage

import (
	"slices"

	"marchas/internal/sys/store"
)

const (
	// mostChildren is how many children are remembered.
	mostChildren = 64
	// mostCombined is how many of the latest are tried in every combination.
	mostCombined = 12
)

// child is what a subagent's session has reported on behalf of ours, response by response.
// The tool that started it may report the same again, as one sum for one or several children.
type child struct {
	ID string `json:"id"`
	Tokens
}

func (l *ledger) noteChild(id string, tokens Tokens) {
	at := slices.IndexFunc(l.Children, func(c child) bool { return c.ID == id })
	if at < 0 {
		l.Children = store.AppendKeeping(l.Children, child{ID: id}, mostChildren)
		at = len(l.Children) - 1
	}
	l.Children[at].Tokens = l.Children[at].plus(tokens)
}

// settleChildren reports whether some children together have reported exactly these tokens, and forgets them if so.
func (l *ledger) settleChildren(reported Tokens) bool {
	count := len(l.Children)
	// Bit n of a choice stands for the child that is n places before the last.
	choices := []uint64{1<<count - 1}
	for n := range count {
		choices = append(choices, 1<<n)
	}
	for choice := range uint64(1) << min(count, mostCombined) {
		choices = append(choices, choice)
	}
	for _, choice := range choices {
		var sum Tokens
		var rest []child
		for at, c := range l.Children {
			if choice&(1<<(count-1-at)) != 0 {
				sum = sum.plus(c.Tokens)
			} else {
				rest = append(rest, c)
			}
		}
		if choice != 0 && sum == reported {
			l.Children = rest
			return true
		}
	}
	return false
}
