package hwip

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"marchas/internal/phone"
	"marchas/internal/phone/hwip/hwiptest"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/testenv"
	"marchas/internal/sys/text"
)

// damage changes the first character of a base64 field in a JSON text.
func damage(object, field string) string {
	before, after, _ := strings.Cut(object, `"`+field+`":"`)
	other := "A"
	if after[0] == 'A' {
		other = "B"
	}
	return before + `"` + field + `":"` + other + after[1:]
}

func TestForgedAnswersAreRefused(t *testing.T) {
	type forgery func(s *hwiptest.Service, m *hwiptest.Message)
	plain := func(format string) forgery {
		return func(s *hwiptest.Service, m *hwiptest.Message) {
			m.Reply(s.Phone, strings.ReplaceAll(format, "ID", m.Content.Get("ask.id").Raw))
		}
	}
	altered := func(alter func(e *hwiptest.Sealed, slot string)) forgery {
		return func(s *hwiptest.Service, m *hwiptest.Message) {
			sealed := s.Phone.Seal(m.Tapping("push"), m.Asker)
			alter(&sealed, m.Asker.ID)
			m.Relay(s.Phone.ID, sealed)
		}
	}
	from := func(d hwiptest.Device, listed bool) forgery {
		return func(s *hwiptest.Service, m *hwiptest.Message) {
			if listed {
				s.List(d)
			}
			m.Reply(d, m.Tapping("push"))
		}
	}
	laptop := hwiptest.NewDevice("dev_laptop", "cli")

	for _, test := range []struct {
		name, reason string
		forge        forgery
	}{
		{"in the clear", "not encrypted", func(s *hwiptest.Service, m *hwiptest.Message) {
			m.End("responded", map[string]string{"respondedDeviceId": s.Phone.ID, "actionId": "push"})
		}},
		{"the question played back", "this machine", func(_ *hwiptest.Service, m *hwiptest.Message) {
			m.End("responded", map[string]any{"respondedDeviceId": m.Asker.ID, "sealed": json.RawMessage(m.Clear.Raw)})
		}},
		{"from a phone signed out since", "not sealed by a phone", func(s *hwiptest.Service, m *hwiptest.Message) {
			s.List(hwiptest.Device{ID: s.Phone.ID, Type: "ios"})
			m.Tap("push")
		}},
		{"unlisted device", "not sealed by a phone", from(hwiptest.NewDevice("dev_stranger", "ios"), false)},
		{"the phone's id with another key", "not sealed by a phone", from(hwiptest.NewDevice("dev_phone", "ios"), false)},
		{"a computer of the account", "not sealed by a phone", from(laptop, true)},
		{"a phone added since", "newer", from(hwiptest.NewDevice("dev_new", "android"), true)},
		{"a key changed since", "newer", from(hwiptest.NewDevice("dev_phone", "ios"), true)},
		{"altered body", "decrypted", altered(func(e *hwiptest.Sealed, _ string) { e.Body = damage(e.Body, "ciphertext") })},
		{"altered slot", "decrypted", altered(func(e *hwiptest.Sealed, id string) { e.DeviceKeyMap[id] = damage(e.DeviceKeyMap[id], "encryptedKey") })},
		{"short iv", "decrypted", altered(func(e *hwiptest.Sealed, _ string) { e.Body = `{"ciphertext":"AAAA","iv":"AAAA"}` })},
		{"no slot", "decrypted", altered(func(e *hwiptest.Sealed, id string) { delete(e.DeviceKeyMap, id) })},
		{"another question's", "no answer to this", plain(`{"answer":{"ask":"AAAAAAAAAAAAAAAAAAAAAA","actionId":"push"}}`)},
		{"also a question", "no answer to this", plain(`{"ask":{},"answer":{"ask":ID,"actionId":"push"}}`)},
		{"also a command", "no answer to this", plain(`{"cmd":{},"answer":{"ask":ID,"actionId":"push"}}`)},
		{"not offered", "not offered", plain(`{"answer":{"ask":ID,"actionId":"stop"}}`)},
		{"empty", "empty", plain(`{"body":" ","answer":{"ask":ID}}`)},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := start(t)
			s.List(laptop)
			ends := phonetest.Expect(t, connect(t, s.URL, phone.Run{}), phonetest.Push())
			test.forge(s, s.Next())
			says(t, ends(phone.Outage, "").Reason, test.reason)
		})
	}
}

func TestFieldsInTheClearAreNotRead(t *testing.T) {
	s := start(t)
	ends := phonetest.Expect(t, connect(t, s.URL, phone.Run{}), phonetest.Push())
	m := s.Next()
	m.End("responded", map[string]any{"respondedDeviceId": s.Phone.ID, "actionId": "push", "value": "go", "sealed": s.Phone.Seal(m.Tapping("skip"), m.Asker)})
	ends(phone.Tapped, "skip")
}

func TestOnlyThePhonesOfTheRunsStartMayAnswer(t *testing.T) {
	s := start(t)
	run := phonetest.NewRun("run")
	same(t, "error", connect(t, s.URL, run).Notify(t.Context(), phone.Notice{}), nil)
	s.Next()
	added := hwiptest.NewDevice("dev_added", "android")
	s.List(added)

	ends := phonetest.Expect(t, connect(t, s.URL, run), phonetest.Push())
	m := s.Next()
	m.Reply(added, m.Tapping("push"))
	ends(phone.Outage, "")

	ends = phonetest.Expect(t, connect(t, s.URL, phonetest.NewRun("next")), phonetest.Push())
	m = s.Next()
	m.Reply(added, m.Tapping("push"))
	ends(phone.Tapped, "push")
}

func FuzzAnswer(f *testing.F) {
	q := ask{ID: "q1", Actions: phonetest.Push().Actions}
	f.Add(`{"answer":{"ask":"q1","actionId":"push"}}`)
	f.Add(`{"body":"\u001b[2Jpush","answer":{"ask":"q1","exit":true}}`)
	f.Add(`{"cmd":1,"answer":{"ask":"q1","actionId":""}}`)
	f.Fuzz(func(t *testing.T, plaintext string) {
		answer, err := q.read([]byte(plaintext))
		tap := answer.ActionID == "push" || answer.ActionID == "skip"
		if (err == nil) != answer.Answered() || tap != (answer.Outcome == phone.Tapped) || answer.Text != text.Plain(answer.Text) {
			t.Errorf("%s gives %+v, %v", plaintext, answer, err)
		}
	})
}

// No change to an envelope may make it open as something else.
func FuzzEnvelope(f *testing.F) {
	testenv.Home(f)
	me, err := loadIdentity()
	if err != nil {
		f.Fatal(err)
	}
	const plaintext = `{"answer":{"ask":"q1","actionId":"skip"}}`
	sealed := hwiptest.NewDevice("dev_phone", "ios").Seal(plaintext, hwiptest.Device{ID: me.id, PublicKey: me.publicKey})
	f.Add(uint8(0), uint16(0), uint8(0), "")
	f.Add(uint8(1), uint16(20), uint8(1), "A")
	f.Add(uint8(1), uint16(36), uint8(8), "AAAAAAAA") // a point that is not on the curve
	f.Add(uint8(2), uint16(40), uint8(9), `","keyIv":"`)
	f.Fuzz(func(t *testing.T, part uint8, at uint16, drop uint8, insert string) {
		parts := []string{sealed.Body, sealed.SenderPublicKey, sealed.DeviceKeyMap[me.id]}
		s := &parts[int(part)%len(parts)]
		from := int(at) % len(*s)
		*s = (*s)[:from] + insert + (*s)[min(len(*s), from+int(drop)):]
		opened, err := me.open(envelope{Body: parts[0], SenderPublicKey: parts[1], DeviceKeyMap: map[string]string{me.id: parts[2]}})
		if untouched := drop == 0 && insert == ""; (err == nil || untouched) && string(opened) != plaintext {
			t.Error(fmt.Sprint(parts), "opens as", string(opened), err)
		}
	})
}
