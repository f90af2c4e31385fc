package install

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/sys/paths"
)

// A profile is one of a host's settings folders. A variable chooses it, so a person may have several,
// and each of them may load the one installed plugin.

// profile is the folder that the environment chooses, or "" for the host's default one.
func (h Host) profile() string {
	if os.Getenv(h.plugins.profileVariable()) == "" {
		return ""
	}
	folder, _ := filepath.Abs(h.UserPath()) // it fails only in a deleted folder
	return folder
}

// receiptKey names a profile in the receipt: "claude", or "claude:FOLDER". Release 0.1.0 wrote the first for any profile.
func (h Host) receiptKey() string { return strings.TrimSuffix(h.Name+":"+h.profile(), ":") }

// profiles lists the profile that the environment chooses, and every other one that was registered.
func (r *receipt) profiles(h Host) []string {
	folders := []string{h.profile()}
	for _, key := range slices.Sorted(maps.Keys(r.Hosts)) {
		name, folder, _ := strings.Cut(key, ":")
		if name == h.Name && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// inProfile calls do with the environment choosing a profile, for this process and the host's program alike.
func (h Host) inProfile(folder string, do func() error) error {
	choose := func(folder string) error {
		if folder == "" {
			return os.Unsetenv(h.plugins.profileVariable())
		}
		return os.Setenv(h.plugins.profileVariable(), folder)
	}
	defer func(before string) { _ = choose(before) }(os.Getenv(h.plugins.profileVariable()))
	if err := choose(folder); err != nil {
		return err
	}
	return do()
}

// titleWithProfile is the host's title, with its folder if that is not the default one.
func (h Host) titleWithProfile() string {
	if h.profile() == "" {
		return h.Title
	}
	return h.Title + " in " + paths.WithTilde(h.profile())
}
