package usage

import (
	"maps"
	"slices"

	"marchas/internal/sys/money"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

// mostMeters is how many processes of one session are remembered.
const mostMeters = 8

// Reading is a host's running totals just after a response, where it does not price each one.
type Reading struct {
	Process int // each process on a session keeps totals of its own
	Session Sum
	// Subagents are the parts of that which running subagents have spent, by id. Of is the one that got the response.
	Subagents map[string]Sum
	Of        string
}

// Sum is a running total. Guessed is true once it includes a model whose price the host does not know.
type Sum struct {
	Cost    money.Dollars `json:"cost_usd"`
	Guessed bool          `json:"guessed,omitempty"`
}

// meter is how much of one process's totals has been counted.
type meter struct {
	Process int `json:"process"`
	Sum
	Subagents map[string]money.Dollars `json:"subagents,omitempty"`
}

// StartMeter notes the total with which a host has loaded a session. It was counted before, or in a fork's parent.
func StartMeter(session string, reading Reading) error {
	if reading.Session.Cost == 0 && paths.Missing(file(session).Path) {
		return nil
	}
	_, err := update(file(session), func(l *ledger) {
		m := l.meterOf(reading.Process)
		*m = meter{Process: reading.Process, Sum: reading.Session, Subagents: map[string]money.Dollars{}}
		for id, own := range reading.Subagents {
			m.Subagents[id] = own.Cost
		}
	})
	return err
}

func (l *ledger) meterOf(process int) *meter {
	at := slices.IndexFunc(l.Meters, func(m meter) bool { return m.Process == process })
	if at < 0 {
		l.Meters = store.AppendKeeping(l.Meters, meter{Process: process}, mostMeters)
		at = len(l.Meters) - 1
	}
	return &l.Meters[at]
}

// read prices a response by the growth of the totals. A subagent's has its own total, since several may
// end together. Any other gets all the growth that is no running subagent's, so the sum is always the host's.
func (l *ledger) read(r Response) Counts {
	m, reading, counts := l.meterOf(r.Reading.Process), r.Reading, r.Counts
	if m.Subagents == nil {
		m.Subagents = map[string]money.Dollars{}
	}
	growthOf := func(id string) money.Dollars { return max(0, reading.Subagents[id].Cost-m.Subagents[id]) }

	own, listed := reading.Subagents[reading.Of]
	guessed := own.Guessed
	if listed {
		counts.Cost = growthOf(reading.Of)
		m.Subagents[reading.Of] += counts.Cost
	} else {
		counts.Cost = reading.Session.Cost - m.Cost
		for id := range reading.Subagents {
			counts.Cost -= growthOf(id)
		}
		counts.Cost = max(0, counts.Cost)
		// The host's mark stays for the rest of the session, so only its coming names a model.
		wasGuessed := slices.ContainsFunc(l.Rows, func(row Row) bool { return row.Model == r.Model && row.Guessed > 0 })
		guessed = reading.Session.Guessed && (!m.Guessed || wasGuessed)
	}
	m.Cost, m.Guessed = m.Cost+counts.Cost, reading.Session.Guessed
	m.forgetEnded(reading)

	if counts.Cost > 0 {
		counts.Priced = counts.Requests
	}
	if guessed {
		counts.Guessed = counts.Priced
	}
	return counts
}

// forgetEnded keeps the file small. It waits until there are many, since a subagent that is woken comes back with its total.
func (m *meter) forgetEnded(reading *Reading) {
	const many = 200
	if len(m.Subagents) > many {
		maps.DeleteFunc(m.Subagents, func(id string, _ money.Dollars) bool { return reading.Subagents[id] == Sum{} })
	}
}
