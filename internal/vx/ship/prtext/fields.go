package prtext

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"marchas/internal/git"
)

const (
	titleLength = 72
	// titleSlack lets a reviewer's title run a little over.
	titleSlack = 8
	// titleLimit is GitHub's.
	titleLimit = 256

	whatMinLines, whatMaxLines = 3, 8
	whatLimit                  = 4000

	// BodyLimit is the most bytes that a person may give as the What.
	BodyLimit = 40_000
)

var (
	headline = regexp.MustCompile(`^(?:feat|fix|docs)(?:\([^()]+\))?!?: \S`)
	// A heading, its underline or a code fence, in a quotation or list too.
	structure = regexp.MustCompile("(?im)^[ \t>*+-]*(?:#{1,6}(?:\\s|$)|[=-]+[ \t]*$|```|~~~|<h[1-6])")
)

// CheckTitle returns why a person's own title cannot be used, or nil.
func (s *Sanitiser) CheckTitle(title string) error {
	title = strings.TrimSpace(title)
	switch hazard := s.Hazard(title); {
	case title == "":
		return errors.New("is empty")
	case strings.Contains(visible(title), "\n"):
		return errors.New("has more than one line")
	case strings.ContainsFunc(title, unicode.IsControl):
		return errors.New("has control characters")
	case hazard != "":
		return fmt.Errorf("has %s", hazard)
	case utf8.RuneCountInString(title) > titleLimit:
		return fmt.Errorf("is longer than %d characters", titleLimit)
	}
	return nil
}

var (
	errMissing = errors.New("is missing")
	errTooLong = errors.New("is far too long")
)

func (s *Sanitiser) checkProposedTitle(title string) error {
	switch err := s.CheckTitle(title); {
	case title == "":
		return errMissing
	case err != nil:
		return err
	case !git.IsConventional(title):
		return errors.New("is not a conventional-commit line")
	case utf8.RuneCountInString(title) > titleLength+titleSlack:
		return fmt.Errorf("is far longer than %d characters", titleLength)
	}
	return nil
}

func (s *Sanitiser) checkProposedWhat(what string) error {
	lines := len(slices.DeleteFunc(strings.Split(what, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" }))
	switch hazard := s.Hazard(what); {
	case lines == 0:
		return errMissing
	case hazard != "":
		return fmt.Errorf("has %s", hazard)
	case lines < whatMinLines || lines > whatMaxLines:
		return fmt.Errorf("is not %d to %d lines", whatMinLines, whatMaxLines)
	case structure.MatchString(what):
		return errors.New("has a heading or a code block")
	case len(what) > whatLimit:
		return fmt.Errorf("is longer than %d bytes", whatLimit)
	}
	return nil
}

// titleFrom picks the latest feat, fix or docs subject, else the first.
func titleFrom(subjects []string, task string) string {
	for _, subject := range slices.Backward(subjects) {
		if headline.MatchString(subject) {
			return subject
		}
	}
	if len(subjects) > 0 {
		return subjects[0]
	}
	return "chore: ship " + task
}
