package event

import (
	"cmp"
	"time"
)

// Cache is what the host says of the conversation's prompt cache. The zero Cache may be warm.
type Cache struct {
	Cold bool
	// LastUse takes the place of Cold where the host does not judge that itself.
	LastUse *CacheUse
	// Tokens is how much would be sent anew, or 0 if that is not known.
	Tokens int64
	// Dollars is what sending them costs on each model that the host has a price for.
	Dollars map[string]Prices
	// Survives names the changes that leave the cache alone: effort, prompt and tools. It is nil if the host does not say.
	Survives []string
}

// CacheUse is the conversation's latest response.
type CacheUse struct {
	Age      time.Duration
	Lifetime time.Duration // of the model's cache, or 0 if it declares none
	Cached   int64         // the tokens that it read from the cache or wrote to it
	// ReadRate and WriteRate are what the model charges for those.
	ReadRate, WriteRate float64
}

// Prices are the dollars for some tokens as plain input, and as a write to the cache. That is 0 where a write has no price of its own.
type Prices struct{ Input, CacheWrite float64 }

func decodeCache(o object) Cache {
	told := objectOf(o["cache"])
	cache := Cache{
		Cold:    told.has("warm") && !told.flag("warm"),
		Tokens:  cmp.Or(told["tokens"].Int(), o["context_tokens"].Int()),
		Dollars: map[string]Prices{},
	}
	for model, dollars := range objectOf(told["usd"]) {
		cache.Dollars[model] = Prices{dollars.Get("input").Float(), dollars.Get("cache_write").Float()}
	}
	if last := told["last_use"]; last.IsObject() {
		cache.LastUse = &CacheUse{
			Age:       time.Duration(last.Get("age_ms").Int()) * time.Millisecond,
			Lifetime:  time.Duration(last.Get("lifetime_ms").Int()) * time.Millisecond,
			Cached:    last.Get("usage.cacheRead").Int() + last.Get("usage.cacheWrite").Int(),
			ReadRate:  last.Get("rates.cacheRead").Float(),
			WriteRate: last.Get("rates.cacheWrite").Float(),
		}
	}
	if told.has("survives") {
		cache.Survives = append([]string{}, told.list("survives")...)
	}
	return cache
}
