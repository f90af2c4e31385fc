package config

import (
	"cmp"

	"marchas/internal/host"
	"marchas/internal/host/effort"
)

// Ship says who reviews a change, and whose comments a fixer acts on.
type Ship struct {
	Reviewer
	// Hosts has the reviewer of one host's tasks, since each has its own names for models.
	Hosts map[string]Reviewer `toml:"hosts"`
	// TrustedAuthors are logins whose review comments count, although they have no write access.
	TrustedAuthors []string `toml:"trusted_authors"`
}

// Reviewer is the model and the effort of a review. What is empty is left to ship.
type Reviewer struct {
	Model  string       `toml:"reviewer_model"`
	Effort effort.Level `toml:"reviewer_effort" oneof:"off minimal low medium high xhigh max"`
}

// ReviewerIn returns the reviewer of a host's tasks. Each key of the host's own replaces the general one.
func (s Ship) ReviewerIn(h *host.Host) Reviewer {
	for name, own := range s.Hosts {
		if host.Named(name) == h {
			return Reviewer{Model: cmp.Or(own.Model, s.Model), Effort: cmp.Or(own.Effort, s.Effort)}
		}
	}
	return s.Reviewer
}
