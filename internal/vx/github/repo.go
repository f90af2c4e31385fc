package github

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ParseRemote returns HOST/OWNER/NAME for an https, ssh or scp-style remote,
// without any credentials. A local path is no repository of GitHub's.
func ParseRemote(remote string) (repo string, ok bool) {
	var host, path string
	if strings.Contains(remote, "://") {
		u, err := url.Parse(remote)
		if err != nil || u.Scheme == "file" {
			return "", false
		}
		host, path = u.Hostname(), u.Path
	} else {
		// git reads a slash before the first colon, or a drive letter, as a path.
		var found bool
		host, path, found = strings.Cut(remote, ":")
		if !found || len(host) < 2 || strings.ContainsAny(host, `/\`) {
			return "", false
		}
		host = host[strings.LastIndexByte(host, '@')+1:]
	}
	owner, name, _ := strings.Cut(strings.TrimSuffix(strings.Trim(path, "/"), ".git"), "/")
	if !plainName(host) || !plainName(owner) || !plainName(name) {
		return "", false
	}
	host = strings.ToLower(host)
	// An ssh alias such as github.com-work selects a key, not another server.
	alias := strings.HasPrefix(host, "github.com-") || (strings.HasPrefix(host, "github") && !strings.Contains(host, "."))
	if alias || host == "ssh.github.com" || host == "www.github.com" {
		host = "github.com"
	}
	return host + "/" + owner + "/" + name, true
}

func plainName(s string) bool {
	return s != "" && s[0] != '-' && !strings.ContainsFunc(s, func(r rune) bool {
		alnum := r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
		return !alnum && r != '-' && r != '_' && r != '.'
	})
}

// ownerOf returns the OWNER of [HOST/]OWNER/NAME.
func ownerOf(repo string) string {
	parts := strings.Split(repo, "/")
	if len(parts) < 2 {
		return ""
	}
	return parts[len(parts)-2]
}
