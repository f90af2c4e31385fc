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

// An announcement tells [Prefix] what the hook decided about one shell call. It is an
// empty file, named KIND.CALLER.COMMAND.EXPIRY.NONCE, in a folder of its
// session. So it is made, and taken by exactly one command, without a lock.
type announcement struct {
	dir     string
	kind    kind
	caller  string // digest of the subagent's id
	command string // digest of the command
	expiry  int64  // Unix time
	nonce   string
}

// kind is the decision: a [Mode], with [settled] after it once its call is not expected any more,
// or [kindUnrestricted]. The strictest comes first when sorted.
type kind string

const kindUnrestricted kind = "unrestricted"

const settled = "-settled"

func (k kind) mode() Mode     { return Mode(strings.TrimSuffix(string(k), settled)) }
func (k kind) isolated() bool { return k.mode() == Isolated }
func (k kind) pending() bool  { return k != kindUnrestricted && !strings.HasSuffix(string(k), settled) }

const (
	// announcementLife must outlast a permission prompt left open over a holiday.
	announcementLife = 30 * 24 * time.Hour
	// expiringLife lets a background command that is just starting find its announcement.
	expiringLife = 5 * time.Second
)

// Caller is who makes a tool call: a session's main loop, or one of its subagents.
type Caller struct {
	Session string
	Agent   string // the event's agent_id; empty in the main loop
}

// Expect announces a shell call that PreToolUse let through under a
// restriction, so that [Prefix] sandboxes it. After an error it would not.
func Expect(caller Caller, command string, mode Mode) error {
	return announce(caller, command, kind(mode))
}

// ExpectOutside announces a restricted caller's shell call that is to run outside the sandbox.
// Its other announcements stand, since those calls may still be waiting for the person's approval.
func ExpectOutside(caller Caller, command string) {
	_ = announce(caller, command, kindUnrestricted) // without it the call may be sandboxed, which is the safe side
}

// ExpectUnrestricted announces a shell call under no restriction, so that what is left of
// the caller's earlier, denied calls does not sandbox it. In a session that
// has no announcements it costs one failed open.
func ExpectUnrestricted(caller Caller, command string) {
	announcements, _ := announcementsIn(sessionDir(caller.Session))
	own, same := digest(caller.Agent), digest(command)
	var next kind
	for _, a := range announcements {
		switch {
		case a.caller == own && a.kind != kindUnrestricted && a.command == same:
			a.take()
		case a.caller == own:
			a.expireSoon()
		case a.kind.pending() && a.command == same:
			// The two calls cannot be told apart, so both are sandboxed.
			next = a.kind
		case a.kind.pending() && next == "":
			next = kindUnrestricted
		}
	}
	if next != "" {
		_ = announce(caller, command, next) // without it the call is sandboxed, which is the safe side
	}
}

// Expire says that the caller's turn is over, so that its calls that never
// ran were denied. Until then, a "!" command may be taken for one of them.
func Expire(caller Caller) {
	dir := sessionDir(caller.Session)
	announcements, _ := announcementsIn(dir)
	for _, a := range announcements {
		if a.caller == digest(caller.Agent) {
			a.expireSoon()
		}
	}
	if len(announcements) == 0 {
		_ = os.Remove(dir)
	}
}

// Prune removes the expired announcements of every session.
func Prune() {
	for _, dir := range sessionDirs() {
		if announcements, _ := announcementsIn(dir); len(announcements) == 0 {
			_ = os.Remove(dir)
		}
	}
}

func announcementsRoot() string { return paths.State("sandbox", "tickets-v1") }

func sessionDir(session string) string { return filepath.Join(announcementsRoot(), digest(session)) }

func sessionDirs() []string {
	root := announcementsRoot()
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

func announce(caller Caller, command string, kind kind) (err error) {
	a := announcement{
		dir: sessionDir(caller.Session), kind: kind, caller: digest(caller.Agent), command: digest(command),
		expiry: clock.Now().Add(announcementLife).Unix(), nonce: strconv.FormatUint(rand.Uint64(), 36),
	}
	for range 8 { // another process may remove the folder whenever it is empty
		if err = os.WriteFile(a.path(), nil, 0o600); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		_ = os.MkdirAll(a.dir, 0o700) // a failure shows in the next write
	}
	if err != nil {
		return fmt.Errorf("noting the command for the sandbox: %w", err)
	}
	return nil
}

// announcementsIn lists a folder's live announcements, strictest first, and removes the expired.
func announcementsIn(dir string) ([]announcement, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var announcements []announcement
	now := clock.Now().Unix()
	for _, entry := range entries {
		part := strings.Split(entry.Name(), ".")
		if len(part) != 5 {
			continue
		}
		expiry, _ := strconv.ParseInt(part[3], 10, 64)
		if a := (announcement{dir, kind(part[0]), part[1], part[2], expiry, part[4]}); expiry < now {
			a.take()
		} else {
			announcements = append(announcements, a)
		}
	}
	return announcements, err
}

func (a announcement) path() string {
	return filepath.Join(a.dir, fmt.Sprintf("%s.%s.%s.%d.%s", a.kind, a.caller, a.command, a.expiry, a.nonce))
}

// take uses the announcement up. It is false if another process came first.
func (a announcement) take() bool { return !errors.Is(os.Remove(a.path()), fs.ErrNotExist) }

// expireSoon leaves the announcement good for its exact command only, and not for long.
func (a announcement) expireSoon() {
	expiring := a
	expiring.expiry = clock.Now().Add(expiringLife).Unix()
	if a.kind.pending() {
		expiring.kind += settled
	} else if a.expiry <= expiring.expiry {
		return
	}
	_ = os.Rename(a.path(), expiring.path()) // it fails if the command has just taken it
}
