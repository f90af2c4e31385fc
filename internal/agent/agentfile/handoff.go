package agentfile

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/sys/text"
)

// builder is the bundled agent that carries a plan out.
const builder = "build"

// settleHandoffs decides, once all agents are known, where each one's approved plan leads.
func settleHandoffs(standing []*file) {
	roster := make(agent.Roster, len(standing))
	for i, f := range standing {
		roster[i] = f.Definition
	}
	for _, f := range standing {
		if f.Source == agent.Project && f.Handoff != "" {
			f.holdHandoff(roster)
		}
		// A folder that is listed by itself lacks the bundled agents.
		if _, found := roster.Find(f.Handoff); !found && f.Handoff != "" && !strings.EqualFold(f.Handoff, builder) {
			f.warn(f.line("handoff"), "handoff names the unknown agent %q; write an agent's name, such as %s, or none", text.Cut(f.Handoff, 60), roster.Nearest(f.Handoff))
			f.Caveats = append(f.Caveats, f.warnings[len(f.warnings)-1].String())
		}
	}
}

// holdHandoff keeps a project's file from leading, by an approved plan, to more freedom than the
// user's own files would give. Such a handoff gives way to the user's.
func (f *file) holdHandoff(roster agent.Roster) {
	usual, goesOn := builder, ""
	if f.guard != nil {
		usual, goesOn = cmp.Or(f.guard.Handoff, f.Name), f.guard.Handoff
	}
	floor, found := roster.Find(usual)
	if !found {
		floor = f.Definition
	}
	if wanted, found := roster.Find(f.Handoff); found && isLooser(wanted, floor) {
		f.warn(f.line("handoff"), "the handoff to %s is ignored: a project's file can't lead to an agent that may do more than %s", wanted.Name, floor.Name)
		f.Handoff = goesOn
	}
}

// isLooser reports whether a lacks one of the restrictions that the user's files give b.
func isLooser(a, b agent.Definition) bool {
	if b.ReadOnly && (!a.ReadOnly || len(a.Role().EditablePaths()) > len(b.Role().EditablePaths())) {
		return true
	}
	return slices.ContainsFunc(b.Role().Limits, func(limits agent.Limits) bool {
		isKept := func(own agent.Limits) bool { return reflect.DeepEqual(own, limits) }
		return limits.Source != agent.Project && !slices.ContainsFunc(a.Role().Limits, isKept)
	})
}
