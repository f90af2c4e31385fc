//go:build amd64 || arm64

package sandbox

import (
	"cmp"
	"os"
	"path/filepath"

	"marchas/internal/sys/scratch"
)

// warmCache is one of the user's real caches, seen through an overlay whose changes are kept for the project.
// So a first command need not build what the user has built. That is sound only where
// an entry is named by its content, since the kept changes hide what the user builds later.
type warmCache struct {
	variable, folder   string
	lower, upper, work string // pinned
}

// warmCaches prepares those that exist. Call it before anything is covered.
func (j job) warmCaches() []warmCache {
	userCaches, err := os.UserCacheDir()
	if err != nil || j.cache == j.temp || !j.Isolated {
		return nil
	}
	var caches []warmCache
	for variable, name := range map[string]string{"GOCACHE": "go-build", "GOLANGCI_LINT_CACHE": "golangci-lint"} {
		folder := resolved(cmp.Or(os.Getenv(variable), filepath.Join(userCaches, name)))
		// The changes lie beside the command's cache. Inside it, the command could put a link in their place.
		upper, work := filepath.Join(filepath.Dir(j.cache), "changes", name), filepath.Join(j.workFolder(), name)
		if folder != "" && os.MkdirAll(upper, 0o700) == nil && os.MkdirAll(work, 0o700) == nil {
			caches = append(caches, warmCache{variable, folder, pin(folder), pin(upper), pin(work)})
		}
	}
	return caches
}

// workFolder is for the kernel's own use. It must be on the file system of the changes, and serve one command.
func (j job) workFolder() string {
	return filepath.Join(filepath.Dir(j.cache), "work-"+digest(j.temp))
}

func (j job) removeWorkFolder() { scratch.RemoveAll(j.workFolder()) }
