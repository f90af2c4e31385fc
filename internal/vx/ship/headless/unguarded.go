package headless

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"marchas/internal/git"
)

// errUnguarded ends a session whose shell the guard would not see.
var errUnguarded = errors.New("the host does not run the hook that keeps the reviewer's shell read-only")

// A hookWatch passes on a session's output, and ends the session if it starts without having run
// our hook. A policy can forbid hooks from places that no file shows.
type hookWatch struct {
	io.Writer
	// proof is the file that the hook makes before the session starts.
	proof string
	stop  context.CancelCauseFunc

	seen    []byte
	started bool
}

// sessionStarts is in the event that comes after the prompt's hooks and before the first request.
var sessionStarts = []byte(`"subtype":"init"`)

func (w *hookWatch) Write(output []byte) (int, error) {
	if !w.started {
		w.seen = append(w.seen[max(0, len(w.seen)-len(sessionStarts)):], output...)
		if w.started = bytes.Contains(w.seen, sessionStarts); w.started {
			if _, err := os.Stat(w.proof); err != nil {
				w.stop(errUnguarded)
			}
		}
	}
	return w.Writer.Write(output)
}

// supplyDiff writes to a file what a reviewer without a shell can't ask git for, and returns the words that say so.
func supplyDiff(ctx context.Context, r Request, file string) (string, error) {
	_, err := git.Client{Dir: r.Dir}.Run(ctx, "diff", "--no-ext-diff", "--no-color", "--output="+file, r.Base, r.Target)
	return fmt.Sprintf("\n# No shell\n\nIn this session you have no shell and so no git. The whole diff is in the file %s: read that, then the repository's files.\n", file), err
}
