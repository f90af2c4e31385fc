package config

// VX holds the sections of the user's file that vx reads.
type VX struct {
	Camp Camp `toml:"camp"`
}

// Camp says how a new camp is prepared.
type Camp struct {
	Copy  []string `toml:"copy"`
	Setup []string `toml:"setup"`
}
