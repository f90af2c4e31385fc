package hook

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/hook/event"
	"marchas/internal/host/tool"
	"marchas/internal/phone/local"
	"marchas/internal/sys/clock"
)

// The events that only the run's part of an adapter sends.
const (
	// typedEvent is a line just entered, which the host holds back until the running tool has returned.
	typedEvent = "Typed"
	// turnOverEvent is the end of a turn, whether or not Stop was asked about it.
	turnOverEvent = "TurnOver"
	// dialogOverEvent says that the host no longer waits on a dialog of its own.
	dialogOverEvent = "DialogOver"
	// rejoinEvent asks whether the session that was just loaded has a run.
	rejoinEvent = "Rejoin"
)

// autoPart is the autonomous run's say on an event. It comes last.
func autoPart(c *call) {
	if c.command.name == "hwip-auto" {
		c.autoCommand()
		return
	}
	var decide func(*auto.Run)
	switch c.ev.Name {
	case event.PreToolUse:
		decide = c.guardRun
	case event.PermissionRequest:
		decide = c.relayPrompt
	case event.TurnStep, dialogOverEvent:
		decide = c.stepRun
	case event.Stop:
		decide = c.endTurn
	case event.StopFailure:
		decide = c.failTurn
	case event.UserPromptSubmit, typedEvent:
		decide = c.steerRun
	case event.Interrupt, turnOverEvent:
		decide = c.pauseRun
	case event.SessionStart, rejoinEvent:
		decide = c.rejoinRun
	case event.SessionEnd:
		decide = c.leaveRun
	default:
		return
	}
	switch run, err := ledger.Load(c.ev.SessionID); {
	case err == nil:
		c.now = clock.Now() // loading may have brought the deadline to a moment after the event began
		c.debugf("the run is %s, with %s left", run.State(c.now), auto.Span(run.Left(c.now)))
		c.warnOfMode(run)
		decide(run)
	case !errors.Is(err, ledger.ErrNoRun):
		c.runFailed(err)
	}
}

// runLive reports whether the session is in an autonomous run.
func runLive(c *call) bool { return ledger.Live(c.ev.SessionID) }

// runFailed refuses a tool call that the run could not judge, and lets anything else go on.
func (c *call) runFailed(err error) {
	problem := fmt.Sprintf("The autonomous run can't be kept: %v. /hwip-auto stop ends it.", err)
	switch c.ev.Name {
	case event.PreToolUse, event.PermissionRequest:
		c.out.Rule(tool.Refuse(problem + " Until the person does that, no tool runs."))
	case event.TurnStep:
	default:
		c.out.Notify(problem)
	}
}

// changeRun stores a change, and reports whether it could.
func (c *call) changeRun(change func(run *auto.Run)) bool {
	_, err := ledger.Update(c.ev.SessionID, func(run *auto.Run) error {
		change(run)
		return nil
	})
	if err != nil {
		c.runFailed(err)
	}
	return err == nil
}

// warnOfMode gives the warning that the command could not: a module does not know the permission mode.
func (c *call) warnOfMode(run *auto.Run) {
	if mode := c.ev.Text("permission_mode"); run.Mode == "" && mode != "" && run.Stage == auto.Opening && c.changeRun(func(run *auto.Run) { run.Mode = mode }) {
		c.out.Notify(auto.PermissionWarning(mode))
	}
}

func (c *call) autoCommand() {
	req, _ := auto.ParseCommand(c.command.args) // hwip-auto explains what it can't read
	switch {
	case req.Verb != auto.ShowStatus && req.Verb != auto.ShowReport && !c.mayChoose("starts, stops or extends a run"):
		return
	case req.Verb == auto.Start && c.ev.HooksOnly():
		c.out.Say("hwip-auto: this Claude Code runs no plugin modules, so the run would have no tools and no clock; " +
			"use version 2.1.287 or later, where modules are allowed")
		return
	}
	errand := auto.Request{
		Kind: auto.OnCommand, Text: c.command.args, Cwd: c.ev.Cwd, Mode: c.ev.Text("permission_mode"),
		Project: local.ProjectDir(cmp.Or(c.rec.Cwd, c.ev.Cwd)),
	}
	if c.rec.Active.ReadOnly {
		errand.ReadOnly = c.rec.Agent
	} else if c.rec.RunsAs.ReadOnly {
		errand.ReadOnly = c.rec.RunsAs.Name
	}
	outcome, err := c.send(errand)
	switch {
	case err != nil:
		c.out.Say("hwip-auto: " + err.Error())
	case !outcome.Started:
		c.out.Say(outcome.ToUser)
	default:
		c.out.Notify(outcome.ToUser) // a reply would hold back a prompt that is this command
		c.out.Tell(outcome.ToModel)
		if c.ev.FromAdapter {
			c.out.Set("wake", auto.Tag+" Begin the run.")
		}
	}
	if c.ev.FromAdapter {
		c.out.Set("run", runLive(c))
	}
}

// stepRun notes that the model is at work, so whatever the host prompted it for has been settled at the terminal.
func (c *call) stepRun(run *auto.Run) {
	settle := func(run *auto.Run) bool {
		withdrawn := run.Withdraw(func(q auto.Question) bool {
			return q.Prompt && (q.Agent == c.ev.AgentID || c.ev.Name == dialogOverEvent)
		})
		if withdrawn {
			run.Prompted(c.now, true)
		}
		return c.ev.AgentID == "" && !run.Overdue(c.now) && run.Revive() || withdrawn
	}
	if settle(run) {
		c.changeRun(func(run *auto.Run) { settle(run) })
	}
}

func (c *call) endTurn(*auto.Run) {
	if c.ev.AgentID != "" {
		return
	}
	outcome, err := c.send(auto.Request{Kind: auto.OnTurnEnd, Background: len(c.ev.Get("background_tasks").Array()) > 0})
	if err != nil {
		c.runFailed(err)
	}
	c.out.Notify(outcome.ToUser)
	if c.ev.Host == event.Claude && c.ev.HasAdapter() {
		c.out.Tell(outcome.ToModel) // this continues the turn too, and is not drawn as a hook's problem
	} else {
		c.out.Continue = cmp.Or(outcome.ToModel, c.out.Continue)
	}
}

func (c *call) failTurn(*auto.Run) {
	if c.ev.AgentID != "" {
		return
	}
	words, details := c.ev.Text("last_assistant_message"), c.ev.Text("error_details")
	if !strings.Contains(words, details) {
		words += " " + details
	}
	if _, err := c.send(auto.Request{Kind: auto.OnAPIError, Text: cmp.Or(strings.TrimSpace(words), c.ev.Text("error"), "no reason given")}); err != nil {
		c.runFailed(err)
	}
}

// steerRun takes what the person typed: as the answer to an open question, else as steering.
func (c *call) steerRun(run *auto.Run) {
	words := strings.TrimSpace(c.ev.Text("prompt"))
	machine := strings.Contains(words, auto.Tag) || strings.HasPrefix(words, "<task-notification>") || !c.ev.ByPerson()
	if words == "" || machine || c.command.name != "" || c.wrappedUp(run) {
		return
	}
	var answered, standing string
	stored := c.changeRun(func(run *auto.Run) {
		if q := run.Pending(c.now); q != nil {
			if q.Reply(words); q.Stops(*q.Answer) && run.Stage == auto.Working {
				run.Stop(c.now, "the person stopped it at the terminal") // even if whoever asked has died
			}
			answered = "Answered: " + cmp.Or(q.Label(q.Answer.ActionID), q.Answer.Text)
			return
		}
		run.Typed(c.now, words)
		standing = auto.Tag + " The person typed this during the run: it steers, and approves no command. " + run.Next(c.now)
	})
	switch {
	case stored && answered != "":
		c.out.Say(answered)
	case stored && c.ev.Name == event.UserPromptSubmit:
		c.out.Tell(standing)
	}
}

// pauseRun answers Escape. Pressed at a permission prompt, it shows only as a turn that ended unasked.
func (c *call) pauseRun(run *auto.Run) {
	switch {
	case c.ev.AgentID != "", c.ev.Name == turnOverEvent && !run.WakeAt.IsZero():
	case !run.Timed(): // it has wrapped up, so there is nothing to come back to
		c.endTurn(run)
	case !run.Paused && c.changeRun((*auto.Run).Pause):
		c.out.Notify("The run is paused and will revert nothing; its clock goes on. Type anything to continue, or /hwip-auto stop.")
	}
}

// rejoinRun tells the model again where it stands, after a compaction, a resume or a rewind.
func (c *call) rejoinRun(run *auto.Run) {
	if c.ev.AgentID != "" {
		return
	}
	if resumed := c.ev.Text("source") == "resume"; run.Closed || resumed && len(run.Questions) > 0 {
		c.changeRun(func(run *auto.Run) { run.Closed, run.Questions = false, nil }) // their askers ended with the host
	}
	if c.ev.Name == rejoinEvent {
		c.out.Set("run", true)
	}
	c.out.Tell(run.Summary(c.now))
}

func (c *call) leaveRun(*auto.Run) {
	if c.ev.Text("reason") != "reload" {
		c.changeRun(func(run *auto.Run) { run.Away, run.Closed, run.Questions = true, true, nil })
	}
}
