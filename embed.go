// Package marchas holds the plugin's files, so that a binary can write a whole plugin folder.
package marchas

import "embed"

// Plugin is everything that the hosts load, apart from the binaries.
//
//go:embed .claude-plugin/plugin.json .claude-plugin/marketplace.json package.json hooks.json
//go:embed hosts agents/*.md
var Plugin embed.FS
