package proc

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Started returns a number that tells a process from an earlier one with the same id.
func Started(pid int) (string, error) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return "", err
	}
	// The program's name, in brackets, may hold anything. The start is the 20th field after it.
	line := string(stat)
	if fields := strings.Fields(line[strings.LastIndexByte(line, ')')+1:]); len(fields) >= 20 {
		return fields[19], nil
	}
	return "", fmt.Errorf("process %d has no time of start", pid)
}
