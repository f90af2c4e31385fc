package sandbox

import (
	"encoding/hex"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/paths"
)

// A ticket tells [Prefix] what the hook decided about one shell call. It is an
// empty file, named KIND.CALLER.COMMAND.EXPIRY.NONCE, in a folder of its
// session. So it is issued, and taken by exactly one command, without a lock.
type ticket struct {
	dir     string
	kind    kind
	caller  string // digest of the subagent's id
	command string // digest of the command
	expiry  int64  // Unix time
	nonce   string
}

// kind is the decision, strictest first when sorted.
type kind string

const (
	kindClosed        kind = "closed"
	kindSettledClosed kind = "closed-settled"
	kindOpen          kind = "open"
	kindSettledOpen   kind = "open-settled"
	kindFree          kind = "unrestricted"
)

func (k kind) closed() bool  { return k == kindClosed || k == kindSettledClosed }
func (k kind) pending() bool { return k == kindClosed || k == kindOpen }

const (
	// ticketLife must outlast a permission prompt left open over a holiday.
	ticketLife = 30 * 24 * time.Hour
	// settledLife lets a background command that is just starting find its ticket.
	settledLife = 5 * time.Second
)

// Caller is who makes a tool call: a session's main loop, or one of its subagents.
type Caller struct {
	Session string
	Agent   string // the event's agent_id; empty in the main loop
}

// Expect announces a shell call that PreToolUse let through under a
// restriction, so that [Prefix] sandboxes it. After an error it would not.
func Expect(caller Caller, command string, closed bool) error {
	kind := kindOpen
	if closed {
		kind = kindClosed
	}
	return issue(caller, command, kind)
}

// Forget announces a shell call under no restriction, so that what is left of
// the caller's earlier, denied calls does not sandbox it. In a session that
// has no tickets it costs one failed open.
func Forget(caller Caller, command string) {
	tickets, _ := ticketsIn(sessionDir(caller.Session))
	own, same := digest(caller.Agent), digest(command)
	var next kind
	for _, t := range tickets {
		switch {
		case t.caller == own && t.kind != kindFree && t.command == same:
			t.take()
		case t.caller == own:
			t.settle()
		case t.kind.pending() && t.command == same:
			// The two calls cannot be told apart, so both are sandboxed.
			next = t.kind
		case t.kind.pending() && next == "":
			next = kindFree
		}
	}
	if next != "" {
		_ = issue(caller, command, next) // without it the call is sandboxed, which is the safe side
	}
}

// Settle says that the caller's turn is over, so that its calls that never
// ran were denied. Until then, a "!" command may be taken for one of them.
func Settle(caller Caller) {
	dir := sessionDir(caller.Session)
	tickets, _ := ticketsIn(dir)
	for _, t := range tickets {
		if t.caller == digest(caller.Agent) {
			t.settle()
		}
	}
	if len(tickets) == 0 {
		_ = os.Remove(dir)
	}
}

// Prune removes the expired tickets of every session.
func Prune() {
	for _, dir := range sessionDirs() {
		if tickets, _ := ticketsIn(dir); len(tickets) == 0 {
			_ = os.Remove(dir)
		}
	}
}

func ticketsRoot() string { return paths.State("sandbox", "tickets-v1") }

func sessionDir(session string) string { return filepath.Join(ticketsRoot(), digest(session)) }

func sessionDirs() []string {
	root := ticketsRoot()
	entries, _ := os.ReadDir(root)
	dirs := make([]string, len(entries))
	for i, entry := range entries {
		dirs[i] = filepath.Join(root, entry.Name())
	}
	return dirs
}

func digest(text string) string {
	sum := fnv.New128a()
	_, _ = sum.Write([]byte(text))
	return hex.EncodeToString(sum.Sum(nil))
}

func issue(caller Caller, command string, kind kind) (err error) {
	t := ticket{
		dir: sessionDir(caller.Session), kind: kind, caller: digest(caller.Agent), command: digest(command),
		expiry: clock.Now().Add(ticketLife).Unix(), nonce: strconv.FormatUint(rand.Uint64(), 36),
	}
	for range 8 { // another process may remove the folder whenever it is empty
		if err = os.WriteFile(t.path(), nil, 0o600); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		_ = os.MkdirAll(t.dir, 0o700) // a failure shows in the next write
	}
	if err != nil {
		return fmt.Errorf("noting the command for the kernel barrier: %w", err)
	}
	return nil
}

// ticketsIn lists a folder's live tickets, strictest first, and removes the expired.
func ticketsIn(dir string) ([]ticket, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var tickets []ticket
	now := clock.Now().Unix()
	for _, entry := range entries {
		part := strings.Split(entry.Name(), ".")
		if len(part) != 5 {
			continue
		}
		expiry, _ := strconv.ParseInt(part[3], 10, 64)
		if t := (ticket{dir, kind(part[0]), part[1], part[2], expiry, part[4]}); expiry < now {
			t.take()
		} else {
			tickets = append(tickets, t)
		}
	}
	return tickets, err
}

func (t ticket) path() string {
	return filepath.Join(t.dir, fmt.Sprintf("%s.%s.%s.%d.%s", t.kind, t.caller, t.command, t.expiry, t.nonce))
}

// take uses the ticket up. It is false if another process came first.
func (t ticket) take() bool { return !errors.Is(os.Remove(t.path()), fs.ErrNotExist) }

// settle leaves the ticket good for its exact command only, and not for long.
func (t ticket) settle() {
	settled := t
	settled.expiry = clock.Now().Add(settledLife).Unix()
	switch t.kind {
	case kindOpen:
		settled.kind = kindSettledOpen
	case kindClosed:
		settled.kind = kindSettledClosed
	default:
		if t.expiry <= settled.expiry {
			return
		}
	}
	_ = os.Rename(t.path(), settled.path()) // it fails if the command has just taken it
}
