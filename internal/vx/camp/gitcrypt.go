package camp

import (
	"os"
	"path/filepath"

	"marchas/internal/git/checkout"
	"marchas/internal/vx/task"
)

// keyFolder holds git-crypt's keys. It looks for it in each worktree's own git folder.
const keyFolder = "git-crypt"

// shareKeys lets git-crypt work in a camp. It makes a link, so that locking the project takes the key from its camps too.
func shareKeys(p *task.Project, path string) error {
	camp, _ := checkout.Find(path)
	keys, link := findKeys(p), filepath.Join(camp.GitDir, keyFolder)
	if _, err := os.Lstat(link); err == nil || keys == "" {
		return nil
	}
	target, err := filepath.Rel(camp.GitDir, keys)
	if err != nil {
		return err
	}
	return os.Symlink(target, link)
}

// findKeys returns the project's keyFolder, or "" if it has none.
func findKeys(p *task.Project) string {
	main, _ := checkout.Find(p.Root)
	for _, gitDir := range []string{main.CommonDir, main.GitDir} {
		if info, err := os.Stat(filepath.Join(gitDir, keyFolder)); err == nil && info.IsDir() {
			return task.RealPath(filepath.Join(gitDir, keyFolder))
		}
	}
	return ""
}
