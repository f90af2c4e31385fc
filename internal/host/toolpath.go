package host

import (
	"net/url"
	"strings"
	"unicode"
)

// ToolPath is the path that the host's file tools take an argument for. It may still be relative, or start with ~ or @.
func (h *Host) ToolPath(written string) string {
	if h.toolPath == nil {
		return written
	}
	return h.toolPath(written)
}

// piPath follows pi's tools, which make most kinds of space a plain one, and take a file's URL.
func piPath(written string) string {
	path := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) && r != '\u1680' {
			return ' '
		}
		return r
	}, written)
	address, isURL := strings.CutPrefix(strings.TrimPrefix(path, "@"), "file://")
	if !isURL {
		return path
	}
	// Node reads a URL as a browser does, and so takes some that url.Parse refuses.
	address = strings.TrimRightFunc(address, func(r rune) bool { return r <= ' ' })
	address = strings.NewReplacer(`\`, "/", "\t", "", "\r", "", "\n", "").Replace(address)
	_, afterHost, _ := strings.Cut(address[:strings.IndexAny(address+"?", "?#")], "/")
	if decoded, err := url.PathUnescape("/" + afterHost); err == nil {
		return decoded
	}
	return path // pi opens nothing
}
