package ntfy

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	"marchas/internal/phone/local"
	"marchas/internal/sys/text"
)

// A message is a line of a stream, or the reply to a post.
type message struct {
	ID         string          `json:"id"`
	Time       int64           `json:"time"`
	Event      string          `json:"event"`
	Topic      string          `json:"topic"`
	Sequence   string          `json:"sequence_id"`
	Title      string          `json:"title"`
	Message    string          `json:"message"`
	Encoding   string          `json:"encoding"`
	Attachment json.RawMessage `json:"attachment"`
}

const (
	eventOpen    = "open"
	eventMessage = "message"
)

// parse reads one line. An id must be fit for a URL, since it may become a cursor.
func parse(line []byte) (message, bool) {
	var m message
	err := json.Unmarshal(line, &m)
	return m, err == nil && local.IsName(m.ID, 64)
}

// tapped returns the nonce that m carries, if it is a tap.
func (c *Channel) tapped(m message) (string, bool) {
	return m.Message, m.Topic == c.TapTopic && isNonce(m.Message)
}

// pickPrefix comes before the id in what a button of [phone.Notice.Picks] posts.
const pickPrefix = "pick-"

// typed returns the words that m carries, if a person typed it.
//
// They may be on the topic for text, or on the questions' own, where the app
// is open anyway; there, a title marks a program's message. The topic for taps
// never counts: a locked server lets anyone write to it.
func (c *Channel) typed(m message) (string, bool) {
	byHand := m.Topic == c.SayTopic || (m.Topic == c.Topic && m.Title == "" && m.Sequence == "")
	if !byHand || m.Encoding != "" || m.Attachment != nil {
		return "", false
	}
	// The server puts this word in an empty message.
	if m.Message == "triggered" {
		m.Message = ""
	}
	words := strings.TrimSpace(text.Plain(m.Title + "\n" + m.Message))
	return words, words != "" && !isNonce(words)
}

const nonceBytes = 16

func newNonce() string {
	nonce := make([]byte, nonceBytes)
	_, _ = rand.Read(nonce) // it never fails
	return hex.EncodeToString(nonce)
}

func isNonce(s string) bool {
	return len(s) == 2*nonceBytes && strings.Trim(s, "0123456789abcdef") == ""
}

// stopNonce makes the nonce of a Stop button. The process that hears the tap is
// not the one that sent it, so half is random and half proves the run. Knowing
// the run's id is enough to make one, which can do nothing but stop that run.
func (c *Channel) stopNonce() string {
	salt := newNonce()[:nonceBytes]
	return salt + c.sign(salt)
}

// stops reports whether m is a tap on a Stop button of this run.
func (c *Channel) stops(m message) bool {
	nonce, ok := c.tapped(m)
	return ok && c.run.ID != "" && nonce[nonceBytes:] == c.sign(nonce[:nonceBytes])
}

func (c *Channel) sign(s string) string {
	mac := hmac.New(sha256.New, []byte(c.run.ID))
	mac.Write([]byte(s))
	return hex.EncodeToString(mac.Sum(nil))[:nonceBytes]
}
