package agent

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"marchas/internal/host"
	"marchas/internal/sys/text"
)

// Models is what a host can run.
type Models struct {
	Host    *host.Host
	Current string   // the session's model
	Usable  []string // provider/id of each model with credentials
	Locked  []string // and of each without
}

// Resolve turns a reference from a file or a command into what the host takes.
// The error says that it is unknown, ambiguous or without credentials.
func (m Models) Resolve(ref string) (string, error) {
	if m.Host.RewritesModel {
		return m.resolveUnlisted(ref)
	}
	if len(m.Usable)+len(m.Locked) == 0 {
		return ref, nil // the host did not list its models, so it must judge
	}
	ref = strings.TrimSuffix(ref, "[1m]")
	// An exact match without credentials must not give way to a look-alike that has them.
	for _, match := range []func(ref string, among []string) []string{byReference, byID, m.byShortName} {
		found := match(ref, m.Usable)
		switch {
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return "", fmt.Errorf("model %s is ambiguous: write %s", ref, text.Or(found[:min(len(found), 4)]))
		}
		if locked := match(ref, m.Locked); len(locked) > 0 && (!isFamily(ref) || len(m.byShortName(ref, m.Usable)) == 0) {
			return "", fmt.Errorf("model %s has no credentials: log in to its provider with /login", ref)
		}
	}
	return "", fmt.Errorf("model %s is unknown: /model lists those that %s has", ref, m.Host.Title)
}

// resolveUnlisted checks the form of a reference, which is all that can be done without a list of models.
func (m Models) resolveUnlisted(ref string) (string, error) {
	id := ref
	if provider, rest, ok := strings.Cut(ref, "/"); ok && strings.EqualFold(provider, "anthropic") {
		id = rest
	}
	lower := strings.ToLower(id)
	switch {
	case isFamily(strings.TrimSuffix(lower, "[1m]")):
		return lower, nil
	case id == m.Current, strings.HasPrefix(id, "arn:"), strings.Contains(lower, "claude") && !strings.ContainsAny(id, "/ "):
		return id, nil
	}
	return "", fmt.Errorf("model %s is unknown to %s: write sonnet, opus, haiku, fable or a Claude model's id", ref, m.Host.Title)
}

// families are Claude's, from the cheapest.
func families() []string { return []string{"haiku", "sonnet", "opus", "fable"} }

func isFamily(name string) bool { return slices.Contains(families(), strings.ToLower(name)) }

// Cheaper reports whether model is known to cost less than other: it is of a smaller family, at the same provider.
func Cheaper(model, other string) bool {
	rank := func(name string) int {
		return slices.IndexFunc(families(), func(family string) bool { return SameModel(family, name) })
	}
	provider, _, named := strings.Cut(model, "/")
	sameProvider := !named || strings.HasPrefix(other, provider+"/")
	return sameProvider && rank(model) >= 0 && rank(model) < rank(other)
}

// TakesEffortPerMessage reports whether a Claude model keeps its prompt cache when the effort changes.
// A family's name means its newest model.
func TakesEffortPerMessage(model string) bool {
	model = strings.TrimSuffix(strings.ToLower(model), "[1m]")
	first := []int{5, 1}
	if SameModel("opus", model) {
		first = []int{5}
	}
	return isFamily(model) || (strings.Contains(model, "claude") && slices.Compare(versionOf("/"+model), first) >= 0)
}

func matching(among []string, test func(provider, id string) bool) []string {
	var found []string
	for _, model := range among {
		if provider, id, _ := strings.Cut(model, "/"); test(provider, id) {
			found = append(found, model)
		}
	}
	return found
}

func byReference(ref string, among []string) []string {
	return matching(among, func(provider, id string) bool { return strings.EqualFold(provider+"/"+id, ref) })
}

func byID(ref string, among []string) []string {
	return matching(among, func(_, id string) bool { return strings.EqualFold(id, ref) })
}

// byShortName finds ids that contain ref. A family's name means its newest model, as in Claude Code,
// at the session's provider if that has one.
func (m Models) byShortName(ref string, among []string) []string {
	found := matching(among, func(_, id string) bool { return strings.Contains(strings.ToLower(id), strings.ToLower(ref)) })
	if !isFamily(ref) || len(found) < 2 {
		return found
	}
	at := func(model string) []string {
		wanted, _, _ := strings.Cut(model, "/")
		return matching(found, func(provider, _ string) bool { return provider == wanted })
	}
	near := at(m.Current)
	if len(near) == 0 {
		if near = at(found[0]); len(near) < len(found) {
			return found
		}
	}
	return []string{slices.MaxFunc(near, func(a, b string) int {
		if order := slices.Compare(versionOf(a), versionOf(b)); order != 0 {
			return order
		}
		return len(b) - len(a) // the undated id follows the family's updates
	})}
}

// versionOf is the short numbers in a model's id; a long one is a date.
func versionOf(model string) []int {
	_, id, _ := strings.Cut(model, "/")
	var version []int
	for _, digits := range strings.FieldsFunc(id, func(r rune) bool { return r < '0' || r > '9' }) {
		if n, err := strconv.Atoi(digits); err == nil && len(digits) < 4 {
			version = append(version, n)
		}
	}
	return version
}
