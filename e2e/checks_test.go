package e2e

import (
	"testing"

	"marchas/e2e/harness"
)

// The checks are detected, and run by the real node:test.
func TestAutoFromARedStart(t *testing.T) {
	host := harness.Claude
	w := newAutoWorld(t, host)
	w.Git("rm", "-q", ".marchas.toml")
	w.Write("Makefile", "lint:\n\tno-such-linter\ntest:\n\tnode --test\n")
	w.Write("value.test.js", `const value = require("node:fs").readFileSync("value.txt", "utf8");
for (const word of ["start", "one", "two"]) require("node:test")("has " + word, () => require("node:assert")(value.includes(word)));`)
	w.Git("add", "Makefile", "value.test.js")
	w.Git("commit", "-qm", "Add failing tests")

	w.Headless(host, harness.Options{}).Submit("/hwip-auto 1h fix the failing tests")
	w.next("Verifier: make lint; make test")
	w.replies <- w.tool("start", `{"plan":"one at a time"}`)
	wantText(t, w.phone.Press("Start without it").Get("message").Str, "make lint failed", "2 failures: has one, has two")
	w.next(`"status":"started"`, `"verifier":"make test"`)

	w.does(w.tool("unit", `{"title":"the first"}`))
	w.does(w.value("one two"))
	w.does(w.tool("commit", `{"message":"fix: both"}`), `"status":"red"`, `"newFailures":["has start"]`)
	w.does(w.value("start one"))
	w.does(w.tool("commit", `{"message":"fix: the first"}`), `"status":"committed"`, `"stillFailing":["has two"]`)
	w.replies <- w.tool("finish", `{}`)
	w.phone.Press("Done")
	w.next("At the start: red", "At the end: red, 1 failure: has two")
}
