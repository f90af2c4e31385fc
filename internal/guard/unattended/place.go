package unattended

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"marchas/internal/host/tool"
	"marchas/internal/shell"
	"marchas/internal/sys/paths"
)

// judge gathers the finding on one call.
type judge struct {
	Scope
	finding Finding
	subject string // the part of the call that is being judged

	// The scope's folders, with their links resolved.
	root, home string
	temps, own []string

	script *shell.Script
	source string
	dir    string            // where the part runs, or "" if that is not known
	links  map[string]string // what was read from the disk, and the links that the line itself makes
	staged []string          // what the line has given to git add so far
	steps  int

	inContainer bool
}

// maxSteps bounds the paths looked at for one call, so that a huge line is refused quickly.
const maxSteps = 200_000

func newJudge(scope Scope, cwd string) *judge {
	j := &judge{Scope: scope, links: map[string]string{}}
	j.Cwd = cmp.Or(cwd, scope.Cwd, scope.Root)
	j.dir, j.root, j.home = j.Cwd, j.resolve(scope.Root), j.resolve(scope.Home)
	for _, dir := range scope.TempDirs {
		j.temps = append(j.temps, j.resolve(dir))
	}
	for _, dir := range scope.OwnDirs {
		j.own = append(j.own, j.resolve(dir))
	}
	return j
}

func (j *judge) spend() bool {
	if j.steps++; j.steps > maxSteps && j.finding.Verdict == Fine {
		j.finding = Finding{NeedsGrant, "the call is too long to judge; split it up"}
	}
	return j.steps <= maxSteps
}

// toolPath reads a path as the hosts' file tools do. An MCP server may take a file's URL too.
func (j *judge) toolPath(name string) string {
	return tool.Absolute(strings.TrimPrefix(name, "file://"), j.Cwd, j.Home)
}

// under does not clean the path, since link/.. is not where it seems.
func under(dir, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return dir + "/" + name
}

// resolve follows symbolic links as the kernel would, also to a file that is not there yet.
func (j *judge) resolve(name string) string {
	const maxLinks = 40
	done, rest := "/", name
	for followed := 0; rest != "" && j.spend(); {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := j.spell(path.Join(done, part))
		target := j.readlink(next)
		if target == "" || followed == maxLinks {
			done = next
			continue
		}
		if followed++; path.IsAbs(target) {
			done = "/"
		}
		rest = target + "/" + rest
	}
	return done
}

func (j *judge) readlink(name string) string {
	target, seen := j.links[name]
	// The links in /dev and /proc would tell of this process, not of the command's.
	if !seen && j.Readlink != nil && len(name) < 4096 && !paths.Within(name, "/dev") && !paths.Within(name, "/proc") {
		target = j.Readlink(name)
		j.links[name] = target
	}
	return target
}

// entry is resolve for a call that acts on a link itself, as rm does.
func (j *judge) entry(name string) string {
	dir, base := path.Split(name)
	return j.spell(path.Join(j.resolve(dir), base))
}

// spell lets paths be compared as text. A pattern stays, since the shell matches it by letter case.
func (j *judge) spell(name string) string {
	if j.Spell == nil || len(name) >= 4096 || strings.ContainsAny(path.Base(name), "*?[") {
		return name
	}
	return j.Spell(name)
}

// anyDepth, in a pattern, stands for the folders that find descends through.
const anyDepth = "**"

// overlap compares a path, which may be a pattern, with a plain one.
func overlap(pattern, plain string) (inside, holds bool) {
	if !strings.ContainsAny(pattern, "*?[") {
		return paths.Within(pattern, plain), paths.Within(plain, pattern)
	}
	if paths.Within(pattern, plain) {
		return true, pattern == plain
	}
	want, have := strings.Split(pattern, "/"), strings.Split(plain, "/")
	for i, part := range want {
		if i == len(have) {
			return true, false
		}
		if part == anyDepth && i+1 < len(want) {
			return false, slices.ContainsFunc(have[i:], func(name string) bool { return matches(want[i+1], name) })
		}
		if !matches(part, have[i]) || (strings.HasPrefix(have[i], ".") && !strings.HasPrefix(part, ".")) {
			return false, false
		}
	}
	return len(want) == len(have), true
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched || pattern == name
}

type zone int

const (
	outside zone = iota
	tree
	scratch
)

// zoneOf places a resolved path by the nearest folder above it that is known.
func (j *judge) zoneOf(name string) zone {
	if paths.Within(name, j.root) {
		return tree
	}
	for _, temp := range j.temps {
		if paths.Within(name, temp) && temp != "/" && !j.besideOwner(name, temp, j.root) && !j.besideOwner(name, temp, j.home) {
			return scratch
		}
	}
	return outside
}

// besideOwner reports whether name shares a folder of temp with owner. A checkout
// or a home that is kept under /tmp does not make its neighbours scratch.
func (j *judge) besideOwner(name, temp, owner string) bool {
	rest, below := strings.CutPrefix(owner, temp+"/")
	first, _, _ := strings.Cut(rest, "/")
	inside, _ := overlap(name, temp+"/"+first)
	return owner == temp || (below && inside)
}

func isStream(name string) bool {
	return shell.Among(name, "/dev/null /dev/zero /dev/full /dev/stdout /dev/stderr /dev/stdin /dev/tty") ||
		paths.Within(name, "/dev/fd") || paths.Within(name, "/proc/self/fd")
}

const touchesOwn = "touches marchas's or hwip's own state, keys or config"

// touch judges any use of a path, a read too, since the keys would let the model answer for the person.
func (j *judge) touch(name string) {
	name = j.resolve(name)
	for _, own := range j.own {
		if inside, _ := overlap(name, own); inside {
			j.never(touchesOwn)
		}
	}
}

// write judges making or changing a file.
func (j *judge) write(name string) {
	j.mark(name)
	j.overwrite(j.resolve(name))
}

// mark is write for a change that loses no content, such as a new mode or time.
func (j *judge) mark(name string) {
	j.touch(name)
	j.change(j.resolve(name))
}

// change is mark for a resolved path.
func (j *judge) change(name string) {
	zone := j.zoneOf(name)
	switch relative := j.relative(name); {
	case isStream(name):
	case paths.Within(name, "/dev/tcp") || paths.Within(name, "/dev/udp"):
		if parts := strings.Split(name, "/"); len(parts) < 4 || !isLoopback(parts[3]) {
			j.grant(sendsData)
		}
	case zone == outside:
		j.grant("writes to " + name + ", outside the working tree")
	case zone == scratch:
	case paths.Within(relative, ".git") && relative != ".git/index.lock":
		j.grant("changes git's own files")
	case shell.Among(relative, ".marchas.toml .claude/settings.json .claude/settings.local.json .pi/settings.json"):
		j.grant("changes " + relative + ", which sets the rules of this run")
	}
}

func (j *judge) relative(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, j.root), "/")
}

// words splits a name at everything but letters and digits.
func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
}
