package config

// VX holds the sections of the user's file that vx reads. A repository's file has none of them.
type VX struct {
	Camp Camp `toml:"camp"`
	Land Land `toml:"land"`
}

// Camp says how a new camp is prepared.
type Camp struct {
	Copy  []string `toml:"copy"`  // paths or globs in the main checkout
	Setup []string `toml:"setup"` // command lines
}

// Land says how a pull request is merged.
type Land struct {
	MergeMethod string `toml:"merge_method" oneof:"merge squash rebase"`
	// NoCI declares that pull requests get no checks, so that having none counts as green.
	NoCI bool `toml:"no_ci"`
}
