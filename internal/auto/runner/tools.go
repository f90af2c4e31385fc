package runner

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/host/tool"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
)

// Definitions is the JSON list of the tools as a host registers them: name, description and inputSchema.
//
//go:embed tools.json
var Definitions []byte

// Result is what a tool returns to the model.
type Result map[string]any

// Tool runs one of the model's tools, named with or without hwip_. An error is a refusal.
func (r *Runner) Tool(ctx context.Context, name string, input json.RawMessage) (Result, error) {
	name = "hwip_" + strings.TrimPrefix(name, "hwip_")
	if !slices.Contains(tool.RunTools(), name) {
		return nil, hint.Add(fmt.Errorf("unknown tool %q", name), "the tools are %s", strings.Join(tool.RunTools(), ", "))
	}
	if run, err := r.load(); err == nil && run.Overdue(clock.Now()) && name != "hwip_finish" {
		if report, _ := r.wrapUp(ctx, overdue()); report != "" { // else the tool itself refuses
			return r.outside(name, ledger.ErrNoRun)
		}
	}
	before, err := r.change(func(run *auto.Run, _ time.Time) { run.Revive() })
	if err != nil && !errors.Is(err, ledger.ErrUnsaved) {
		return r.outside(name, err)
	}
	r.catchUp(ctx)
	if err != nil {
		return r.unsavedTool(ctx, name, input, err)
	}

	result, err := r.dispatch(ctx, name, input)
	if name != "hwip_finish" { // its report tells
		r.tellOfRevert(ctx, before)
	}
	if err != nil {
		r.tellOfFullDisk(ctx, err)
		return nil, err
	}
	// An error here means that the tool has ended the run, and said so.
	_, _ = r.change(func(run *auto.Run, now time.Time) {
		result["next"] = run.Next(now)
		if run.Timed() {
			result["timeLeft"], result["minutesLeft"] = auto.Span(run.Left(now)), int(run.Left(now).Round(time.Minute).Minutes())
		}
		if run.WrappingUp(now) {
			result["wrapUp"] = true
		}
		if steering := run.TakeSteering(""); steering != "" {
			result["steering"] = steering
		}
	})
	return result, nil
}

func (r *Runner) dispatch(ctx context.Context, name string, input json.RawMessage) (Result, error) {
	switch name {
	case "hwip_start":
		return decoded(ctx, input, r.start)
	case "hwip_unit":
		return decoded(ctx, input, r.unit)
	case "hwip_commit":
		return decoded(ctx, input, r.commit)
	case "hwip_ask":
		return decoded(ctx, input, r.askTool)
	case "hwip_notify":
		return decoded(ctx, input, r.notifyTool)
	}
	return decoded(ctx, input, r.finish)
}

// outside answers a tool of a session without a run. hwip_finish still gives the last report.
func (r *Runner) outside(name string, err error) (Result, error) {
	if !errors.Is(err, ledger.ErrNoRun) {
		return nil, err
	}
	for _, run := range ledger.Reports() {
		if next := run.Next(clock.Now()); run.Session == r.Session && name == "hwip_finish" {
			return Result{"ok": true, "status": "done", "report": run.Report(clock.Now(), false), "next": next}, nil
		} else if run.Session == r.Session {
			return nil, fmt.Errorf("%w. %s", err, next)
		}
	}
	return nil, hint.Add(err, "only the person starts one, with /hwip-auto")
}

func decoded[Input any](ctx context.Context, raw json.RawMessage, tool func(context.Context, Input) (Result, error)) (Result, error) {
	var in Input
	if len(raw) > 0 {
		err := json.Unmarshal(raw, &in)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("input.%s can't be a JSON %s; see the tool's schema", wrong.Field, wrong.Value)
		} else if err != nil {
			return nil, fmt.Errorf("the input can't be read: %w", err)
		}
	}
	return tool(ctx, in)
}

// lines is a list that a model may also write as one text.
type lines []string

func (l *lines) UnmarshalJSON(data []byte) error {
	var list []string
	if one := ""; json.Unmarshal(data, &one) == nil {
		list = strings.Split(one, "\n")
	} else if err := json.Unmarshal(data, &list); err != nil {
		return err
	}
	for _, line := range list {
		if line = strings.TrimSpace(text.Plain(line)); line != "" {
			*l = append(*l, line)
		}
	}
	return nil
}
