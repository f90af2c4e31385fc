package autohook

import (
	"cmp"

	"marchas/internal/auto"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
	"marchas/internal/hook/session"
	"marchas/internal/phone/local"
	"marchas/internal/sys/text"
)

// Command answers /hwip-auto. The person gets costWarning if a run starts.
func Command(d *decision.Decision, typed *event.Command, costWarning string) {
	ev, args := d.Event, typed.Args
	command, _ := auto.ParseCommand(args, d.Now) // hwip-auto explains what it can't read
	onlyLooks := command.Verb == auto.ShowStatus || command.Verb == auto.ShowReport
	if !onlyLooks && !d.RequirePerson("starts, stops or extends a run") {
		return
	}
	if why := hostObstacle(d, typed); command.Verb == auto.Start && why != "" {
		d.Answer.Reply("hwip-auto: " + why)
		return
	}
	if command.Escalate != "" {
		if obstacle := gearhook.Obstacle(d, command.Escalate); obstacle != "" {
			d.Answer.Reply("hwip-auto: no run has started, because of --escalate. " + obstacle)
			return
		}
	}
	request := auto.Request{Kind: auto.OnCommand, Text: args, Cwd: ev.Cwd, Mode: ev.PermissionMode, ReadOnly: readOnlyAgent(d.Record)}
	d.Then(func(answer *event.Answer) {
		request.Project = local.ProjectDir(cmp.Or(d.Record.Cwd, ev.Cwd))
		outcome, err := send(ev, answer, request)
		switch {
		case err != nil:
			answer.Reply("hwip-auto: " + err.Error())
		case !outcome.Started:
			answer.Reply(outcome.ToUser)
		default:
			answer.ToUser(outcome.ToUser) // a reply would hold back a prompt that is this command
			answer.ToUser(costWarning)
			answer.ToModel(outcome.ToModel)
		}
		if ev.FromAdapter && outcome.Started {
			answer.Wake = auto.Tag + " Begin the run."
		}
		answer.InRun = ev.FromAdapter && d.Facts.InRun()
	})
}

// hostObstacle says why the host would leave a run without its tools, or is "".
func hostObstacle(d *decision.Decision, typed *event.Command) string {
	const askAdministrator = "; ask your administrator to allow marchas"
	policy := d.Facts.Policy()
	switch {
	case typed.HooksOnly && policy.ForbidsModules() != "":
		return policy.ForbidsModules() + " forbids plugin modules, so the run would have no tools and no clock" + askAdministrator
	case typed.HooksOnly:
		return "this Claude Code runs no plugin modules, so the run would have no tools and no clock; " +
			"use version 2.1.287 or later, where modules are allowed"
	case typed.Managed && policy.ForbidsTools() != "":
		return "no run was started, since " + policy.ForbidsTools() + " forbids its tools" + askAdministrator
	case typed.ToolsRefused != "":
		return "no run was started, since " + typed.Host.Title + " refuses its tools: " + text.Line(typed.ToolsRefused)
	}
	return ""
}

// readOnlyAgent names the session's agent if it is read-only, and is "" otherwise.
func readOnlyAgent(record session.Record) string {
	switch {
	case record.Active.ReadOnly:
		return record.Agent
	case record.RunsAs.ReadOnly:
		return record.RunsAs.Name
	}
	return ""
}

// learnMode gives the warning that the command could not: a module does not know the permission mode.
func learnMode(d *decision.Decision, run *auto.Run) (changed bool) {
	mode := d.Event.PermissionMode
	if run.Mode != "" || mode == "" || run.Stage != auto.Opening {
		return false
	}
	run.Mode = mode
	d.Answer.ToUser(auto.PermissionWarning(mode))
	return true
}
