package auto

import (
	"fmt"
	"slices"

	"marchas/internal/sys/text"
)

// Diffstat is what the run's commits change together.
type Diffstat struct {
	Of         string     `json:"of"` // the last commit that it covers
	Files      int        `json:"files"`
	Insertions int        `json:"insertions"`
	Deletions  int        `json:"deletions"`
	Largest    []FileStat `json:"largest"`
}

// FileStat is the part of a [Diffstat] that falls on one file.
type FileStat struct {
	Path       string `json:"path"`
	Insertions int    `json:"insertions"`
	Deletions  int    `json:"deletions"`
}

// LastCommit returns the run's latest commit, or "".
func (r *Run) LastCommit() string {
	for _, u := range slices.Backward(r.Units) {
		if u.Commit != "" {
			return u.Commit
		}
	}
	return ""
}

func (d Diffstat) total() string {
	return fmt.Sprintf("%s changed, %s(+), %s(-)", text.Count(d.Files, "file"), text.Count(d.Insertions, "insertion"), text.Count(d.Deletions, "deletion"))
}

func (d Diffstat) lines() []string {
	lines := each(d.Largest, func(f FileStat) string {
		if f.Insertions+f.Deletions == 0 { // binary, large or only renamed
			return f.Path
		}
		return fmt.Sprintf("%s +%d -%d", f.Path, f.Insertions, f.Deletions)
	})
	if more := d.Files - len(d.Largest); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}
