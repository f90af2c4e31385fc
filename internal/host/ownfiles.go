package host

import (
	"path/filepath"
	"strings"
	"unicode/utf16"

	"marchas/internal/sys/paths"
)

// PlanMode describes a host's own way of planning before it acts. It is zero in a host that has none.
type PlanMode struct {
	// Name is the permission mode's.
	Name string
	// Tool is the one by which the model puts its plan before the person.
	Tool string
	// Folder holds the plan files unless a setting moves them. It lies below the user's folder.
	Folder string
	// FreshStart begins the first turn of the session that the host starts for a plan just approved.
	FreshStart string
}

// MemoryFolders lists where the host has the model keep notes on a project. Only the user's own
// settings count, since a repository's could point at its code.
func (h *Host) MemoryFolders(project, transcript string) []string {
	if h.memoryFolders == nil {
		return nil
	}
	return h.memoryFolders(project, transcript)
}

func claudeMemory(project, transcript string) []string {
	if moved := settingsIn(filepath.Join(claudeDir(), "settings.json")).Get("autoMemoryDirectory").Str; moved != "" {
		return []string{folderOf(moved, claudeDir())}
	}
	projects := filepath.Join(claudeDir(), "projects")
	folders := []string{filepath.Join(projects, claudeSlug(project), "memory")}
	// Claude Code shortens a long slug with a hash of its own, which the transcript's folder shows.
	if beside := filepath.Dir(transcript); paths.Same(filepath.Dir(beside), projects) {
		folders = append(folders, filepath.Join(beside, "memory"))
	}
	return folders
}

// claudeSlug has a dash for each UTF-16 unit that is no ASCII letter or digit.
func claudeSlug(path string) string {
	var slug strings.Builder
	for _, r := range path {
		if strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", r) {
			slug.WriteRune(r)
		} else {
			slug.WriteString(strings.Repeat("-", utf16.RuneLen(r)))
		}
	}
	return slug.String()
}
