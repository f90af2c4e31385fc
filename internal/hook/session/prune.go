package session

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

const (
	// fewRecords is how many cost so little to read that they are pruned at every start.
	fewRecords = 48
	pruneEvery = 24 * time.Hour
)

// Prune deletes expired records and what belongs to them, and reports whether this was the day's
// full pruning. It does what it can: a record that is damaged, newer or locked stays.
func Prune(now time.Time, except ID) (daily bool) {
	daily = claimDay(now)
	if !daily && !holdsFew(Dir()) {
		return false
	}
	if daily {
		sweep(now)
	}
	ids, _ := All()
	for _, id := range ids {
		if record, err := id.Load(); id != except && err == nil && record.Expired(now) {
			id.expire(now)
		}
	}
	return daily
}

func (id ID) expire(now time.Time) {
	_ = id.file().RemoveIf(func(record Record) bool {
		if !record.Expired(now) {
			return false
		}
		if record.Restricted() && id.Expiry().Save(Ended{Agent: record.Agent, At: now}) != nil {
			return false
		}
		_ = id.AgentPrompt().Remove() // the daily sweep gets what stays
		return id.removeRestrictionFile() == nil
	})
}

// sweep clears what is old and belongs to no record.
func sweep(now time.Time) {
	for _, folder := range []string{recordsFolder, promptsFolder, plansFolder, endedFolder} {
		dir := paths.State(folder)
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := entry.Name()
			suffix := ".json"
			if folder == recordsFolder {
				suffix = restrictionSuffix
			}
			id, ours := strings.CutSuffix(name, suffix)
			belongsToARecord := folder != endedFolder && ID(id).LastUsed() != 0
			if !ours || belongsToARecord {
				continue
			}
			if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > Lifetime {
				_ = os.Remove(filepath.Join(dir, name))
			}
		}
		store.Sweep(dir)
	}
}

// ClaimWelcome reports whether this is the first session to greet the user, and says that it has.
func ClaimWelcome() bool {
	stamp := paths.State("welcomed")
	return paths.Missing(stamp) && store.WriteFile(stamp, nil) == nil
}

// claimDay reports whether no process has pruned within a day of now, either way, and says that this one does.
func claimDay(now time.Time) bool {
	stamp := paths.State("pruned")
	if info, err := os.Stat(stamp); err == nil && now.Sub(info.ModTime()).Abs() < pruneEvery {
		return false
	}
	return store.WriteFile(stamp, nil) == nil && os.Chtimes(stamp, now, now) == nil
}

func holdsFew(dir string) bool {
	folder, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer func() { _ = folder.Close() }()
	names, _ := folder.Readdirnames(fewRecords + 1)
	return len(names) <= fewRecords
}
