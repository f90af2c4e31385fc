// Command peak runs a program on this stdin and prints its peak memory in KiB.
// Linux counts the parent's memory into a child's peak, so the parent has to
// be as small as this.
package main

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
)

func main() {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		panic(err)
	}
	child, err := os.StartProcess(os.Args[1], os.Args[1:], &os.ProcAttr{Files: []*os.File{os.Stdin, null, os.Stderr}})
	if err != nil {
		panic(err)
	}
	state, err := child.Wait()
	if err != nil {
		panic(err)
	}
	peak := int(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	os.Stdout.WriteString(strconv.Itoa(peak))
}
