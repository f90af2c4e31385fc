// Package fakeapi is a scripted stand-in for the Anthropic Messages API.
//
// It shows what a client sends, not what the real service accepts or caches.
// Start one with [Start], script it with [Server.Script] or [Server.On], and
// read the wire with [Server.Requests]. A request that no rule matches is
// answered "ok".
package fakeapi

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Server listens on loopback and records every request for a message.
type Server struct {
	// URL is the base address, without /v1.
	URL string

	http     *httptest.Server
	closing  chan struct{}
	inFlight atomic.Int32

	mu       sync.Mutex
	rules    []*Rule
	requests []*Request
}

// Start starts a server, which the caller must close.
func Start() *Server {
	s := &Server{closing: make(chan struct{})}
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL
	return s
}

// Close drops held replies and stops the server.
func (s *Server) Close() {
	close(s.closing)
	s.http.CloseClientConnections()
	s.http.Close()
}

// Requests returns the requests of the given kinds, or all, in order of arrival.
func (s *Server) Requests(kinds ...Kind) []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	var found []*Request
	for _, r := range s.requests {
		if len(kinds) == 0 || slices.Contains(kinds, r.Kind()) {
			found = append(found, r)
		}
	}
	return found
}

// Last returns the latest request of the main conversation. Before the first
// it returns an empty request, all of whose answers are empty.
func (s *Server) Last() *Request {
	if main := s.Requests(Main); len(main) > 0 {
		return main[len(main)-1]
	}
	return &Request{}
}

// Efforts returns the effective effort of each request of the main conversation.
func (s *Server) Efforts() []string {
	var efforts []string
	for _, r := range s.Requests(Main) {
		efforts = append(efforts, r.Effort())
	}
	return efforts
}

// Busy reports whether a request is still waiting for its reply.
func (s *Server) Busy() bool { return s.inFlight.Load() > 0 }

func (s *Server) serve(w http.ResponseWriter, hr *http.Request) {
	switch {
	case strings.HasSuffix(hr.URL.Path, "/count_tokens"):
		writeJSON(w, http.StatusOK, object{"input_tokens": 100})
		return
	case hr.Method != http.MethodPost || !strings.HasSuffix(hr.URL.Path, "/messages"):
		writeJSON(w, http.StatusNotFound, object{})
		return
	}
	s.inFlight.Add(1)
	defer s.inFlight.Add(-1)
	body, err := io.ReadAll(hr.Body)
	if err != nil {
		return
	}
	r := &Request{Header: hr.Header, Body: string(body)}
	reply := s.record(r).answer(r)
	if reply.Hold != nil {
		select {
		case <-reply.Hold:
		case <-hr.Context().Done():
			return
		case <-s.closing:
			return
		}
	}
	reply.write(w, r)
}

// record numbers the request and uses up the rule that answers it.
func (s *Server) record(r *Request) *Rule {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	r.N = len(s.requests)
	for _, rule := range s.rules {
		if rule.matches(r) {
			rule.used++
			return rule
		}
	}
	return &Rule{Reply: Say("ok")}
}
