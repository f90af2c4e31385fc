package doctor

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"

	"marchas/internal/git/checkout"
	"marchas/internal/guard/sandbox"
	"marchas/internal/host"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/text"
)

// sandboxCheck is the name that scripts which read doctor --json know.
const sandboxCheck = "barrier"

func sandboxFindings(ctx context.Context, cwd string) []Finding {
	level := sandbox.Support()
	if err := level.Check(false); err != nil {
		return []Finding{{sandboxCheck, Note, err.Error() + "; only the command guard holds a read-only agent", "use Linux with Landlock switched on"}}
	}
	findings := []Finding{sandboxAlone(level)}
	found, _ := checkout.Find(cwd)
	for _, h := range host.All() {
		if own := h.OwnSandbox(cmp.Or(found.Root, cwd)); own.OnIn != "" {
			findings = append(findings, sandboxInsideHosts(ctx, level, h, own))
		}
	}
	return findings
}

func sandboxAlone(level sandbox.Level) Finding {
	if err := level.Check(true); err != nil {
		return Finding{sandboxCheck, Note, "the sandbox stops writes, but a read-only agent can't run tests: " + err.Error(), "use a newer Linux kernel"}
	}
	overlaid, err := sandbox.Try()
	switch {
	case err != nil:
		return Finding{sandboxCheck, Problem, "a read-only agent can't run tests: " + err.Error(), `set unknown = "refuse" under [readonly], and it will not try`}
	case level == sandbox.LastResort:
		return fine(sandboxCheck, "the sandbox passed its self-test, and takes the commands that would otherwise be refused")
	case overlaid:
		return fine(sandboxCheck, "the sandbox stops a read-only agent's writes, and discards those of its tests")
	}
	return fine(sandboxCheck, "the sandbox stops a read-only agent's writes; there is no overlay here, so a test that writes to the project fails")
}

func sandboxInsideHosts(ctx context.Context, level sandbox.Level, h *host.Host, own host.OwnSandbox) Finding {
	theirs := h.Title + "'s own sandbox (sandbox.enabled in " + own.OnIn + ")"
	if level == sandbox.LastResort {
		return Finding{sandboxCheck, Note, "on macOS ours can't start inside " + theirs + ", so a read-only agent runs no tests there",
			"list the test commands under sandbox.excludedCommands"}
	}
	needs := sandbox.PrefixNeeds()
	if hiding, hidden := own.Hides(needs...); hidden {
		return Finding{sandboxCheck, Problem, "ours can't start inside " + theirs + ", since " + hiding.File + " hides " + hiding.Path,
			"add " + strings.Join(needs, " and ") + " to sandbox.filesystem.allowRead"}
	}
	if _, err := exec.LookPath("bwrap"); err != nil {
		return Finding{sandboxCheck, Note, theirs + " needs bwrap, so the two could not be tried together", "install bubblewrap and socat"}
	}
	if err := tryInBubblewrap(ctx); err != nil {
		return Finding{sandboxCheck, Problem, "a trial inside " + theirs + " failed: " + text.Line(err.Error()), "run /sandbox in Claude Code to see what it lacks"}
	}
	return fine(sandboxCheck, "the sandbox works inside %s", theirs)
}

// tryInBubblewrap makes a temporary file in our sandbox, inside one that is set up like Claude Code's.
func tryInBubblewrap(ctx context.Context) error {
	hook, err := paths.Program("marchas-hook")
	if err != nil {
		return err
	}
	temp, err := os.MkdirTemp("", "marchas-doctor-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	_, err = output(ctx, "bwrap", "--unshare-user", "--unshare-net", "--unshare-pid", "--ro-bind", "/", "/", "--dev", "/dev",
		"--bind", temp, temp, "--setenv", "TMPDIR", temp, hook, "sandbox", "-c", "mktemp")
	return err
}
