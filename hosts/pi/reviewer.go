// Package pi carries the one pi extension that vx loads by itself.
package pi

import _ "embed"

// Reviewer is the source of the extension that holds a reviewer's shell read-only.
//
//go:embed reviewer.ts
var Reviewer string
