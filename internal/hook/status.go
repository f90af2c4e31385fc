package hook

import (
	"time"

	"marchas/internal/config"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/facts"
	"marchas/internal/hook/gearhook"
	"marchas/internal/hook/session"
	"marchas/internal/hook/view"
	"marchas/internal/host"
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
	d, err := look(id)
	g := gearhook.Gear(d)
	return Status{
		SessionID: string(id), Host: d.Event.Host.Name, Cwd: d.Event.Cwd,
		Gear: g.Name, Effort: g.Explain(gearhook.Request(d)), Manual: d.Record.Manual,
		Agent: d.Record.Agent, ReadOnly: d.Record.Active.ReadOnly, ShiftedAt: d.Record.ShiftedAt, Band: view.BandLine(d),
	}, err
}

// StatusLine is the band for a host's status line. It shows even where the config turns the band off.
func StatusLine(id session.ID) string {
	d, _ := look(id) // a session whose record can't be read runs in medium
	settings := d.Facts.Settings()
	settings.User.Band = true
	d.Facts.Settings = func() facts.Settings { return settings }
	return view.BandLine(d)
}

// ConfigProblems lists what is wrong in the config files that apply in a folder.
func ConfigProblems(cwd string) []config.Problem {
	return newDecision(&event.Common{Cwd: cwd}).Facts.Settings().Problems()
}

func look(id session.ID) (*decision.Decision, error) {
	record, err := id.Load()
	d := newDecision(&event.Common{SessionID: string(id), Cwd: record.Cwd, Host: host.Named(record.Host)})
	if !record.Expired(d.Now) || record.Restricted() {
		d.Record = record
	}
	return d, err
}
