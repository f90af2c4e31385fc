package auto

import (
	"os/exec"
	"strings"
	"testing"
)

func TestGitAcceptsEveryBranchName(t *testing.T) {
	for _, task := range []string{"", "../..", "日本語", "a.lock", "-x @{1} ~^:", strings.Repeat("long", 99), strings.Repeat("a b ", 99)} {
		name := BranchName(noon, task)
		if err := exec.CommandContext(t.Context(), "git", "check-ref-format", "refs/heads/"+name).Run(); err != nil || len(name) > 60 || !strings.HasPrefix(name, "auto/20260301-") {
			t.Errorf("%q gives %q: %v", task, name, err)
		}
	}
}

func TestASlugKeepsItsLetters(t *testing.T) {
	for task, want := range map[string]string{"Arregla la señal": "arregla-la-senal", "Почини мой тест": "почини-мой-тест", "fix ❤️ it": "fix-it"} {
		if got := Slug(task); got != want {
			t.Errorf("%q gives %q", task, got)
		}
	}
}
