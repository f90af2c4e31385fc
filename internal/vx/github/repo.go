package github

import (
	"context"
	"net/netip"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
)

// ParseRemote returns HOST/OWNER/NAME for an https, ssh or scp-style remote,
// without any credentials. A local path is no repository of GitHub's.
// viaSSH gives the server that ssh would reach for a host's name, or "".
func ParseRemote(remote string, viaSSH func(alias string) string) (repo string, ok bool) {
	var host, path string
	isSSH := true
	if strings.Contains(remote, "://") {
		u, err := url.Parse(remote)
		if err != nil || u.Scheme == "file" {
			return "", false
		}
		host, path, isSSH = u.Hostname(), u.Path, strings.Contains(u.Scheme, "ssh")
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
	if isSSH && !strings.EqualFold(host, "github.com") {
		host = serverBehind(host, viaSSH(host))
	}
	host = strings.ToLower(host)
	// An alias such as github.com-work selects a key, even if ssh knows it only through core.sshCommand.
	alias := strings.HasPrefix(host, "github.com-") || (strings.HasPrefix(host, "github") && !strings.Contains(host, "."))
	if alias || host == "ssh.github.com" || host == "www.github.com" {
		host = "github.com"
	}
	return host + "/" + owner + "/" + name, true
}

// serverBehind chooses between a remote's host and the server that ssh reaches for it. An address, or
// a name such as ssh.HOST, is only the way in for ssh, and the API is still at the host.
func serverBehind(host, server string) string {
	_, notAddress := netip.ParseAddr(server)
	if !plainName(server) || notAddress == nil || strings.HasSuffix(server, "."+host) {
		return host
	}
	return server
}

// sshHostName reads ssh's own configuration, as gh does. It connects to nothing.
func sshHostName(ctx context.Context, alias string) string {
	result, _ := proc.Output(ctx, proc.Call{Program: "ssh", Args: []string{"-G", alias}, Limit: 10 * time.Second}) // without ssh there are no aliases
	for line := range strings.Lines(result.Stdout) {
		if key, value := text.FirstWord(line); key == "hostname" {
			return value
		}
	}
	return ""
}

func plainName(s string) bool {
	return s != "" && s[0] != '-' && !strings.ContainsFunc(s, func(r rune) bool {
		alnum := r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
		return !alnum && r != '-' && r != '_' && r != '.'
	})
}

// splitRepo takes [HOST/]OWNER/NAME apart.
func splitRepo(repo string) (host, owner, name string) {
	parts := append([]string{"", ""}, strings.Split(repo, "/")...)
	last := parts[len(parts)-3:]
	return last[0], last[1], last[2]
}

func ownerOf(repo string) string {
	_, owner, _ := splitRepo(repo)
	return owner
}
