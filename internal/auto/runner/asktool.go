package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
)

type askInput struct {
	Title       string   `json:"title"`
	Body        string   `json:"body"`
	Actions     []action `json:"actions"`
	Placeholder string   `json:"placeholder"`
	Timeout     float64  `json:"timeout"`
	Fallback    string   `json:"fallback"`
	Approve     string   `json:"approve"`
	Verify      lines    `json:"verify"`
}

// action is a choice as a model writes it: an object, or only its label.
type action struct {
	phone.Action
	Title       string `json:"title"`
	Recommended bool   `json:"recommended"`
}

func (a *action) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &a.Label) == nil {
		return nil
	}
	type fields action
	return json.Unmarshal(data, (*fields)(a))
}

func (a action) label() string { return text.Line(cmp.Or(a.Label, a.Title, a.ID)) }

func (r *Runner) askTool(ctx context.Context, in askInput) (Result, error) {
	run, err := r.load()
	if err != nil {
		return nil, err
	}
	if now := clock.Now(); run.WrappingUp(now) {
		return nil, errors.New(run.Next(now))
	}
	wait := auto.DefaultWait
	if in.Timeout > 0 {
		wait = max(time.Second, time.Duration(min(in.Timeout, auto.MaxWait.Seconds()))*time.Second)
	}
	if in.Approve = strings.TrimSpace(in.Approve); in.Approve != "" {
		return r.approve(ctx, run, wait, in)
	}
	if len(in.Verify) > 0 {
		return r.proposeVerifier(ctx, wait, in)
	}
	q, err := in.question()
	if err != nil {
		return nil, err
	}
	answer, err := r.ask(ctx, wait, asWork, q)
	if err != nil {
		return nil, err
	}
	return resultOf(answer, q.Fallback), nil
}

// question puts the recommended choice first: the one marked so, else the
// fallback unless that only backs out. Without a fallback, silence takes the first.
func (in askInput) question() (auto.Question, error) {
	q := auto.Question{Title: text.Line(in.Title), Body: in.Body, Placeholder: text.Cut(text.Line(in.Placeholder), 100), Fallback: in.Fallback}
	if q.Title == "" {
		return q, errors.New(`"title" is missing: it is the question itself`)
	}
	if len(in.Actions) > phone.MaxActions {
		return q, fmt.Errorf("a question has at most %d actions", phone.MaxActions)
	}
	first := -1
	for i, a := range in.Actions {
		c := phone.Action{ID: cmp.Or(a.ID, auto.Slug(a.label())), Label: a.label(), Style: a.Style}
		if c.Label == "" || slices.ContainsFunc(q.Choices, func(other phone.Action) bool { return other.ID == c.ID || other.Label == c.Label }) {
			return q, fmt.Errorf("action %d needs an id and a label of its own", i+1)
		}
		if first < 0 && (a.Recommended || a.Style == "primary" || strings.Contains(strings.ToLower(c.Label), "(recommended)")) {
			first = i
		}
		q.Choices = append(q.Choices, c)
	}
	fallback := slices.IndexFunc(q.Choices, func(c phone.Action) bool { return c.ID == q.Fallback || c.Label == q.Fallback })
	if fallback >= 0 {
		q.Fallback = q.Choices[fallback].ID
	}
	backsOut := q.Fallback == auto.ActSkip || q.Fallback == auto.ActStop
	switch {
	case fallback < 0 && q.Fallback != "" && !backsOut && len(q.Choices) > 0:
		return q, fmt.Errorf("the fallback %q is none of the actions; give the id of the safe one", q.Fallback)
	case fallback >= 0 && q.Choices[fallback].Style == "danger" && !backsOut:
		return q, errors.New("a danger action can't be the fallback; give the id of a safe one")
	case first < 0 && !backsOut:
		first = fallback
	}
	if first > 0 {
		recommended := q.Choices[first]
		q.Choices = slices.Insert(slices.Delete(q.Choices, first, first+1), 0, recommended)
	}
	if q.Fallback == "" && len(q.Choices) > 0 && q.Choices[0].Style != "danger" {
		q.Fallback = q.Choices[0].ID
	}
	return q, nil
}

// approve asks for one irreversible action. The labels are the binary's own, so
// that no wording of the model's can disguise what a tap does.
func (r *Runner) approve(ctx context.Context, run *auto.Run, wait time.Duration, in askInput) (Result, error) {
	if run.Stage != auto.Working {
		return nil, errors.New(run.Next(clock.Now()))
	}
	if err := grantable(run, in.Approve); err != nil {
		return nil, err
	}
	yes := auto.ActApprove
	if len(in.Actions) == 2 && in.Actions[1].ID == auto.ActSkip && !slices.Contains([]string{"", auto.ActSkip, auto.ActStop}, in.Actions[0].ID) {
		yes = in.Actions[0].ID
	}
	answer, err := r.ask(ctx, wait, asApproval, auto.Question{
		Title:    cmp.Or(text.Line(in.Title), "Approve this?"),
		Body:     in.Approve,
		Note:     phone.Paragraphs("↑ A yes runs exactly that, once.", text.CutBytes(strings.TrimSpace(in.Body), 500)),
		Choices:  []phone.Action{{ID: yes, Label: "Approve", Style: "danger"}, {ID: auto.ActSkip, Label: "Skip"}},
		Fallback: auto.ActSkip,
	})
	if errors.Is(err, phone.ErrTooLong) {
		_, _ = r.change(func(run *auto.Run, _ time.Time) { run.Skip(in.Approve, "too long to show whole") })
		return nil, errors.New("the command is too long for the phone to show whole, so it can't be approved; shorten it or skip it")
	} else if err != nil {
		return nil, err
	}
	result := resultOf(answer, auto.ActSkip)
	_, err = r.change(func(run *auto.Run, now time.Time) {
		granted := answer.Chose(yes) && run.Stage == auto.Working && !run.WrappingUp(now)
		if result["granted"] = granted; granted {
			run.Grant(in.Approve)
		} else {
			run.Skip(in.Approve, whyNot(answer))
		}
	})
	return result, err
}
