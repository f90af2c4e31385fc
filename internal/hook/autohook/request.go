package autohook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"marchas/internal/auto"
	"marchas/internal/hook/event"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/proc"
)

// send has hwip-auto do what needs git or the phone. It bounds its own waits.
func send(ev *event.Common, answer *event.Answer, request auto.Request) (outcome auto.Outcome, err error) {
	program, err := paths.Program("hwip-auto")
	if err != nil {
		return outcome, errors.New("the program hwip-auto is neither beside marchas-hook nor on PATH; install marchas again")
	}
	request.Session = ev.SessionID
	input, err := json.Marshal(request)
	if err != nil {
		return outcome, err
	}
	answer.Logf("request to hwip-auto: %s", request.Kind)
	result, err := proc.Output(context.Background(), proc.Call{Program: program, Args: []string{"errand"}, Stdin: string(input)})
	if err != nil {
		complaint := strings.TrimPrefix(strings.TrimSpace(result.Stderr), "hwip-auto: error: ")
		return outcome, errors.New(cmp.Or(complaint, "hwip-auto failed: "+err.Error()))
	}
	if err := json.Unmarshal([]byte(result.Stdout), &outcome); err != nil {
		return auto.Outcome{}, fmt.Errorf("%s gave no answer: %w", program, err)
	}
	return outcome, nil
}
