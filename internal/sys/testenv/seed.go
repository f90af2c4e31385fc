package testenv

import (
	"flag"
	"testing"
)

// SeedRapid fixes the seed of the property tests, unless -rapid.seed was given.
func SeedRapid(t testing.TB) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		check(t, seed.Value.Set("1"))
	}
}
