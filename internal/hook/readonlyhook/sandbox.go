package readonlyhook

import (
	"errors"
	"fmt"
	"os"

	"marchas/internal/guard/sandbox"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/host"
	"marchas/internal/host/tool"
	"marchas/internal/sys/text"
)

// Sandbox arranges for a shell command that no guard has refused to run as d.Sandbox says.
func Sandbox(d *decision.Decision, call tool.Call) {
	if call.Job != tool.Shell {
		return
	}
	ev, need := d.Event, d.Sandbox
	d.Then(func(answer *event.Answer) {
		if answer.Refused() {
			return
		}
		if need == decision.NoSandbox {
			if ev.Host.SandboxBy == host.ShellPrefix {
				sandbox.ExpectUnrestricted(callerOf(ev), call.Command)
			}
			return
		}
		isolated := need == decision.SandboxIsolated
		err := obstacle(d, isolated)
		if err == nil {
			err = wrap(ev, answer, call.Command, isolated)
		}
		answer.Logf("kernel barrier: %v", err == nil)
		if err != nil && need > decision.SandboxIfPossible {
			answer.Refuse("This read-only agent may run that command only under the kernel barrier, and " + err.Error() +
				". The person can switch agents with /agent.")
		}
	})
}

// obstacle says why a command can't be sandboxed in this session, or is nil.
func obstacle(d *decision.Decision, isolated bool) error {
	switch {
	case d.Event.HooksOnly:
		return errors.New("this Claude Code runs no plugin modules, which the barrier needs")
	case d.Event.Host.SandboxBy == host.NoSandbox:
		return fmt.Errorf("marchas has no way into the shell of %q", text.Cut(d.Event.Host.Title, 40))
	}
	return d.Facts.SandboxObstacle(isolated)
}

func wrap(ev *event.Common, answer *event.Answer, command string, isolated bool) error {
	switch {
	case ev.Host.SandboxBy == host.Rewrite:
		binary, err := os.Executable()
		if err == nil {
			answer.Rewrite = sandbox.Wrap(binary, command, isolated)
		}
		return err
	case sandbox.IsPrefix(ev.Env.ShellPrefix):
		return sandbox.Expect(callerOf(ev), command, isolated)
	case ev.HasAdapter || ev.Env.InsideHost:
		return errors.New("the host's shell prefix is not marchas's just now")
	}
	return nil // an event typed by hand runs nothing
}

// ShellPrefix is the program through which the host must run its shell, or "" when nothing needs the sandbox.
// It is set only then, since a prefix that fails takes every shell command with it. Its link is made if it is missing.
func ShellPrefix(d *decision.Decision) string {
	record := &d.Record
	needed := record.Active.ReadOnly || record.RunsAs.ReadOnly || record.Subagents.AnyRestricted()
	if !needed || d.Event.Host.SandboxBy != host.ShellPrefix {
		return ""
	}
	if d.Facts.ReadOnly().Sandbox == "off" || obstacle(d, false) != nil {
		return ""
	}
	path, err := sandbox.PrefixPath()
	d.Answer.Logf("shell prefix %s; error: %v", path, err)
	return path
}

// EndTurn says that the caller's announced commands which have not run were denied.
func EndTurn(d *decision.Decision) {
	if d.Event.Host.SandboxBy == host.ShellPrefix {
		d.Then(func(*event.Answer) { sandbox.Expire(callerOf(d.Event)) })
	}
}

func callerOf(ev *event.Common) sandbox.Caller {
	return sandbox.Caller{Session: ev.SessionID, Agent: ev.AgentID}
}
