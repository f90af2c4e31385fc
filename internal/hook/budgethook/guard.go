package budgethook

import (
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/config"
	"marchas/internal/guard/readonly"
	"marchas/internal/hook/decision"
	"marchas/internal/host/tool"
	"marchas/internal/sys/paths"
)

// Clue is in every shell line about which [NeedsPerson] has something to say.
const Clue = "/marchas"

// GuardDelegation keeps a stopped session from starting a subagent whose requests marchas may not see.
func GuardDelegation(d *decision.Decision, call tool.Call) {
	if call.Job != tool.Delegate || !call.Unguarded {
		return
	}
	if reason := Stopped(d).Reason; reason != "" {
		d.Answer.Refuse("No subagent is started: " + reason + ".")
	}
}

// NeedsPerson says that a call may change the files in which a budget is set or counted, or is "".
// It goes by the names in the call, so it guards against an eager model and not a hostile one.
func NeedsPerson(d *decision.Decision, call tool.Call) (what string) {
	if !changesOurFiles(d, call) {
		return ""
	}
	if limitsPlan := d.Facts.Settings().User.Budget.PlanPercent > 0; !limitsPlan && !InForce(d) {
		return ""
	}
	return "may change the budget or its count"
}

func changesOurFiles(d *decision.Decision, call tool.Call) bool {
	switch {
	case call.Job.ChangesFiles():
		path := filepath.Clean(tool.Absolute(call.Path, call.Cwd, d.Facts.Home))
		return d.Facts.SameFile(path, config.UserPath()) || paths.Within(path, paths.State("usage")) || paths.Within(path, paths.State("sessions"))
	case call.Job == tool.Shell && strings.Contains(call.Command, Clue):
		names := []string{config.UserPath(), ".config/marchas", "CONFIG_HOME/marchas", "marchas/usage", "marchas/sessions"}
		isNamed := slices.ContainsFunc(names, func(name string) bool { return strings.Contains(call.Command, name) })
		return isNamed && readonly.Judge(call.Command, readonly.Policy{}).Class != readonly.Reads
	}
	return false
}
