package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"marchas/internal/auto"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/proc"
)

// send has hwip-auto do what needs git or the phone. It bounds its own waits.
func (c *call) send(errand auto.Request) (outcome auto.Outcome, err error) {
	program, err := paths.Program("hwip-auto")
	if err != nil {
		return outcome, errors.New("the program hwip-auto is neither beside marchas-hook nor on PATH; install marchas again")
	}
	errand.Session = c.ev.SessionID
	input, err := json.Marshal(errand)
	if err != nil {
		return outcome, err
	}
	c.debugf("errand for hwip-auto: %s", errand.Kind)
	var stderr bytes.Buffer
	cmd := proc.Command(context.Background(), program, "errand")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		return outcome, errors.New(cmp.Or(strings.TrimPrefix(strings.TrimSpace(stderr.String()), "hwip-auto: error: "), "hwip-auto failed: "+err.Error()))
	}
	if err := json.Unmarshal(output, &outcome); err != nil {
		return auto.Outcome{}, fmt.Errorf("%s gave no answer: %w", program, err)
	}
	return outcome, nil
}

// wrappedUp ends a run whose grace is over, where no watcher has done so, and reports whether it is gone.
func (c *call) wrappedUp(run *auto.Run) bool {
	if !run.Overdue(c.now) {
		return false
	}
	outcome, err := c.send(auto.Request{Kind: auto.OnOverdue})
	if err != nil {
		c.runFailed(err)
	}
	c.out.Notify(outcome.ToUser)
	return !runLive(c)
}
