package store

// SetAside moves a record that parses but makes no sense out of the way, as Update does with one
// that does not parse, and returns its new path.
func SetAside(path string) (string, error) { return setAside(path) }
