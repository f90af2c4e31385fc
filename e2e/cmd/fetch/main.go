// Command fetch installs the pinned programs named as arguments, or all of
// them, and prints the folder that holds a link to each.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"marchas/e2e/programs"
)

func main() {
	names := os.Args[1:]
	if len(names) == 0 {
		names = programs.Names()
	}
	if err := programs.Install(names, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "fetch: error:", err)
		os.Exit(1)
	}
	fmt.Println(filepath.Join(programs.Cache(), "bin"))
}
