package agent

import (
	"path/filepath"
	"slices"
)

// LiesIn reports whether path is spelled plainly and lies below folder, with no link on the way down from there.
func LiesIn(folder, path string) bool {
	below, err := filepath.Rel(folder, path)
	isPlain := err == nil && filepath.IsLocal(below) && path == filepath.Clean(path)
	return isPlain && followLinks(path) == filepath.Join(followLinks(folder), below)
}

// PathRules is the role with only those of its limits that name a path. They alone speak of the
// files that a host keeps for itself: an agent without Write still needs its plan file.
func (r Role) PathRules() Role {
	narrow := Role{Name: r.Name, ReadOnly: r.ReadOnly}
	for _, limits := range r.Limits {
		narrow.Limits = append(narrow.Limits, Limits{
			Source: limits.Source,
			Deny: slices.DeleteFunc(slices.Clone(limits.Deny), func(entry string) bool {
				_, pattern := splitEntry(entry)
				return pattern == ""
			}),
			Rules: slices.DeleteFunc(slices.Clone(limits.Rules), func(rule Rule) bool { return rule.Pattern == "" || rule.Pattern == "*" }),
		})
	}
	return narrow
}
