package local

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

// Ntfy is the ntfy channel's settings.
type Ntfy struct {
	Server   string `json:"server"`
	Topic    string `json:"topic"`     // questions and notices
	TapTopic string `json:"tap_topic"` // what buttons post
	SayTopic string `json:"say_topic"` // free text
	Token    string `json:"token,omitempty"`
}

const maxTopic = 64

// NewNtfy names the reply topics after the questions' one, so that a server's
// access rules can be written before the channel is set up.
func NewNtfy(server, topic, token string) Ntfy {
	stem := topic[:min(len(topic), maxTopic-len("-tap"))]
	n := Ntfy{Server: server, Topic: topic, TapTopic: stem + "-tap", SayTopic: stem + "-say", Token: token}
	// A name of the greatest length may end in either suffix already.
	switch topic {
	case n.TapTopic:
		n.TapTopic = stem + "_tap"
	case n.SayTopic:
		n.SayTopic = stem + "_say"
	}
	return n
}

// Validate checks all but the server's address.
func (n Ntfy) Validate() error {
	switch {
	case !IsName(n.Topic, maxTopic) || !IsName(n.TapTopic, maxTopic) || !IsName(n.SayTopic, maxTopic):
		return fmt.Errorf("a topic must be 1 to %d letters, digits, '-' and '_'", maxTopic)
	case n.Topic == n.TapTopic || n.Topic == n.SayTopic || n.TapTopic == n.SayTopic:
		return errors.New("the three topics must differ")
	case n.Token != "" && !IsName(n.Token, 256):
		return errors.New("the token is not one of ntfy's, which look like tk_ and 29 letters and digits")
	}
	return nil
}

// NtfyFile is the path of the ntfy channel's settings.
func NtfyFile() string { return paths.Config("ntfy.json") }

func ntfyRecord() store.File[Ntfy] { return store.File[Ntfy]{Path: NtfyFile(), Version: 1} }

// Save makes n the user's ntfy channel. A damaged file in the way is set aside,
// and reported as a *store.DamagedError; saving again then succeeds.
func (n Ntfy) Save() error { return ntfyRecord().Save(n) }

// LoadNtfy reads the settings. The error wraps fs.ErrNotExist if there are none.
func LoadNtfy() (Ntfy, error) {
	n, err := ntfyRecord().Load()
	if _, newer := errors.AsType[*store.NewerError](err); newer || errors.Is(err, fs.ErrNotExist) {
		return n, err
	}
	if err == nil {
		if err = n.Validate(); err != nil {
			err = fmt.Errorf("%s: %w", NtfyFile(), err)
		}
	}
	return n, hint.Add(err, "run hwip-auto setup ntfy again")
}

// IsName reports whether s is 1 to limit ASCII letters, digits, '-' and '_',
// and so is safe as a part of a URL's path.
func IsName(s string, limit int) bool {
	odd := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
	}
	return s != "" && len(s) <= limit && !strings.ContainsFunc(s, odd)
}
