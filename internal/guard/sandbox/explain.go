//go:build darwin || (linux && (amd64 || arm64))

package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"marchas/internal/sys/paths"
)

// gitFatal is the exit status with which git gives up.
const gitFatal = 128

// explain tells the model, after the command's own output, what the sandbox did to the command.
func (j job) explain(status int, discarded []string, overlaid bool) {
	var facts []string
	switch {
	case len(discarded) > 0:
		facts = append(facts, "its writes were discarded when it ended ("+j.list(discarded)+")")
	case status == 0:
	case overlaid && j.Isolated:
		facts = append(facts, "writes are discarded")
	case j.Isolated || j.PrivateTmp || status == gitFatal:
		// A read that fails is usually just a search with no match. But in a partial clone git must store what it fetches.
		facts = append(facts, "only $TMPDIR can be written")
	}
	if j.Isolated && status != 0 {
		facts = append(facts, "the network and running services are out of reach")
	}
	if len(facts) > 0 {
		_, _ = fmt.Fprintln(j.Stderr, "marchas: this ran in the read-only sandbox:", strings.Join(facts, "; "))
	}
}

// list names the first few files: the project's before others, and shallow ones before those deep in a cache.
func (j job) list(files []string) string {
	const most = 4
	var inside, outside []string
	for _, file := range files {
		if paths.Within(file, j.project) {
			inside = append(inside, strings.TrimPrefix(file, j.project+"/"))
		} else {
			outside = append(outside, file)
		}
	}
	byDepth := func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") }
	slices.SortStableFunc(inside, byDepth)
	slices.SortStableFunc(outside, byDepth)
	names := slices.Concat(inside, outside)
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
