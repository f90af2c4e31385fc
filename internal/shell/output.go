package shell

// output returns what is known of the text that c prints.
func (w *walker) output(_ *Command, name string) value {
	if name == "pwd" {
		return absolutePath()
	}
	return anything()
}
