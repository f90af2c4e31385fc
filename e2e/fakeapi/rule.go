package fakeapi

import (
	"slices"
	"strings"
)

// Always is the Times that lets a rule answer any number of requests.
const Always = -1

// A Rule answers the requests that meet all its conditions. The first rule
// that matches and has uses left wins.
type Rule struct {
	Kind   Kind                // Main unless set
	When   string              // occurs in Request.Tail
	System string              // occurs in Request.System
	Tool   string              // is among Request.Tools
	Match  func(*Request) bool // runs under the server's lock, so it must not call the server
	Times  int                 // once unless set

	Reply Reply
	Func  func(*Request) Reply // takes the place of Reply, and may block

	used  int
	after *Rule
}

// On adds rules after those already there.
func (s *Server) On(rules ...Rule) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, rule := range rules {
		s.rules = append(s.rules, &rule)
	}
}

// Script plays a turn of the main conversation: the first reply answers the
// request whose tail contains when, and each further one the next request.
func (s *Server) Script(when string, replies ...Reply) { s.ScriptFor(Main, when, replies...) }

// ScriptFor is [Server.Script] for any kind of request.
func (s *Server) ScriptFor(kind Kind, when string, replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var previous *Rule
	for _, reply := range replies {
		previous = &Rule{Kind: kind, When: when, Reply: reply, after: previous}
		s.rules = append(s.rules, previous)
		when = ""
	}
}

func (rule *Rule) matches(r *Request) bool {
	return (rule.Times == Always || rule.used < max(rule.Times, 1)) &&
		(rule.after == nil || rule.after.used > 0) &&
		(rule.Kind == Any || rule.Kind == r.Kind()) &&
		(rule.When == "" || strings.Contains(r.Tail(), rule.When)) &&
		(rule.System == "" || strings.Contains(r.System(), rule.System)) &&
		(rule.Tool == "" || slices.Contains(r.Tools(), rule.Tool)) &&
		(rule.Match == nil || rule.Match(r))
}

func (rule *Rule) answer(r *Request) Reply {
	if rule.Func != nil {
		return rule.Func(r)
	}
	return rule.Reply
}
