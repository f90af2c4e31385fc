package hook

// campPart is the camp's say on an event.
func campPart(*call) {}
