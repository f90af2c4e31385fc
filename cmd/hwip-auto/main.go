// Command hwip-auto serves an autonomous run's tools and talks to the phone.
package main

import (
	"os"

	"marchas/internal/cmd/autocmd"
)

func main() { os.Exit(autocmd.Main()) }
