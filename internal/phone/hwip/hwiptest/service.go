// Package hwiptest stands in for the hwip service and a phone signed in to it.
// It behaves as hwip's public clients expect the service to.
package hwiptest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// The account's made-up credentials.
const (
	APIKey = "ak_made_up_for_tests"
	HookID = "hook_1"
)

// A Service is the server on loopback.
type Service struct {
	URL   string // for HWIP_BASE_URL
	Phone Device

	t        testing.TB
	messages chan *Message

	mu        sync.Mutex
	devices   []Device
	questions []*Message
	requests  []Request
	faults    []*Fault
}

// A Request is one that the service received.
type Request struct {
	Route string // such as "GET /devices"
	Once  string // its Idempotency-Key
	Body  string
}

// A Fault makes the service refuse some requests.
type Fault struct {
	Route  string // a part of [Request.Route]
	Status int
	Code   string
	Times  int  // 0 is for ever
	Late   bool // the request takes effect, and only its reply is lost
}

// A Message is a question or a notice that has reached the phone.
type Message struct {
	Clear   gjson.Result // what the service sees
	Content gjson.Result // what the phone reads
	Asker   Device

	service *Service
	once    string
	event   map[string]any
}

// Start runs a service for the length of the test.
func Start(t testing.TB) *Service {
	s := &Service{Phone: NewDevice("dev_phone", "ios"), t: t, messages: make(chan *Message, 100)}
	s.devices = []Device{s.Phone}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Config is a ~/.hwip/config.json for the service.
func (s *Service) Config() string {
	return fmt.Sprintf(`{"apiKey":%q,"hookId":%q,"baseUrl":%q}`, APIKey, HookID, s.URL)
}

// List adds a device to the account, or replaces the one with its id.
func (s *Service) List(d Device) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list(d)
}

func (s *Service) list(d Device) {
	s.devices = append(slices.DeleteFunc(s.devices, func(old Device) bool { return old.ID == d.ID }), d)
}

// Fail adds a fault.
func (s *Service) Fail(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &f)
}

// Requests returns those whose route contains part.
func (s *Service) Requests(part string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return !strings.Contains(r.Route, part) })
}

// Next waits for the next message to reach the phone.
func (s *Service) Next() *Message {
	s.t.Helper()
	select {
	case m := <-s.messages:
		return m
	case <-time.After(time.Minute):
		s.t.Fatal("no message reached the phone")
		return nil
	}
}

// Tap answers with a button.
func (m *Message) Tap(id string) { m.Reply(m.service.Phone, m.Tapping(id)) }

// Type answers in words.
func (m *Message) Type(words string) {
	m.Reply(m.service.Phone, fmt.Sprintf(`{"body":%s,"answer":{"ask":%s}}`, must(json.Marshal(words)), m.Content.Get("ask.id").Raw))
}

// Tapping is the plaintext of a tap.
func (m *Message) Tapping(id string) string {
	return fmt.Sprintf(`{"answer":{"ask":%s,"actionId":%q}}`, m.Content.Get("ask.id").Raw, id)
}

// Reply answers with any plaintext, sealed by any device.
func (m *Message) Reply(from Device, plaintext string) {
	m.Relay(from.ID, from.Seal(plaintext, m.Asker))
}

// Relay answers with any envelope, in the name of any device.
func (m *Message) Relay(deviceID string, sealed Sealed) {
	m.End("responded", map[string]any{"respondedDeviceId": deviceID, "sealed": sealed})
}

// End gives the question any status and response.
func (m *Message) End(status string, response any) {
	m.service.mu.Lock()
	defer m.service.mu.Unlock()
	m.event = map[string]any{"status": status, "response": response}
}

func (s *Service) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			s.t.Errorf("the phone cannot read %s: %v", body, cause)
		}
	}()
	request := Request{r.Method + " " + strings.TrimPrefix(r.URL.Path, "/v1"), r.Header.Get("Idempotency-Key"), string(body)}
	s.requests = append(s.requests, request)

	fault := s.fault(request.Route)
	if r.Header.Get("X-API-Key") != APIKey {
		fault = &Fault{Status: http.StatusUnauthorized, Code: "UNAUTHORIZED"}
	}
	var data any
	if fault == nil || fault.Late {
		var status int
		if data, status = s.route(request); status != http.StatusOK {
			fault = &Fault{Status: status}
		}
	}
	reply := map[string]any{"data": data}
	if fault != nil {
		w.WriteHeader(fault.Status)
		reply = map[string]any{"error": map[string]string{"code": fault.Code, "message": http.StatusText(fault.Status)}}
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func (s *Service) fault(route string) *Fault {
	for i, f := range s.faults {
		if strings.Contains(route, f.Route) {
			if f.Times--; f.Times == 0 {
				s.faults = slices.Delete(s.faults, i, i+1)
			}
			return f
		}
	}
	return nil
}

func (s *Service) route(r Request) (data any, status int) {
	var number int
	switch {
	case r.Route == "GET /devices":
		return s.devices, http.StatusOK
	case strings.HasPrefix(r.Route, "PUT /devices/") && strings.HasSuffix(r.Route, "/public-key"):
		s.list(Device{ID: strings.Split(r.Route, "/")[2], Type: "cli", PublicKey: gjson.Get(r.Body, "publicKey").String()})
		return struct{}{}, http.StatusOK
	case r.Route == "POST /hooks/"+HookID+"/trigger":
		return s.trigger(r)
	case r.Route == "POST /pushes/send":
		s.deliver(r)
		return map[string]string{"pushId": "push_notice"}, http.StatusOK
	case strings.HasPrefix(r.Route, "POST /pushes/") && strings.HasSuffix(r.Route, "/dismiss"):
		return struct{}{}, http.StatusOK
	}
	if _, err := fmt.Sscanf(r.Route, "GET /hooks/"+HookID+"/events/event_%d", &number); err != nil || number >= len(s.questions) {
		return nil, http.StatusNotFound
	}
	return s.questions[number].event, http.StatusOK
}

func (s *Service) trigger(r Request) (data any, status int) {
	number := slices.IndexFunc(s.questions, func(m *Message) bool { return m.once == r.Once })
	switch {
	case r.Once == "" || len(gjson.Get(r.Body, "body").String()) > 48<<10:
		return nil, http.StatusBadRequest
	case number < 0:
		number = len(s.questions)
		s.questions = append(s.questions, s.deliver(r))
	case s.questions[number].Clear.Raw != r.Body:
		return nil, http.StatusUnprocessableEntity
	}
	return map[string]string{"eventId": fmt.Sprint("event_", number), "pushId": fmt.Sprint("push_", number)}, http.StatusOK
}

func (s *Service) deliver(r Request) *Message {
	m := &Message{
		Clear: gjson.Parse(r.Body), Content: s.Phone.open([]byte(r.Body)),
		service: s, once: r.Once, event: map[string]any{"status": "pending"},
	}
	for _, d := range s.devices {
		if d.ID == m.Content.Get("ask.device").String() {
			m.Asker = d
		}
	}
	s.messages <- m
	return m
}
