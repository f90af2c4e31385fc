package ship

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"marchas/internal/sys/text"
)

var (
	// templateFolders are where GitHub looks, in its order.
	templateFolders = []string{".github", ".", "docs"}
	templateName    = regexp.MustCompile(`(?i)^pull[_-]request[_-]template(\.(md|markdown|txt))?$`)
)

// template returns the repository's pull request template as the remote's base has it, or "".
// Among several in a folder of templates, the choice would be a person's.
func (s *shipment) template(ctx context.Context) (string, error) {
	listing, err := s.camp.Feed(ctx, "", "ls-tree", "-r", "-z", "--name-only", "--full-tree", s.baseTip)
	if err != nil {
		return "", err
	}
	var files, choices []string
	for _, folder := range templateFolders {
		isTemplate := func(name string) bool { return path.Dir(name) == folder && templateName.MatchString(path.Base(name)) }
		for name := range strings.SplitSeq(listing, "\x00") {
			if isTemplate(name) {
				files = append(files, name)
			} else if isTemplate(path.Dir(name)) && strings.EqualFold(path.Ext(name), ".md") {
				choices = append(choices, name)
			}
		}
	}
	if len(choices) == 1 {
		files = append(files, choices[0])
	}
	files = slices.DeleteFunc(files, func(name string) bool { return strings.ContainsAny(name, "\r\n") })
	if len(files) == 0 {
		return "", nil
	}
	object := s.baseTip + ":" + files[0]
	blobs, err := s.camp.Blobs(ctx, object)
	return strings.TrimSpace(text.Decode(blobs[object])), err
}
