// Command relay hands its argument to bash: the floor of any shell prefix written in Go.
package main

import (
	"os"
	"syscall"
)

func main() { panic(syscall.Exec("/bin/bash", []string{"bash", "-c", os.Args[1]}, os.Environ())) }
