package hwip

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"marchas/internal/phone"
	"marchas/internal/sys/text"
)

// A response is an answer as the service relays it. Whatever it adds in the
// clear is left unread, since the service could have written that.
type response struct {
	DeviceID string   `json:"respondedDeviceId"`
	Sealed   envelope `json:"sealed"`
}

// accept opens an answer, provided that a trusted phone, still listed, sealed it.
func (a *asking) accept(r response, listed []device) (phone.Answer, error) {
	sender := func(d device) bool { return d.ID == r.DeviceID && d.PublicKey == r.Sealed.SenderPublicKey }
	switch {
	case r.Sealed.Body == "":
		return phone.Answer{}, errors.New("it is not encrypted")
	case r.DeviceID == a.me.id || r.Sealed.SenderPublicKey == a.me.publicKey:
		return phone.Answer{}, errors.New("it was sealed by this machine")
	case !slices.ContainsFunc(phones(listed), sender):
		return phone.Answer{}, errors.New("it was not sealed by a phone of the account")
	case !slices.ContainsFunc(a.trusted, sender):
		return phone.Answer{}, errors.New("its phone, or that phone's key, is newer than the run or the question")
	}
	plaintext, err := a.me.open(r.Sealed)
	if err != nil {
		return phone.Answer{}, err
	}
	return a.ask.read(plaintext)
}

// read returns the answer in a decrypted message, if it answers this question.
func (q ask) read(plaintext []byte) (phone.Answer, error) {
	var m struct {
		Body   string `json:"body"`
		Answer struct {
			Ask      string  `json:"ask"`
			ActionID *string `json:"actionId"`
			Exit     bool    `json:"exit"`
		} `json:"answer"`
		// Either marks another kind of message, played back as an answer.
		Ask any `json:"ask"`
		Cmd any `json:"cmd"`
	}
	if json.Unmarshal(plaintext, &m) != nil || m.Answer.Ask != q.ID || m.Ask != nil || m.Cmd != nil {
		return phone.Answer{}, errors.New("it is no answer to this question")
	}
	words, tapped := strings.TrimSpace(text.Plain(m.Body)), m.Answer.ActionID
	switch {
	case tapped != nil && !(phone.Question{Actions: q.Actions}).Offers(*tapped):
		return phone.Answer{}, errors.New("it names a choice that was not offered")
	case tapped != nil:
		return phone.Answer{Outcome: phone.Tapped, ActionID: *tapped, Text: words}, nil
	case words != "":
		return phone.Answer{Outcome: phone.Typed, Text: words}, nil
	case m.Answer.Exit:
		return phone.Answer{Outcome: phone.Typed, Text: "exit"}, nil
	}
	return phone.Answer{}, errors.New("it is empty")
}
