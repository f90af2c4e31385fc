package auto

import (
	"fmt"
	"time"

	"marchas/internal/host/tool"
)

// Act is a tool call, and what others have found out about it.
type Act struct {
	Call tool.Call
	// Key is what a grant must equal: the command line, or the tool and its target.
	Key string
	// Never says why no run may do it, and NeedsGrant why it takes a tap. Both may be empty.
	Never, NeedsGrant string
	// OnlyReads is asked only while the run may change nothing.
	OnlyReads func() bool
}

// Rule decides on a tool call. It spends a grant or records a skipped action,
// and reports whether it did, so that the run must be stored.
func (r *Run) Rule(now time.Time, act Act) (ruling tool.Ruling, changed bool) {
	refuse := func(format string, args ...any) tool.Ruling {
		return tool.Refuse(Tag + " " + fmt.Sprintf(format, args...))
	}
	own, held := tool.RunTool(act.Call.Name), r.Stage != Working || r.WrappingUp(now)
	switch {
	case own == "hwip_unit" && r.WrappingUp(now):
		return refuse("%s", r.Next(now)), false
	case own != "":
		return tool.Ruling{Decision: tool.Allow, Reason: "a tool of the autonomous run"}, false
	case act.Call.Job == tool.Question:
		return refuse("Nobody is at the terminal during a run. Ask with hwip_ask, which reaches the person's phone."), false
	case act.Never != "":
		return refuse("Refused during a run: %s.", act.Never), false
	case held && (act.NeedsGrant != "" || !act.OnlyReads() || (r.WrappingUp(now) && act.Call.Job == tool.Delegate)):
		return refuse("%s", r.Next(now)), false
	case act.NeedsGrant == "":
		return tool.Ruling{}, r.noteRepair(act)
	case r.Spend(act.Key):
		r.noteRepair(act)
		return tool.Ruling{}, true
	}
	r.Skip(act.Key, "needs a tap: "+act.NeedsGrant)
	return refuse("Refused without a tap: %s. If it is needed, call hwip_ask with \"approve\" set to exactly this, and repeat the call once it is granted; otherwise skip it:\n%s",
		act.NeedsGrant, act.Key), true
}
