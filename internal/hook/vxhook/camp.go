package vxhook

import (
	"context"
	"fmt"
	"strings"
	"time"

	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/text"
	"marchas/internal/vx/task"
)

const (
	// gitLimit bounds the git commands of a Stop in a camp.
	gitLimit = 30 * time.Second
	// mostTold is how many finished tasks one prompt names.
	mostTold = 10
)

// RecordPresence keeps the pool from reusing a worktree in which this session works.
func RecordPresence(d *decision.Decision) {
	ev := d.Event
	project, err := d.Facts.VxProject(ev.Cwd)
	if err != nil || project.ID == "" || !project.Here.Linked() {
		Leave(d)
		return
	}
	at := task.Presence{Path: project.Here.Root, PID: ev.HostPID, Pane: ev.Env.TmuxPane}
	d.Then(func(answer *event.Answer) {
		if err := task.Arrive(ev.SessionID, at); err != nil {
			answer.Logf("presence in %s is not recorded: %v", at.Path, err) // vx still sees the host's process
		}
	})
}

// Leave notes that the session is in no camp.
func Leave(d *decision.Decision) {
	d.Then(func(*event.Answer) { _ = task.Leave(d.Event.SessionID) }) // a record that stays expires
}

// MarkDone does what vx done does, when the agent stops in a camp.
func MarkDone(d *decision.Decision, ev *event.Stop) {
	project, err := d.Facts.VxProject(ev.Cwd)
	if err != nil || ev.InSubagent() || ev.Background {
		return
	}
	t := project.Current()
	if t == nil || t.Status == task.Shipped || d.Facts.InRun() {
		return
	}
	d.Then(func(answer *event.Answer) {
		ctx, cancel := context.WithTimeout(context.Background(), gitLimit)
		defer cancel()
		if visitor := !paths.Within(task.RealPath(ev.ProjectDir), t.Path); visitor && t.Pane.Alive(ctx) {
			return // a session that only looked in does not speak for the task's own agent
		}
		locked, err := project.Lock(t.ID, "done", 0)
		if err != nil {
			answer.Logf("%v", err)
			return
		}
		defer locked.Release()
		if err := locked.MarkDone(ctx); err != nil {
			answer.Logf("task %s is not marked done: %v", t.ID, err)
		} else if t.Status == task.Running && locked.Status == task.Done {
			answer.ToUser(fmt.Sprintf("vx: task %s is done; vx land %[1]s or vx ship %[1]s takes it from here.", t.ID))
		}
	})
}

// TellDone lets a session in the main checkout hear of the tasks that have been finished.
func TellDone(d *decision.Decision) {
	project, err := d.Facts.VxProject(d.Event.Cwd)
	if err != nil || project.Here.Root != project.Root {
		return
	}
	d.Then(func(answer *event.Answer) {
		news := project.TakeNews(d.Event.SessionID)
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
		told := strings.Join(lines, "\n")
		answer.ToUser(told)
		answer.ToModel(told + "\nThis is news, not a request. vx land ID and vx ship ID are the two ways to take a task further.")
	})
}
