// Package e2e tests marchas from outside, in the real programs that it works with.
package e2e

import (
	"testing"

	"marchas/e2e/harness"
)

func TestMain(m *testing.M) {
	defer harness.RemovePlugin()
	m.Run()
}
