package shell

import (
	"slices"
	"strings"
)

// maxPasses bounds the walks of one line. The last trusts no variable.
const maxPasses = 5

// Facts about the whole line are kept like variables, under names that none has.
const (
	hasArrays    = "some variable is an array"
	hasKeys      = "some array is associative"
	optionsSet   = "shopt is used"
	hasConstants = "some variable is read-only"
	hasText      = "some variable may hold more than a number or a name"
	inputMoved   = "input may not start where a line does"
)

// variables holds, for each name, what is true of every value that the line
// gives it, in whatever order its commands run.
type variables struct {
	env   map[string]string
	facts map[string]value
	used  nameSet
	stale bool // a fact changed after it was used
	pass  int
}

func (vs *variables) blind() bool { return vs.pass == maxPasses-1 }

// settled ends a pass and reports whether it was the last one needed.
func (vs *variables) settled() bool {
	done := !vs.stale || vs.blind()
	vs.pass++
	vs.stale, vs.used = false, nameSet{}
	return done
}

func (vs *variables) get(name string) (value, bool) {
	if vs.blind() {
		return anything(), true
	}
	vs.used.add(name)
	v, ok := vs.facts[name]
	return v, ok
}

func (vs *variables) add(name string, v value) {
	if len(v.prefix) > maxValueLength {
		v = v.open()
		v.prefix = v.prefix[:maxValueLength]
	}
	if old, ok := vs.facts[name]; ok {
		if v = old.or(v); v.equal(old) {
			return
		}
		if vs.pass > 1 {
			v = v.open()
		}
	}
	if vs.facts == nil {
		vs.facts = map[string]value{}
	}
	vs.facts[name] = v
	vs.stale = vs.stale || vs.used.has(name)
}

// nameSet is a set that needs no memory of its own while it is small.
type nameSet struct {
	few   [8]string
	count int
	more  map[string]bool
}

func (s *nameSet) has(name string) bool {
	return slices.Contains(s.few[:s.count], name) || s.more[name]
}

func (s *nameSet) add(name string) {
	switch {
	case s.has(name):
	case s.count < len(s.few):
		s.few[s.count] = name
		s.count++
	case s.more == nil:
		s.more = map[string]bool{name: true}
	default:
		s.more[name] = true
	}
}

// inherited returns what a variable holds before the line sets it.
func (vs *variables) inherited(name string) (value, bool) {
	if text, ok := vs.env[name]; ok {
		return exactly(text), true
	}
	switch name {
	case "HOME", "SHELL":
		return absolutePath(), true
	case "TMPDIR", "GOPATH", "GOROOT", "VIRTUAL_ENV", "CLAUDE_PROJECT_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME":
		return absolutePath().orEmpty(), true
	case "USER", "LOGNAME", "HOSTNAME":
		return token(), true
	}
	if last := name[strings.LastIndexByte(name, '_')+1:]; Among(last, "DIR HOME ROOT") { // by convention, a folder
		return fileName().orEmpty(), true
	}
	return anything(), false
}

// setByBash returns the value of a variable that bash changes by itself.
func setByBash(name string) (value, bool) {
	switch name {
	case "#", "?", "$", "!", "RANDOM", "SRANDOM", "SECONDS", "LINENO", "PPID", "UID", "EUID", "BASHPID", "EPOCHSECONDS", "PIPESTATUS", "OPTIND":
		return number(), true
	case "PWD", "OLDPWD":
		return absolutePath(), true
	case "_", "-", "REPLY", "OPTARG", "MAPFILE", "FUNCNAME", "DIRSTACK", "COPROC", "SHELLOPTS":
		return anything(), true
	}
	return anything(), strings.HasPrefix(name, "BASH")
}

// lookup returns the value of a variable at this point of the walk.
func (w *walker) lookup(name string) value {
	if name == "@" || name == "*" || only(name, digits) {
		return w.positional(name)
	}
	v, assigned := w.vars.get(name)
	before, known := w.vars.inherited(name)
	switch own, special := setByBash(name); {
	case special && assigned:
		return v.or(own)
	case special:
		return own
	case !assigned:
		return before
	case w.isSure(name):
		return v
	case known || name == strings.ToUpper(name):
		return v.or(before)
	}
	// By convention the environment has no lower-case names.
	return v.orEmpty()
}

// untouched reports whether a variable can only hold what the user's environment gave it.
func (w *walker) untouched(name string) bool {
	if !isName(name) {
		return false
	}
	_, assigned := w.vars.get(name)
	_, special := setByBash(name)
	return !assigned && !special
}

// onlyInherits reports whether a word is typed as $NAME, ${NAME} or ${NAME:-0},
// in quotes or not, of an untouched variable.
func (w *walker) onlyInherits(source string) bool {
	if len(source) > 2 && source[0] == '"' && source[len(source)-1] == '"' {
		source = source[1 : len(source)-1]
	}
	if inner, braced := strings.CutPrefix(source, "${"); braced {
		inner, closed := strings.CutSuffix(inner, "}")
		name, fallback, _ := strings.Cut(inner, ":-")
		return closed && only(fallback, digits) && w.untouched(name)
	}
	name, ok := strings.CutPrefix(source, "$")
	return ok && w.untouched(name)
}

// positional returns $1 or each of $@, which are known inside sh -c.
func (w *walker) positional(name string) value {
	if len(w.params) == 0 {
		return anything()
	}
	if len(name) == 1 && only(name, digits) {
		for i, param := range w.params {
			if param.Many {
				break
			}
			if i == int(name[0]-'0') {
				return param.value()
			}
		}
	}
	if name == "@" || name == "*" {
		return w.anyParam
	}
	return w.anyParam.or(w.params[0].value()).orEmpty()
}

// assign records that the line may give the variable a value.
func (w *walker) assign(name string, v value, source string) Assign {
	_, integer := w.vars.get("integer " + name)
	if integer = integer || Among(name, "RANDOM SRANDOM OPTIND HISTCMD SECONDS LINENO BASHPID MAILCHECK"); integer && !v.isNumber() {
		w.opaque(source, evaluatesText)
	} else if integer {
		v = number()
	}
	_, special := setByBash(name)
	_, constants := w.vars.get(hasConstants)
	w.mayFail = w.mayFail || special || constants
	w.vars.add(name, v)
	if !v.isInert() {
		w.vars.add(hasText, anything())
	}
	a := Assign{Name: name, Value: wordOf(v, source), Source: source, Reach: w.reach}
	w.script.Assigns = append(w.script.Assigns, a)
	return a
}

// certainty is a variable, or a function as "name()", that is surely set in a shell.
type certainty struct {
	name  string
	shell int
}

func (w *walker) isSure(name string) bool { return w.sure[certainty{name, w.shell}] }

// makeSure notes that name is set from here to the end of the enclosing branch.
func (w *walker) makeSure(name string) {
	key := certainty{name, w.shell}
	if w.sure == nil {
		w.sure = map[certainty]bool{}
	}
	if !w.sure[key] {
		w.sure[key] = true
		w.sureOrder = append(w.sureOrder, key)
	}
}

// forget takes back all but the first n certainties.
func (w *walker) forget(n int) {
	for _, key := range w.sureOrder[n:] {
		delete(w.sure, key)
	}
	w.sureOrder = w.sureOrder[:n]
}
