package harness

import (
	"net/http"
	"slices"

	"github.com/tidwall/gjson"
)

// Phone plays a person who is subscribed to one topic. It knows only what the
// messages carry.
type Phone struct {
	*Ntfy
	Topic string
	used  map[string]bool // the messages that it has tapped
}

// Phone subscribes to a topic.
func (n *Ntfy) Phone(topic string) *Phone {
	return &Phone{Ntfy: n, Topic: topic, used: map[string]bool{}}
}

// Phone starts an ntfy server and sets it up as the world's channel.
func (w *World) Phone(settings ...string) *Phone {
	w.t.Helper()
	p := StartNtfy(w.t, settings...).Phone("questions-of-this-test")
	w.Must("hwip-auto", "setup", "ntfy", "--server", p.URL, "--topic", p.Topic, "--no-test")
	return p
}

// Screen returns what the phone shows, oldest first: the topic's messages, less
// those that have been replaced, cleared or deleted.
func (p *Phone) Screen() []gjson.Result {
	p.t.Helper()
	var shown []gjson.Result
	gjson.ForEachLine(p.call(http.MethodGet, p.URL+"/"+p.Topic+"/json?poll=1", "", nil), func(event gjson.Result) bool {
		if sequence := event.Get("sequence_id").String(); sequence != "" {
			shown = slices.DeleteFunc(shown, func(m gjson.Result) bool { return m.Get("sequence_id").String() == sequence })
		}
		if event.Get("event").String() == "message" {
			shown = append(shown, event)
		}
		return true
	})
	return shown
}

// Question waits until a message that it has not tapped yet shows a button with
// exactly this label, and returns the latest such.
func (p *Phone) Question(label string) (found gjson.Result) {
	p.t.Helper()
	Eventually(p.t, "a button "+label+" on the phone", func() bool {
		for _, message := range p.Screen() {
			if !p.used[message.Get("id").String()] && slices.Contains(Labels(message), label) {
				found = message
			}
		}
		return found.Exists()
	})
	return found
}

// Press waits for a [Phone.Question], taps that button and returns the message.
func (p *Phone) Press(label string) gjson.Result {
	p.t.Helper()
	message := p.Question(label)
	p.used[message.Get("id").String()] = true
	button := message.Get("actions").Array()[slices.Index(Labels(message), label)]
	p.Tap(gjson.Parse(`{"actions":[`+button.Raw+`]}`), label)
	return message
}

// Say types words into the topic.
func (p *Phone) Say(words string) {
	p.t.Helper()
	p.Publish(p.Topic, words)
}

// Labels lists the buttons of a message.
func Labels(message gjson.Result) []string {
	var labels []string
	for _, label := range message.Get("actions.#.label").Array() {
		labels = append(labels, label.String())
	}
	return labels
}
