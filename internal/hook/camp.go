package hook

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"marchas/internal/guard/consent"
	"marchas/internal/hook/event"
	"marchas/internal/host/tool"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/text"
	"marchas/internal/vx/task"
)

const (
	// settleLimit bounds the git commands of a Stop in a camp.
	settleLimit = 30 * time.Second
	// mostTold is how many settled tasks one prompt names.
	mostTold = 10
)

// campPart is the camp's say on an event.
func campPart(c *call) {
	switch c.ev.Name {
	case event.PreToolUse:
		c.askPerson()
	case event.SessionStart:
		c.recordPresence()
	case event.UserPromptSubmit:
		c.recordPresence()
		c.tellSettled()
	case event.Stop:
		c.settleCamp()
	case event.SessionEnd:
		_ = task.Leave(c.ev.SessionID) // a record that stays expires
	}
}

// askPerson has the host ask before an agent lands, ships or discards. In a run the phone is asked instead.
func (c *call) askPerson() {
	what := campNeedsPerson(c)
	switch {
	case what == "" || runLive(c):
	case c.ev.CanAsk():
		c.out.Rule(tool.Ruling{Decision: tool.Ask, Reason: "This " + what + ", which is for the person to decide."})
	default:
		c.out.Rule(tool.Refuse("This " + what + ", which is for the person to decide, and this session can't ask them. " +
			"Do not try another way: give them the command to run themselves."))
	}
}

// campNeedsPerson says what the event's tool call does that needs a yes, such as "merges a pull request", or is "".
func campNeedsPerson(c *call) (what string) {
	defer func() {
		if cause := recover(); cause != nil { // a guard fails closed
			what = fmt.Sprintf("could not be checked for vx land and vx ship (%v)", cause)
		}
	}()
	var all []string
	for _, need := range consent.Needed(c.ev.Call()) {
		if does := c.beyondYolo(need); does != "" && !strings.Contains(strings.Join(all, ""), does) {
			all = append(all, does)
		}
	}
	return strings.Join(all, " and ")
}

// beyondYolo words a need, or is "" for the local landing of a finished task where yolo is on.
func (c *call) beyondYolo(need consent.Need) string {
	if need.Landing == nil {
		return need.What
	}
	dir := need.Landing.Dir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(c.ev.Cwd, dir)
	}
	project, err := task.Find(dir)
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

// recordPresence keeps the pool from reusing a worktree in which this session works.
func (c *call) recordPresence() {
	project, err := task.Find(c.ev.Cwd)
	if err != nil || project.ID == "" || !project.Here.Linked() {
		_ = task.Leave(c.ev.SessionID) // a record that stays expires
		return
	}
	at := task.Presence{Path: project.Here.Root, PID: c.ev.HostPID(), Pane: os.Getenv("TMUX_PANE")}
	if err := task.Arrive(c.ev.SessionID, at); err != nil {
		c.debugf("presence in %s is not recorded: %v", at.Path, err) // vx still sees the host's process
	}
}

// settleCamp does what vx done does, when the agent stops in a camp.
func (c *call) settleCamp() {
	project, err := task.Find(c.ev.Cwd)
	if err != nil || c.ev.AgentID != "" || len(c.ev.Get("background_tasks").Array()) > 0 {
		return
	}
	t := project.Current()
	if t == nil || t.Status == task.Shipped || runLive(c) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), settleLimit)
	defer cancel()
	if visitor := !paths.Within(task.RealPath(c.ev.ProjectDir()), t.Path); visitor && t.Pane.Alive(ctx) {
		return // a session that only looked in does not speak for the task's own agent
	}
	held, err := project.Lock(t.ID, "done", 0)
	if err != nil {
		c.debugf("%v", err)
		return
	}
	defer held.Release()
	if err := held.MarkDone(ctx); err != nil {
		c.debugf("task %s is not settled: %v", t.ID, err)
	} else if t.Status == task.Running && held.Status == task.Done {
		c.out.Notify(fmt.Sprintf("vx: task %s is done; vx land %[1]s or vx ship %[1]s takes it from here.", t.ID))
	}
}

// tellSettled lets a session in the main checkout hear of the tasks that have settled.
func (c *call) tellSettled() {
	project, err := task.Find(c.ev.Cwd)
	if err != nil || project.Here.Root != project.Root || c.command.name != "" { // a command's prompt reaches no model
		return
	}
	news := project.TakeNews(c.ev.SessionID)
	if len(news) == 0 {
		return
	}
	var lines []string
	for _, item := range news[max(0, len(news)-mostTold):] {
		lines = append(lines, fmt.Sprintf("vx: task %s is done, with %s, the last %q.", item.Task, text.Count(item.Commits, "commit"), item.Latest))
	}
	if len(news) > mostTold {
		lines = append(lines, "vx: more tasks are done; vx status lists them.")
	}
	c.out.Notify(strings.Join(lines, "\n"))
	c.out.Tell(strings.Join(lines, "\n") + "\nThis is news, not a request. vx land ID and vx ship ID are the two ways to take a task further.")
}
