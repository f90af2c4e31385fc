package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// maxFingerprinted bounds the files in a fingerprint. They are taken from the top
// down, and installing something changes a folder near the top.
const maxFingerprinted = 20_000

// fingerprint sums up a tree and the files around it that git does not track, such as
// installed dependencies. If two are equal, nothing has happened in the checkout between them.
func (t *tree) fingerprint(ctx context.Context, hash string) (string, error) {
	queue, err := t.git.UntrackedOrIgnored(ctx)
	sum := sha256.New()
	for i := 0; i < len(queue) && i < maxFingerprinted; i++ {
		file := filepath.Join(t.run.Root, queue[i])
		info, err := os.Lstat(file)
		if err != nil {
			continue
		}
		_, _ = fmt.Fprintln(sum, queue[i], info.Mode(), info.Size(), info.ModTime().UnixNano())
		if info.IsDir() && len(queue) < maxFingerprinted {
			entries, _ := os.ReadDir(file) // a folder that can't be read counts by its own time
			for _, entry := range entries {
				queue = append(queue, filepath.Join(queue[i], entry.Name()))
			}
		}
	}
	return fmt.Sprintf("%s %x", hash, sum.Sum(nil)[:12]), err
}
