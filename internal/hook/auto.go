package hook

// autoPart is the autonomous run's say on an event. It comes last.
func autoPart(*call) {}

// runLive reports whether the session is in an autonomous run.
func runLive(*call) bool { return false }
