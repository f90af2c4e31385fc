// Package vxhook decides what vx has to say on an event: who may land and ship, and how a camp's task stands.
package vxhook

import (
	"fmt"
	"path/filepath"
	"strings"

	"marchas/internal/guard/consent"
	"marchas/internal/hook/decision"
	"marchas/internal/host/tool"
	"marchas/internal/sys/text"
	"marchas/internal/vx/task"
)

// AskPerson has the host ask before an agent does what needs a yes. In a run the phone is asked instead.
func AskPerson(d *decision.Decision, what string) {
	switch {
	case what == "", d.Facts.InRun():
	case d.Event.CanAsk():
		d.Answer.Rule(tool.Ruling{Decision: tool.Ask, Reason: "This " + what + ", which is for the person to decide."})
	default:
		d.Answer.Refuse("This " + what + ", which is for the person to decide, and this session can't ask them. " +
			"Do not try another way: give them the command to run themselves.")
	}
}

// NeedsPerson says what a tool call does that needs a yes, such as "merges a pull request", or is "".
func NeedsPerson(d *decision.Decision, call tool.Call) (what string) {
	defer func() {
		if cause := recover(); cause != nil { // this guard fails closed in a session with no restriction too
			what = fmt.Sprintf("could not be checked for vx land and vx ship (%v)", cause)
		}
	}()
	var all []string
	for _, need := range consent.Needed(call) {
		if does := beyondYolo(d, need); does != "" && !strings.Contains(strings.Join(all, ""), does) {
			all = append(all, does)
		}
	}
	return strings.Join(all, " and ")
}

// beyondYolo words a need, or is "" for the local landing of a finished task where yolo is on.
func beyondYolo(d *decision.Decision, need consent.Need) string {
	if need.Landing == nil {
		return need.What
	}
	dir := need.Landing.Dir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(d.Event.Cwd, dir)
	}
	project, err := d.Facts.VxProject(dir)
	if err != nil {
		return need.What
	}
	switch t, err := project.Resolve(need.Landing.Ref); {
	case err != nil:
		return need.What
	case t.Status == task.Shipped:
		return "merges the pull request of task " + t.ID + " (vx land)"
	case project.Yolo && t.Status == task.Done:
		return ""
	case t.AmendedSinceShip():
		return fmt.Sprintf("lands task %s on the local %s, bypassing its pull request #%d (vx land)", t.ID, text.Line(t.Base), t.PR.Number)
	default:
		return "lands task " + t.ID + " on " + text.Line(t.Base) + " (vx land)"
	}
}
