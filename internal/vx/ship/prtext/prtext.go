// Package prtext writes a pull request's title and description.
//
// [Sanitiser.Compose] turns a [Draft] into a [Text], and [Splice] puts its
// block into the description that a pull request already has.
//
// # Promises
//
// No line with a [Hazard] is published, whoever wrote it. Text from the camp or
// the reviewer mentions nobody, closes no issue and holds no HTML. A person's
// own title and body may do those things.
package prtext

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"marchas/internal/sys/text"
)

// Draft is everything that a pull request's text is made from.
type Draft struct {
	Task string
	// Title and Body are a person's. Check Title with [Sanitiser.CheckTitle].
	Title, Body string
	// ProposedTitle and ProposedWhat are the reviewer's.
	ProposedTitle, ProposedWhat string
	// Subjects are those of the author's commits, oldest first.
	Subjects []string

	Paths                 []string
	Insertions, Deletions int

	// Steps has a line for each step that passed.
	Steps []string
	// Known names the failures that the base has too.
	Known []string
	// Notes are the review's info findings.
	Notes []string
}

// Text is a pull request's title and vx's block of its description.
type Text struct {
	Title, Block string
	// Notices tell the person of each fallback and of dropped lines.
	Notices []string
}

// These keep a block under GitHub's limit, with room for a person's additions.
const (
	maxAreas     = 12
	maxListBytes = 8000
	maxItem      = 600
)

// maxRead bounds what is read of one passage from the camp or the reviewer. Less than that is ever
// published, and the patterns take microseconds a byte.
const maxRead = 2 * whatLimit

// head cuts a long passage between words, so that no half of a secret passes for something else.
func head(passage string) string {
	if len(passage) <= maxRead {
		return passage
	}
	return passage[:strings.LastIndexAny(passage[:maxRead], " \n")+1] + "…"
}

// composer counts what one composition drops.
type composer struct {
	*Sanitiser
	dropped int
	notices []string
}

// Compose writes the text. It cannot fail: a field that is unfit falls back to
// the commits' subjects.
func (s *Sanitiser) Compose(d Draft) Text {
	c := &composer{Sanitiser: s}
	title, what := strings.TrimSpace(d.Title), c.body(d.Body)
	if title == "" {
		title = inert(c.proposed("title", d.ProposedTitle, s.checkProposedTitle))
	}
	if what == "" {
		what = inertMarkdown(c.proposed("description", d.ProposedWhat, s.checkProposedWhat))
	}
	if title == "" || what == "" {
		subjects := c.items(d.Subjects)
		title = cmp.Or(title, inert(text.Cut(titleFrom(subjects, d.Task), titleLength)))
		what = cmp.Or(what, list(subjects), "See the commits.")
	}

	sections := []string{
		"## What", what,
		"## Changes", c.changes(d),
		"## Verification", list(d.Steps),
	}
	if known := c.items(d.Known); len(known) > 0 {
		sections = append(sections, "These fail on the base too, and did not block:", list(known))
	}
	if notes := c.items(d.Notes); len(notes) > 0 {
		sections = append(sections, "## Tribunal notes", list(notes))
	}
	sections = append(sections, "Shipped by vx from task `"+d.Task+"`.")
	if c.dropped > 0 {
		c.notices = append(c.notices, fmt.Sprintf("dropped %s from the pull request's text (a home path, a localhost port, a secret or a quotation of the prompt)", text.Count(c.dropped, "line")))
	}
	return Text{title, beginMarker + "\n" + strings.Join(sections, "\n\n") + "\n" + endMarker, c.notices}
}

// List returns the safe lines of passages as a Markdown list, an item each.
func (s *Sanitiser) List(passages []string) string {
	return list((&composer{Sanitiser: s}).items(passages))
}

func (c *composer) filter(passage string) []string {
	kept, dropped := c.Filter(passage)
	c.dropped += dropped
	return kept
}

// body filters a person's text, and keeps it from ending the block early.
func (c *composer) body(body string) string {
	kept := strings.Join(c.filter(body), "\n")
	return strings.TrimSpace(strings.ReplaceAll(kept, markerPrefix, inertMarkdown(markerPrefix)))
}

// proposed returns a reviewer's field whole, or "" if it fails its check.
func (c *composer) proposed(name, field string, check func(string) error) string {
	field = strings.TrimSpace(visible(field))
	err := errTooLong
	if len(field) <= maxRead {
		err = check(field)
	}
	if err != nil {
		c.filter(head(field))
		c.notices = append(c.notices, fmt.Sprintf("the reviewer's %s %v; falling back to the commit subjects", name, err))
		return ""
	}
	return field
}

// items makes one safe line of each passage that has any.
func (c *composer) items(passages []string) []string {
	var items []string
	for _, passage := range passages {
		item := text.Cut(strings.Join(strings.Fields(strings.Join(c.filter(head(passage)), " ")), " "), maxItem)
		if item != passage && c.Hazard(item) != "" { // its lines were harmless apart
			c.dropped++
		} else if item != "" {
			items = append(items, item)
		}
	}
	return items
}

func list(items []string) string {
	var lines []string
	size := 0
	for i, item := range items {
		if structure.MatchString(item) {
			item = zeroWidthSpace + item
		}
		line := "- " + inertMarkdown(item)
		if size += len(line); size > maxListBytes {
			lines = append(lines, fmt.Sprintf("- and %d more", len(items)-i))
			break
		}
		lines = append(lines, line)
	}
	return breakClosing(strings.Join(lines, "\n")) // a keyword may end one item, and its number start the next
}

func (c *composer) changes(d Draft) string {
	files := map[string]int{}
	for _, path := range d.Paths {
		if folder, _, nested := strings.Cut(path, "/"); nested {
			path = folder + "/"
		}
		files[path]++
	}
	busiest := slices.SortedFunc(maps.Keys(files), func(a, b string) int {
		return cmp.Or(files[b]-files[a], strings.Compare(a, b))
	})
	shown := min(len(busiest), maxAreas)
	var areas []string
	for _, area := range c.items(busiest[:shown]) {
		areas = append(areas, inertMarkdown("`"+text.Cut(strings.ReplaceAll(area, "`", "'"), titleLength)+"`"))
	}
	if shown < len(busiest) {
		areas = append(areas, fmt.Sprintf("and %d more", len(busiest)-shown))
	}
	summary := fmt.Sprintf("- %s changed, %s, %s", text.Count(len(d.Paths), "file"), text.Count(d.Insertions, "insertion"), text.Count(d.Deletions, "deletion"))
	if len(areas) == 0 {
		return summary
	}
	return summary + "\n- Areas: " + breakClosing(strings.Join(areas, ", "))
}
