package ledger

import (
	"slices"

	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

// keptRoutes is how many messages a run without a watcher may fall behind.
const keptRoutes = 200

// A Route says which runs a message from the phone is for. Every run hears every
// message, each at its own time, so the first to hear it decides for all.
type Route struct {
	Message string   `json:"message"` // its id
	Words   string   `json:"words"`
	Runs    []string `json:"runs,omitempty"`
	// Buttons maps each button of the question "which run?" to its run, and Tap
	// is the id of the message that answered it.
	Buttons map[string]string `json:"buttons,omitempty"`
	Tap     string            `json:"tap,omitempty"`
}

type routes struct {
	Routes []Route `json:"routes"`
}

func routesFile() store.File[routes] {
	return store.File[routes]{Path: paths.State("phone", "routes.json"), Version: version}
}

func (all *routes) find(match func(Route) bool) *Route {
	if i := slices.IndexFunc(all.Routes, match); i >= 0 {
		return &all.Routes[i]
	}
	return nil
}

// RouteOf returns the route of a message, or nil if none is stored.
func RouteOf(message string) *Route {
	all, _ := routesFile().Load() // without the file, each run decides by the same rules
	return all.find(func(r Route) bool { return r.Message == message })
}

// FixRoute stores a route unless its message has one, and returns the one that stands.
func FixRoute(route Route) (standing Route, isNew bool) {
	standing, isNew = route, true
	_, _ = routesFile().Update(func(all *routes) error {
		if earlier := all.find(func(r Route) bool { return r.Message == route.Message }); earlier != nil {
			standing, isNew = *earlier, false
		} else {
			all.Routes = store.AppendKeeping(all.Routes, route, keptRoutes)
		}
		return nil
	})
	return standing, isNew
}

// TapRoute takes a tap on a button of "which run?", and returns the run and the
// words that it stands for. Only the first tap counts.
func TapRoute(tap, button string) (run, words string) {
	_, _ = routesFile().Update(func(all *routes) error {
		route := all.find(func(r Route) bool { return r.Buttons[button] != "" })
		if route != nil && (route.Tap == "" || route.Tap == tap) {
			route.Tap, run, words = tap, route.Buttons[button], route.Words
		}
		return nil
	})
	return run, words
}
