package readonlyhook

import (
	"errors"
	"fmt"
	"os"

	"marchas/internal/guard/readonly"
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
		if need == decision.SandboxIfPossible && !sandboxesReads(d) {
			if sandbox.IsPrefix(ev.Env.ShellPrefix) {
				sandbox.ExpectOutside(callerOf(ev), call.Command)
			}
			return
		}
		err := obstacle(d, need == decision.SandboxIsolated)
		if err == nil {
			err = wrap(ev, answer, call.Command, modeFor(need))
		}
		answer.Logf("sandbox: %v", err == nil)
		// A repository's file must not be a way to switch the sandbox off.
		if err != nil && (need > decision.SandboxIfPossible || repositoryHidesPrefix(d)) {
			answer.Refuse("This read-only agent may run that command only in the sandbox, and " + err.Error() +
				". The person can switch agents with /agent.")
		}
	})
}

// needOf leaves the network to an unknown line that only reads and keeps temporary files.
func needOf(unknown readonly.Verdict) decision.Sandbox {
	if unknown.OnlyScratch {
		return decision.SandboxWithTmp
	}
	return decision.SandboxIsolated
}

func modeFor(need decision.Sandbox) sandbox.Mode {
	switch need {
	case decision.SandboxIsolated:
		return sandbox.Isolated
	case decision.SandboxWithTmp:
		return sandbox.OpenWithTmp
	default:
		return sandbox.Open
	}
}

// takesUnknown reports whether a command that the guard can't judge goes to the sandbox rather than being refused.
// Unless the person has asked for that, it does only where the sandbox is sure to be applied.
// A line that only keeps temporary files is fully understood, so it needs no more than the sandbox that reads get.
func takesUnknown(d *decision.Decision, verdict readonly.Verdict) bool {
	settings, ev := d.Facts.ReadOnly(), d.Event
	countsAsARead := verdict.OnlyScratch && sandboxesReads(d)
	switch {
	case settings.Sandbox == "off", settings.Unknown == "refuse" && !countsAsARead:
		return false
	case settings.Unknown == "sandbox":
		return true
	case obstacle(d, !verdict.OnlyScratch) != nil:
		return false
	case ev.Host.SandboxBy == host.Rewrite:
		return ev.FromAdapter // nobody else is known to run the rewritten line
	}
	return sandbox.IsPrefix(ev.Env.ShellPrefix)
}

// sandboxesReads is false where the sandbox takes only what would otherwise be refused.
func sandboxesReads(d *decision.Decision) bool {
	return d.Facts.SandboxLevel() != sandbox.LastResort || d.Facts.ReadOnly().Sandbox == "require"
}

// obstacle says why a command can't be sandboxed in this session, or is nil.
func obstacle(d *decision.Decision, isolated bool) error {
	switch {
	case d.Event.HooksOnly:
		return errors.New("this Claude Code runs no plugin modules, which the sandbox needs")
	case d.Event.Host.SandboxBy == host.NoSandbox:
		return fmt.Errorf("marchas has no way into the shell of %q", text.Cut(d.Event.Host.Title, 40))
	}
	if err := d.Facts.SandboxLevel().Check(isolated); err != nil {
		return err
	}
	if hiding, hidden := d.Facts.PrefixHidden(); hidden {
		return fmt.Errorf("the sandbox can't start, since %s hides %s from the shell (marchas-hook doctor has the fix)", hiding.File, hiding.Path)
	}
	return nil
}

func repositoryHidesPrefix(d *decision.Decision) bool {
	hiding, _ := d.Facts.PrefixHidden()
	return hiding.ByRepository && d.Facts.SandboxLevel() != sandbox.None
}

func wrap(ev *event.Common, answer *event.Answer, command string, mode sandbox.Mode) error {
	switch {
	case ev.Host.SandboxBy == host.Rewrite:
		binary, err := os.Executable()
		if err != nil {
			return err
		}
		rewrite := sandbox.Wrap
		if ev.Env.ShellSetup {
			rewrite = sandbox.WrapAfterSetup
		}
		answer.Rewrite = rewrite(binary, command, mode)
		return nil
	case sandbox.IsPrefix(ev.Env.ShellPrefix):
		return sandbox.Expect(callerOf(ev), command, mode)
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
	settings := d.Facts.ReadOnly()
	takesNothing := !sandboxesReads(d) && settings.Unknown == "refuse"
	if settings.Sandbox == "off" || takesNothing || obstacle(d, false) != nil {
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
