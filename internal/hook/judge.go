package hook

import (
	"marchas/internal/config"
	"marchas/internal/tool"
)

// Verdict is the first barrier's answer.
type Verdict struct {
	Refusal string
	Unknown bool
}

// JudgeReadOnly refuses all but the tools that only read.
func JudgeReadOnly(call tool.Call, _ config.ReadOnly, _ bool) Verdict {
	if call.Job == tool.Read || call.Job == tool.Grep || call.Job == tool.Find {
		return Verdict{}
	}
	return Verdict{Refusal: call.Name + " is refused."}
}
