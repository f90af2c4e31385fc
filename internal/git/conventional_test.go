package git

import "testing"

func TestIsConventional(t *testing.T) {
	for message, want := range map[string]bool{
		"fix: x": true, "feat(a/b)!: x\n\nbody": true, "chore!: x": true,
		"fix:x": false, "fix: ": false, "Fix: x": false, "wip: x": false, "fix(): x": false, "fix(a: x": false, "fix(a(: x": false, "x\nfix: y": false,
	} {
		if IsConventional(message) != want {
			t.Errorf("IsConventional(%q) = %v", message, !want)
		}
	}
}
