package gearhook

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"marchas/internal/agent"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
)

// Shape is what of a request decides whether the provider's prompt cache serves it.
type Shape struct {
	session.Sent
	// Prompt and Tools stand for the agent's part in the system prompt and in the tool list, where a switch changes those.
	Prompt, Tools string
}

// ShapeOf is the model and the effort of the session's next request.
func ShapeOf(d *decision.Decision) Shape {
	return Shape{Sent: session.Sent{Model: NextModel(d), Effort: Gear(d).Effort(Request(d))}}
}

// PriceOfChange says what the prompt cache costs that the session's new gear loses, or is "".
func PriceOfChange(d *decision.Decision, ev *event.Command, before Shape) string {
	return Price(d, ev, before, ShapeOf(d))
}

// Price says what it costs to go from one shape to another. It is "" if no cache is lost, as when it is cold already.
func Price(d *decision.Decision, ev *event.Command, before, after Shape) string {
	cache, isEmpty := ev.Cache, ev.FromAdapter && !ev.Conversation.Underway
	changed := whatChanges(cache, before, after, d.Record.LastSent)
	if changed == "" || isCold(cache) || isEmpty || ev.HooksOnly {
		return ""
	}
	notice := fmt.Sprintf("The %s changes, so %s will be sent uncached", changed, tokens(cache.Tokens))
	prices := cache.Dollars[after.Model]
	switch dollars := cmp.Or(prices.CacheWrite, prices.Input); {
	case dollars <= 0:
		return notice + "."
	case dollars < 0.01:
		return notice + ", for less than $0.01."
	default:
		return fmt.Sprintf("%s, for about $%.2f.", notice, dollars)
	}
}

func isCold(cache event.Cache) bool {
	// For a model that declares none. No provider's is known to be shorter.
	const usualLifetime = 5 * time.Minute
	last := cache.LastUse
	if last == nil {
		return cache.Cold
	}
	// A provider that charges nothing for writing to its cache does not report it either.
	cachesSilently := last.WriteRate == 0 && last.ReadRate > 0
	wasCached := cachesSilently || last.Cached > 0
	return !wasCached || last.Age >= cmp.Or(last.Lifetime, usualLifetime)
}

// whatChanges names the change that loses the cache, or is "". Going back to what was last sent loses nothing.
func whatChanges(cache event.Cache, before, after Shape, cached session.Sent) string {
	survives := func(change string) bool { return slices.Contains(cache.Survives, change) }
	effortIsFree := survives("effort") || (cache.Survives == nil && (after.Model == "" || agent.TakesEffortPerMessage(after.Model)))
	if cached.Model == "" {
		cached = before.Sent
	}
	changesModel, onCachedModel := !sameModel(before.Model, after.Model), sameModel(cached.Model, after.Model)
	changesEffort := (changesModel || before.Effort != after.Effort) && after.Effort != cached.Effort && cached.Effort != ""
	switch {
	case !onCachedModel && changesModel:
		return "model"
	case !onCachedModel: // an earlier command has lost it, and said so
		return ""
	case before.Prompt != after.Prompt && !survives("prompt"):
		return "system prompt"
	case before.Tools != after.Tools && !survives("tools"):
		return "list of tools"
	case changesEffort && !effortIsFree:
		return "effort"
	}
	return ""
}

// sameModel lets either name be an alias of the other.
func sameModel(a, b string) bool { return agent.SameModel(a, b) || agent.SameModel(b, a) }

func tokens(n int64) string {
	const thousand = 1000
	switch {
	case n >= thousand:
		return fmt.Sprintf("about %dk tokens", (n+thousand/2)/thousand)
	case n > 0:
		return fmt.Sprintf("about %d tokens", n)
	}
	return "all of the conversation's tokens"
}
