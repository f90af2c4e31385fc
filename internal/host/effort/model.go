package effort

import (
	"strings"

	"marchas/internal/sys/text"
)

// SplitModel takes the effort off a model: pi writes id:high, and opencode id#high.
// A suffix such as :30b is part of the id, while any #variant is not.
func SplitModel(written string) (model string, level Level, variant string) {
	model, variant, _ = strings.Cut(text.Line(strings.TrimSpace(written)), "#")
	if at := strings.LastIndexByte(model, ':'); at > 0 {
		if suffix, ok := Parse(model[at+1:]); ok {
			model, level = model[:at], suffix
		}
	}
	if named, ok := Parse(variant); ok {
		level = named
	} else if strings.EqualFold(variant, "none") {
		level = Off
	}
	if strings.EqualFold(model, "inherit") {
		model = ""
	}
	return model, level, variant
}
