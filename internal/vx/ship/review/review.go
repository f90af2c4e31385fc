// Package review has a change judged, and its findings mended, by fresh
// headless sessions. Start with [Panel.Review].
//
// Only a valid answer that covers every changed file is a verdict. A timeout,
// an error of the host or anything unreadable is an error, never a pass.
package review

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/vx/ship/headless"
)

// attempts is the first try and two retries.
const attempts = 3

// Change is what is under review. It holds no diff: the reviewer reads that.
type Change struct {
	Dir, Branch, BaseBranch string
	// Base and Target are commits.
	Base, Target string
	Files        []File
	// Prompt and Amendments are what the person asked for, in order.
	Prompt     string
	Amendments []string
	// Requests are trusted comments on its pull request, which widen the scope.
	Requests []Comment
	// Fixes are the commits of a fixer, which nobody has reviewed.
	Fixes []string
}

// File is one changed file.
type File struct {
	// Status is git's letter for the change.
	Status        byte
	Path, OldPath string
}

// Panel starts reviewers and fixers.
type Panel struct {
	// Ask runs one fresh session.
	Ask func(context.Context, headless.Request) (string, error)
	// Timeout bounds each session.
	Timeout time.Duration
	// Progress tells the person of a retry or a long wait.
	Progress func(format string, args ...any)
}

// Review returns a reviewer's verdict. If the reviewer skipped a file, the
// verdict comes with an error.
func (p Panel) Review(ctx context.Context, c Change) (Verdict, error) {
	var flaw error
	for attempt := 1; attempt <= attempts; attempt++ {
		if flaw != nil {
			p.Progress("%v; asking a new reviewer (attempt %d of %d)", flaw, attempt, attempts)
		}
		answer, err := p.ask(ctx, "reviewer", headless.Request{Dir: c.Dir, Prompt: reviewPrompt(c, flaw), Schema: Schema, Base: c.Base, Target: c.Target})
		if flaw = err; errors.Is(err, headless.ErrMalformed) {
			continue
		} else if err != nil {
			return Verdict{}, err
		}
		var verdict Verdict
		if verdict, flaw = Parse(answer); flaw == nil {
			return verdict, covered(c, verdict.Reviewed)
		}
	}
	return Verdict{}, hint.Add(fmt.Errorf("the reviewer gave no valid JSON in %d attempts: %w", attempts, flaw), "ship again")
}

// Fix has a fixer do work in c.Dir. It commits nothing.
func (p Panel) Fix(ctx context.Context, c Change, work Work) error {
	_, err := p.ask(ctx, "fixer", headless.Request{Dir: c.Dir, Prompt: fixPrompt(c, work), Edit: true, Untrusted: work.PushedAt != ""})
	return err
}

// Resolve has a fixer follow an instruction in c.Dir. Of c it needs only that, and what was asked for.
func (p Panel) Resolve(ctx context.Context, c Change, instruction string) error {
	_, err := p.ask(ctx, "fixer", headless.Request{Dir: c.Dir, Prompt: resolvePrompt(c, instruction), Edit: true})
	return err
}

// heartbeat is how often a long session is said to be alive.
const heartbeat = time.Minute

func (p Panel) ask(ctx context.Context, role string, request headless.Request) (string, error) {
	limited, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	var answer string
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = p.Ask(limited, request)
		done <- err
	}()
	for minutes := 1; ; minutes++ {
		select {
		case <-time.After(heartbeat):
			p.Progress("the %s has been at work for %s", role, text.Count(minutes, "minute"))
		case err := <-done:
			if errors.Is(err, context.DeadlineExceeded) {
				err = hint.Add(fmt.Errorf("the %s timed out after %v", role, p.Timeout), "allow it longer with --timeout, or ship a smaller change")
			}
			return answer, err
		}
	}
}

// covered fails unless every changed file is among those reviewed, as the
// prompt, git or the file system spells it.
func covered(c Change, reviewed []string) error {
	seen := map[string]bool{}
	for _, name := range reviewed {
		seen[name] = true
		if unquoted, err := strconv.Unquote(name); err == nil {
			seen[unquoted] = true
		}
		seen[path.Clean(strings.TrimPrefix(name, filepath.ToSlash(c.Dir)+"/"))] = true
	}
	var missed []string
	for _, f := range c.Files {
		// JSON cannot carry a name that is not UTF-8: it comes back escaped or with U+FFFD.
		lossy := !utf8.ValidString(f.Path) && (seen[strings.Trim(strconv.Quote(f.Path), `"`)] || seen[string([]rune(f.Path))])
		if !seen[f.Path] && !lossy {
			missed = append(missed, spell(f.Path))
		}
	}
	if len(missed) == 0 {
		return nil
	}
	return hint.Add(fmt.Errorf("the reviewer left %s out of reviewed_paths: %s", text.Count(len(missed), "changed file"), text.Cut(strings.Join(missed, ", "), 400)),
		"ship again; if it keeps happening, split the change")
}

// spell quotes a name that could not be read back from a line of its own.
func spell(name string) string {
	if !utf8.ValidString(name) || name != strings.TrimSpace(name) || strings.HasPrefix(name, `"`) ||
		strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}
