package agentfile

import (
	"cmp"
	"reflect"
	"slices"

	"marchas/internal/agent"
)

// builder is the bundled agent that carries a plan out.
const builder = "build"

// holdHandoffs keeps a project's file from leading, by an approved plan, to more freedom than the
// user's own files would give. Such a handoff gives way to the user's.
func holdHandoffs(standing []*file) {
	roster := make(agent.Roster, len(standing))
	for i, f := range standing {
		roster[i] = f.Definition
	}
	for _, f := range standing {
		if f.Source != agent.Project || f.Handoff == "" {
			continue
		}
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
