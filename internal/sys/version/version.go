// Package version names the release that the binaries and the plugin files share.
package version

// Number is the release. The plugin's manifests repeat it, and a test keeps them equal.
const Number = "0.2.0"
