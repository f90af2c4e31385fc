package config

// Verify lists a repository's checks as command lines. A nil list was not given.
type Verify struct {
	Commands []string `toml:"commands"`
	Lint     []string `toml:"lint"`
	Test     []string `toml:"test"`
	// Timeout bounds one run of the verifier by hwip_commit, in seconds. Zero is the default.
	Timeout int `toml:"timeout"`
}
