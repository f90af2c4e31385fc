package github

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
)

// logTail is how much of the end of a job's log is searched for its failure.
const logTail = 4 << 20

// Log returns at most limit bytes of what a check has to say: the log of a job of GitHub Actions
// up to its last error, or the report of any other check. The text is untrusted.
func (c *Client) Log(ctx context.Context, check Check, limit int) (string, error) {
	if check.Job == 0 {
		return text.CutBytes(check.Report, limit), nil
	}
	_, owner, name := splitRepo(c.Repo)
	args := c.api(fmt.Sprintf("repos/%s/%s/actions/jobs/%d/logs", owner, name, check.Job))
	log, err := c.runForTail(ctx, args)
	// A new gh prints no colour codes without this flag, which an old one does not know.
	const allowColours = "--allow-escape-sequences"
	if err != nil && strings.Contains(err.Error(), allowColours) {
		log, err = c.runForTail(ctx, append(args, allowColours))
	}
	return failureIn(log, limit), err
}

// runForTail is run for output of any size.
func (c *Client) runForTail(ctx context.Context, args []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	stdout, stderr := &proc.Tail{Limit: logTail}, &proc.Tail{Limit: 2 << 10}
	cmd := proc.Command(ctx, "gh", args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = environ(), stdout, stderr
	if err := proc.Run(ctx, cmd); err != nil {
		return "", c.explain(args, proc.Result{Stderr: string(stderr.Bytes()), Code: cmd.ProcessState.ExitCode()}, cmp.Or(ctx.Err(), err))
	}
	return string(stdout.Bytes()), nil
}

// logNoise is a line's timestamp, or a colour code.
var logNoise = regexp.MustCompile(`(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?|\x1b\[[0-9;?]*[A-Za-z]|\r$`)

// failureIn keeps the end of a log, without the steps that clean up after its last error.
func failureIn(log string, limit int) string {
	if at := strings.LastIndex(log, "##[error]"); at >= 0 {
		line, _, _ := strings.Cut(log[at:], "\n")
		log = log[:at] + line
	}
	// Timestamps and colours may be most of a log.
	log = strings.TrimSpace(logNoise.ReplaceAllString(log[max(0, len(log)-8*limit):], ""))
	log = text.Plain(strings.ToValidUTF8(log, ""))
	if len(log) <= limit {
		return log
	}
	const cut = "[earlier lines left out]\n"
	return cut + strings.ToValidUTF8(log[len(log)-limit+len(cut):], "")
}
