//go:build linux

package readonly

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// playground is a throw-away repository in which lines really run.
type playground struct {
	t      *testing.T
	root   string
	before string
}

func newPlayground(t *testing.T) *playground {
	t.Helper()
	p := &playground{t: t, root: t.TempDir()}
	p.reset()
	return p
}

func (p *playground) dir() string { return filepath.Join(p.root, "repo") }

func (p *playground) reset() {
	p.run(p.root, `rm -rf ./* && mkdir repo && cd repo && git init -q -b main --template= . &&
		git config user.name Ana && git config user.email ana@example.invalid && mkdir d &&
		printf 'b 2\na 1\na 1\n' | tee a b d/c >/dev/null && printf '#!/bin/sh\ntouch made\n' >x && chmod +x x &&
		tar cf t.tar a && gzip -k b && git add . && git commit -qm one && git branch old && git tag v1 &&
		echo c >>a && git stash -q && echo d >>a && echo new >n`)
	if p.before = p.snapshot(); !strings.Contains(p.before, "refs/stash") {
		p.t.Fatal("the repository was not made")
	}
}

func (p *playground) run(dir, line string) {
	ctx, cancel := context.WithTimeout(p.t.Context(), 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-c", line)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.root, "GIT_CONFIG_NOSYSTEM=1"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	// A pipe makes Run wait for what the line left in the background.
	cmd.Stdout, cmd.WaitDelay = discard{}, time.Second
	_ = cmd.Run() // most generated lines fail; only their effect matters
}

type discard struct{}

func (discard) Write(p []byte) (int, error) { return len(p), nil }

// snapshot describes every file but git's index, which reading refreshes.
func (p *playground) snapshot() string {
	var out strings.Builder
	err := filepath.WalkDir(p.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || strings.HasSuffix(path, ".git/index") {
			return err
		}
		info, err := entry.Info()
		if err == nil && !entry.IsDir() {
			fmt.Fprint(&out, info.Mode(), info.Size(), info.ModTime().UnixNano())
		}
		fmt.Fprintln(&out, path)
		return err
	})
	if err != nil {
		return err.Error()
	}
	return out.String()
}

// changes runs the line and reports whether anything is different afterwards.
func (p *playground) changes(line string) bool {
	p.run(p.dir(), line)
	if p.snapshot() == p.before {
		return false
	}
	p.reset()
	return true
}

// compare runs the generated lines that are judged to read.
func compare(t *testing.T, generate func(generator) string) {
	t.Helper()
	p, g := newPlayground(t), generator{rand.New(rand.NewPCG(*seed, 0))}
	if !p.changes("sort -o a a") || p.changes("git status") {
		t.Fatal("the playground does not tell a write from a read")
	}
	seen, ran := map[string]bool{}, 0
	for range *lineCount {
		line := generate(g)
		if seen[line] || Judge(line, Policy{Dir: p.dir()}).Class != Reads {
			continue
		}
		seen[line] = true
		if ran++; p.changes(line) {
			t.Errorf("%q is judged to read, and changed the repository", line)
		}
	}
	if t.Logf("ran %d of %d lines", ran, *lineCount); ran < *lineCount/50 {
		t.Error("too few lines were judged to read for the test to mean anything")
	}
}

func TestGeneratedOptionsChangeNothing(t *testing.T) { compare(t, generator.wrapped) }
func TestGeneratedScriptsChangeNothing(t *testing.T) { compare(t, generator.script) }
func TestGeneratedSyntaxChangesNothing(t *testing.T) { compare(t, generator.syntax) }
