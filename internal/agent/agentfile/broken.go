package agentfile

import (
	"slices"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/config"
	"marchas/internal/sys/text"
)

// Broken returns the fault of a file that did not load and would have had this name, or nil.
// meantReadOnly says that the file seems to set the read-only role.
func (c Catalog) Broken(name string) (fault *config.Problem, meantReadOnly bool) {
	for _, f := range slices.Backward(c.brokenFiles) {
		if f.answersTo(name) {
			return f.broken, slices.ContainsFunc(f.restrictionsNamed(), isRoleKey)
		}
	}
	return nil, false
}

func isRoleKey(key string) bool { return key == "acceptanceRole" || key == "readonly" }

// answersTo finds a broken file's name without relying on its header.
func (f *file) answersTo(name string) bool {
	if f.plugin == "" && strings.EqualFold(f.Stem, name) {
		return true
	}
	for _, line := range firstLines(f.content) {
		if key, value, ok := cutKey(line); ok && keyID(key) == "name" {
			return strings.EqualFold(f.plugin+text.Line(unquote(withoutComment(value))), name)
		}
	}
	return false
}

// withhold takes out each agent that stands only because a restricting file of its name is broken.
// The person would take it for that file.
func (l *loader) withhold(standing []*file) []*file {
	for _, broken := range l.brokenFiles {
		keys := broken.restrictionsNamed()
		if len(keys) == 0 {
			continue
		}
		onlySetsRole := !slices.ContainsFunc(keys, func(key string) bool { return !isRoleKey(key) })
		standing = slices.DeleteFunc(standing, func(f *file) bool {
			// A project's file would have been held to the broken one's limits, and a later one of the user's would not.
			wouldHaveWon := f.rank > broken.rank && (f.Source != agent.Project || broken.Source == agent.Project)
			// A repository must not be able to take the planner away.
			isSafe := f.ReadOnly && (onlySetsRole || broken.Source == agent.Project)
			return !wouldHaveWon && !isSafe && broken.Source != agent.Plugin && broken.answersTo(f.Name)
		})
	}
	return standing
}
