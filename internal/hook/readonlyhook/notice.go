package readonlyhook

import (
	"marchas/internal/config"
	"marchas/internal/guard/readonly"
	"marchas/internal/hook/decision"
	"marchas/internal/host/tool"
	"marchas/internal/sys/text"
)

// tellPerson says what would allow a refused call. Calls with the same remedy share one notice.
func tellPerson(d *decision.Decision, agentName string, call tool.Call, verdict readonly.Verdict) {
	notice := "Agent " + text.Line(agentName) + " is read-only, and marchas refused one of its calls. "
	switch {
	case verdict.DeniedBy != "":
		notice += "To allow it, take `" + text.Line(verdict.DeniedBy) + "` out of deny under [readonly]."
	case verdict.Setting == "":
		notice += "If you want it done, type /agent build, which may write."
	case verdict.Class == readonly.Writes && call.Job == tool.Shell:
		notice += "It changes something, so /agent build is the usual way. To allow it all the same, " + settingAdvice(verdict) +
			"\nThe sandbox would still stop it from changing files."
	default:
		notice += "To allow it, " + settingAdvice(verdict)
	}
	d.ToUserOnce(notice)
}

func settingAdvice(verdict readonly.Verdict) string {
	return "put this under [readonly] in " + config.UserPath() + ":\n" + verdict.Setting
}
