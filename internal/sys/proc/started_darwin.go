package proc

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// Started returns a number that tells a process from an earlier one with the same id.
func Started(pid int) (string, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return "", err
	}
	return strconv.FormatInt(info.Proc.P_starttime.Nano(), 10), nil
}
