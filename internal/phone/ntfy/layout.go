package ntfy

import (
	"encoding/json"
	"slices"
	"sort"
	"strings"

	"marchas/internal/phone"
)

const (
	buttonsPerMessage = 3
	shortTitle        = 60

	// pushLimit is the size above which the server cuts the text that it hands
	// to Firebase. Without instant delivery, Android keeps the cut text.
	pushLimit = 4000
	// pushMargin allows for the fields that later servers add.
	pushMargin = 160
	// alertLength is how much of the text iOS gets a third time, for its banner.
	alertLength = 100

	continued = " … (continued in a second message)"
)

// A draft is a question or a notice before it is spread over posts.
type draft struct {
	title, body string
	footer      string // stays with the first buttons
	whole       int    // so do this many bytes of the body
	priority    phone.Priority
	buttons     []button
}

// layOut returns posts that each reach a phone whole, in the order of sending,
// or nil if the part that must stay whole does not fit.
//
// The main post goes last. The apps list the latest message first, and iOS
// gives all of its notifications the buttons of the latest message that has any.
func (c *Channel) layOut(d draft) []post {
	first := min(len(d.buttons), buttonsPerMessage)
	if len(d.buttons) > first {
		d.footer = phone.Paragraphs("More choices are in another message.", d.footer)
	}
	mainWith := func(body string) post {
		return newPost(d.title, phone.Paragraphs(body, d.footer), d.priority, d.buttons[:first])
	}
	posts := []post{mainWith(d.body)}
	if !c.arrivesWhole(posts[0]) {
		head := longestStart(d.body, func(start string) bool { return c.arrivesWhole(mainWith(start + continued)) })
		if len(head) < d.whole {
			return nil
		}
		if end := strings.LastIndexByte(head, '\n'); end >= max(d.whole, len(head)*2/3) {
			head = head[:end+1]
		}
		rest := newPost(d.title, "… "+strings.TrimSpace(d.body[len(head):]), phone.Low, nil)
		posts = []post{mainWith(head + continued), c.shortened(rest)}
	}
	for more := range slices.Chunk(d.buttons[first:], buttonsPerMessage) {
		posts = append(posts, newPost(d.title, "More choices for this question.", d.priority, more))
	}
	slices.Reverse(posts)
	return posts
}

// shortened cuts the text of p to what arrives.
func (c *Channel) shortened(p post) post {
	if !c.arrivesWhole(p) {
		p.Message = longestStart(p.Message, func(start string) bool {
			cut := p
			cut.Message = start + "…"
			return c.arrivesWhole(cut)
		}) + "…"
	}
	return p
}

// longestStart returns the most characters from the start of s that fit.
func longestStart(s string, fits func(string) bool) string {
	runes := []rune(s)
	return string(runes[:sort.Search(len(runes), func(n int) bool { return !fits(string(runes[:n+1])) })])
}

// arrivesWhole counts as the server does (server/server_firebase.go): the size of
// one JSON document that has the text, the title and the buttons once for Android
// and once for iOS, with &, < and > escaped, and the buttons as JSON inside a string.
func (c *Channel) arrivesWhole(p post) bool {
	type numbered struct {
		ID string `json:"id"`
		button
	}
	var buttons []numbered
	for _, b := range p.Actions {
		buttons = append(buttons, numbered{"0123456789", b})
	}
	actions, _ := json.Marshal(buttons) // only strings, here and below
	fields := map[string]string{
		"id": "0123456789ab", "sequence_id": p.Sequence, "time": "1234567890", "event": eventMessage, "topic": c.Topic, "priority": "4",
		"title": p.Title, "message": p.Message, "actions": string(actions),
		"tags": "", "click": "", "icon": "", "content_type": "", "encoding": "",
	}
	alert := map[string]string{"title": p.Title, "body": p.Message[:min(len(p.Message), alertLength)]}
	const frame = `{"topic":"","android":{"priority":"high"},"data":,"apns":{"payload":{"aps":{"alert":,"mutable-content":1}}}}`
	parts, _ := json.Marshal([]any{fields, fields, alert})
	return len(frame)+len(c.Topic)+len(parts) <= pushLimit-pushMargin
}
