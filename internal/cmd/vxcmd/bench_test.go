package vxcmd

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"marchas/internal/sys/testenv"
)

// BenchmarkStatus reports the time of vx status at 50 tasks over that of git status in each camp in turn.
func BenchmarkStatus(b *testing.B) {
	testenv.Home(b)
	project := b.TempDir()
	run := func(dir, program string, args ...string) string {
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		out, err := cmd.Output()
		if err != nil {
			b.Fatalf("%s %s: %v", program, args, err)
		}
		return strings.TrimSpace(string(out))
	}
	commit := func(dir string) {
		run(dir, "git", "add", ".")
		run(dir, "git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "--quiet", "--message=Change")
	}
	run(project, "git", "init", "--quiet")
	for file := range 500 {
		testenv.Write(b, filepath.Join(project, fmt.Sprint(file/20), fmt.Sprint(file)), "text\n")
	}
	commit(project)
	var camps []string
	for task := range 50 {
		camp := run(project, "vx", "camp", fmt.Sprint("task-", task))
		testenv.Write(b, filepath.Join(camp, "work"), camp)
		commit(camp)
		camps = append(camps, camp)
	}
	var ours, gits time.Duration
	for b.Loop() {
		start := time.Now()
		run(project, "vx", "status")
		ours += time.Since(start)
		start = time.Now()
		for _, camp := range camps {
			run(camp, "git", "status")
		}
		gits += time.Since(start)
	}
	b.ReportMetric(float64(ours)/float64(gits), "×git-status")
}
