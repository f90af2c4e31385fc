package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"

	"marchas/internal/git"
	"marchas/internal/phone"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/text"
)

func gitProgram(ctx context.Context) Finding {
	number, err := git.CheckVersion(ctx)
	if err != nil {
		return Finding{"git", Problem, err.Error() + "; vx and /hwip-auto will refuse to work", strings.Join(hint.All(err), "; ")}
	}
	return fine("git", "git %s", number)
}

// oldestGH is github.OldestGH, whose package the hook does not link.
const oldestGH = "2.23"

func ghProgram(ctx context.Context) Finding {
	if _, err := exec.LookPath("gh"); err != nil {
		return Finding{"gh", Note, "gh is not installed; only pull requests need it", "install the GitHub CLI, then run gh auth login"}
	}
	out, err := output(ctx, "gh", "--version")
	if err != nil {
		return Finding{"gh", Problem, "gh does not run: " + err.Error(), "install the GitHub CLI again"}
	}
	number, _ := text.FirstWord(text.Line(strings.TrimPrefix(out, "gh version ")))
	if older(number, oldestGH) {
		return Finding{"gh", Note, "gh " + number + " is too old; only pull requests need it", "install gh " + oldestGH + " or later"}
	}
	// Unlike `gh auth status`, this stays off the network. Only the token's kind is looked at.
	token, err := output(ctx, "gh", "auth", "token")
	if err != nil {
		return Finding{"gh", Note, "gh " + number + " is not logged in; only pull requests need it", "run gh auth login"}
	}
	if strings.HasPrefix(token, "github_pat_") {
		return Finding{"gh", Note, "gh " + number + " has a fine-grained token, with which vx can't read a private repository's check runs",
			"unset GH_TOKEN and run gh auth login, or use a classic token"}
	}
	return fine("gh", "gh %s, logged in", number)
}

// phoneChannel asks hwip-auto, because the hook's binary has no HTTP client.
func phoneChannel(ctx context.Context) []Finding {
	program, err := paths.Program("hwip-auto")
	var out string
	if err == nil {
		out, err = output(ctx, program, "channel", "--json")
	}
	var health phone.Health
	if unread := json.Unmarshal([]byte(out), &health); unread != nil {
		return []Finding{{"phone", Problem, "hwip-auto does not answer: " + cmp.Or(err, unread).Error(), "install marchas again"}}
	}
	return judgeChannel(health)
}

func judgeChannel(health phone.Health) []Finding {
	const setUp = "run hwip-auto setup ntfy"
	switch {
	case health.Channel == "":
		return []Finding{{"phone", Note, "no channel is set up; only /hwip-auto needs one", setUp}}
	case !health.OK:
		return []Finding{{"phone", Problem, health.Problem, cmp.Or(health.Hint, setUp)}}
	}
	findings := []Finding{fine("phone", "%s", strings.TrimSpace(health.Channel+" "+health.Server))}
	if health.Forgeable == "yes" {
		findings = append(findings, Finding{Check: "phone", Status: Note, Detail: "a program of yours could forge an answer: " + health.Forgery})
	}
	if left := health.Remaining; left != nil && *left < phone.LowQuota {
		findings = append(findings, Finding{Check: "phone", Status: Note, Detail: fmt.Sprintf("only %d of the day's messages are left, which may not last a night's run", *left)})
	}
	if health.Muted {
		findings = append(findings, Finding{"phone", Note, "this project is muted", "run hwip-auto unmute"})
	}
	return findings
}
