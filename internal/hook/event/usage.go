package event

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"marchas/internal/hook/usage"
	"marchas/internal/sys/money"
)

// Usage is a response that has arrived, or only the host's totals.
type Usage struct {
	Common
	Label *UsageLabel // from the answer to its step, if the adapter has it
	// Response lacks its place and its label. Its agent is set if the event says that no step asked for it.
	Response usage.Response
	// Opening is true of the totals with which a session was loaded.
	Opening bool
	Plan    []PlanUsage
}

// PlanUsage is how much of a subscription's allowance for some time is used.
type PlanUsage struct {
	Length  time.Duration
	Percent float64
	Resets  time.Time // zero if the host does not say
}

// SideRequest is a request that is about to leave and is no step, such as one that keeps a cache warm.
type SideRequest struct{ Common }

const week = 7 * 24 * time.Hour

func decodeUsage(c Common, o object) *Usage {
	u := &Usage{Common: c, Opening: o.flag("opening"), Plan: decodePlan(o)}
	r, figures := &u.Response, objectOf(o["usage"])
	// The first spelling is the Anthropic API's, and the second is pi's.
	figure := func(first, second string) int64 { return max(0, figures[first].Int(), figures[second].Int()) }
	r.Tokens = usage.Tokens{
		Input:      figure("input_tokens", "input"),
		Output:     figure("output_tokens", "output"),
		CacheRead:  figure("cache_read_input_tokens", "cacheRead"),
		CacheWrite: figure("cache_creation_input_tokens", "cacheWrite"),
	}
	r.Model, r.Child = cmp.Or(figures.text("model"), c.Selection.Model), o.text("child_session_id")
	r.Cost = money.Of(figures["cost"].Get("total").Float())
	if o.has("totals") {
		r.Reading = decodeReading(c, o)
	}
	if onlyTotals := r.Reading != nil && !o["usage"].IsObject(); onlyTotals {
		r.Agent = usage.Other
	} else {
		r.Requests = 1
	}
	// A model for which pi knows no price costs zero there.
	if r.Cost > 0 || figures["cost"].Get("totalFromProvider").Bool() {
		r.Priced = r.Requests
	}

	switch kind := o.text("kind"); {
	case kind == "compaction", kind == "branch_summary":
		r.Agent = usage.Compactions
	case kind == "toolResult", strings.Contains(kind, "agent"):
		r.Agent, r.Delegated = usage.Subagents, true
	case kind != "":
		r.Agent, r.Delegated = usage.Other, true
	case r.Child != "":
		r.Agent = usage.Subagents
	}
	if o.has("tag") {
		u.Label = new(UsageLabel)
		_ = json.Unmarshal([]byte(o["tag"].Raw), u.Label) // the response counts all the same
	}
	return u
}

func decodeReading(c Common, o object) *usage.Reading {
	sumOf := func(cost gjson.Result) usage.Sum {
		return usage.Sum{Cost: money.Of(cost.Get("usd").Float()), Guessed: cost.Get("hasUnknownPrice").Bool()}
	}
	reading := &usage.Reading{Process: c.HostPID, Session: sumOf(o["totals"].Get("session")), Of: c.AgentID, Subagents: map[string]usage.Sum{}}
	for id, cost := range o["totals"].Get("agents").Map() {
		reading.Subagents[id] = sumOf(cost)
	}
	return reading
}

// decodePlan reads Claude Code's own list, or the headers of Anthropic's and OpenAI's subscriptions.
func decodePlan(o object) (plan []PlanUsage) {
	add := func(length time.Duration, percent float64, resets time.Time) {
		if length > 0 && percent >= 0 && !math.IsInf(percent, 0) {
			plan = append(plan, PlanUsage{length, percent, resets})
		}
	}
	for _, limit := range o["rate_limits"].Array() {
		length := map[string]time.Duration{"five_hour": 5 * time.Hour, "seven_day": week}[limit.Get("kind").Str]
		add(length, limit.Get("percentUsed").Float(), limit.Get("resetsAt").Time())
	}

	headers := objectOf(o["headers"])
	moment := func(name string) (at time.Time) {
		if seconds := headers[name].Int(); seconds > 0 && seconds < math.MaxUint32 {
			at = time.Unix(seconds, 0)
		}
		return at
	}
	for at, window := range []string{"5h", "7d"} {
		prefix := fmt.Sprintf("anthropic-ratelimit-unified-%s-", window)
		if used, given := headers[prefix+"utilization"]; given {
			add([]time.Duration{5 * time.Hour, week}[at], used.Float()*100, moment(prefix+"reset"))
		}
	}
	for _, prefix := range []string{"x-codex-primary-", "x-codex-secondary-"} {
		add(time.Duration(headers[prefix+"window-minutes"].Int())*time.Minute, headers[prefix+"used-percent"].Float(), moment(prefix+"reset-at"))
	}
	return plan
}
