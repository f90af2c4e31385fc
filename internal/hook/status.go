package hook

import (
	"time"

	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
)

// Status is how one session stands.
type Status struct {
	SessionID string    `json:"session_id"`
	Host      string    `json:"host"`
	Cwd       string    `json:"cwd"`
	Gear      string    `json:"gear"`
	Effort    string    `json:"effort"` // why the effort is what it is
	Manual    bool      `json:"manual"`
	Agent     string    `json:"agent"`
	ReadOnly  bool      `json:"read_only"`
	ShiftedAt time.Time `json:"shifted_at,omitzero"`
	Band      string    `json:"band"`
}

// StatusOf describes a session and changes nothing. The error is that of a record that can't be read.
func StatusOf(id session.ID) (Status, error) {
	c, err := look(id)
	return Status{
		SessionID: string(id), Host: c.ev.Host, Cwd: c.ev.Cwd,
		Gear: c.gear().Name, Effort: c.gear().Explain(c.request()), Manual: c.rec.Manual,
		Agent: c.rec.Agent, ReadOnly: c.rec.Active.ReadOnly, ShiftedAt: c.rec.ShiftedAt, Band: c.bandLine(),
	}, err
}

// StatusLine is the band for a host's status line. It shows even where the config turns the band off.
func StatusLine(id session.ID) string {
	c, _ := look(id) // a session whose record can't be read runs in medium
	s := c.settings()
	s.user.Band = true
	c.settings = func() settings { return s }
	return c.bandLine()
}

func look(id session.ID) (*call, error) {
	record, err := id.Load()
	host := record.Host
	if host == "" {
		host = event.Claude
	}
	c := newCall(&event.Event{Name: event.Refresh, SessionID: string(id), Cwd: record.Cwd, Host: host})
	if !record.Expired(c.now) || record.Restricted() {
		c.rec = record
	}
	return c, err
}
