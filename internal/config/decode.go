package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/BurntSushi/toml"

	"marchas/internal/sys/money"
	"marchas/internal/sys/text"
)

// mostProblems bounds both the report and the retries after a syntax error.
const mostProblems = 20

// decoder fills a struct from TOML one key at a time, so that a bad key costs only itself.
// Fields are strings (with a oneof tag for a fixed set), bools, ints, durations, dollars, percentages,
// string lists, structs and maps of structs.
type decoder struct {
	file      string
	source    string
	untrusted bool
	// restrictions are those of this kind of file. Only a fault needs them.
	restrictions func() []restriction
	given        map[string]bool // the keys that have been set, in one spelling
	problems     []Problem
	lost         Section // by all of the problems together
}

func (d *decoder) decode(into any) {
	root := reflect.ValueOf(into).Elem()
	d.restrictions = sync.OnceValue(func() []restriction { return restrictionsOf(root.Type()) })
	d.given = map[string]bool{}
	d.table(root, d.parse(), nil)
}

func (d *decoder) sortedProblems() []Problem {
	slices.SortStableFunc(d.problems, func(a, b Problem) int { return a.Line - b.Line })
	return d.problems
}

// parse drops each line that is not TOML and tries again: a typo must not take a deny list with it.
func (d *decoder) parse() map[string]any {
	written := strings.Split(d.source, "\n")
	lines := slices.Clone(written)
	for range mostProblems {
		var tree map[string]any
		_, err := toml.Decode(strings.Join(lines, "\n"), &tree)
		if err == nil {
			return tree
		}
		syntax, ok := errors.AsType[toml.ParseError](err)
		if !ok {
			break
		}
		first, end := brokenStatement(lines, syntax.Position.Line)
		lost := d.lostInLines(tableAbove(written[:first]), lines[first:end])
		clear(lines[first:end])
		d.report(first+1, lost, syntax.Message+"; it is ignored until it is valid TOML")
	}
	d.problems = d.problems[:min(len(d.problems), 1)]
	line := 1
	if len(d.problems) > 0 {
		line = d.problems[0].Line
	}
	d.report(line, wholeFile|d.lostInLines(nil, written), "the file is not TOML and is ignored")
	return nil
}

// hasRoomFor lets a problem past the limit if it is the first to cost a section.
func (d *decoder) hasRoomFor(lost Section) bool {
	return len(d.problems) < mostProblems || lost&^d.lost != 0
}

func (d *decoder) report(line int, lost Section, message string) {
	if d.hasRoomFor(lost) {
		d.problems = append(d.problems, Problem{File: d.file, Line: line, Message: text.Line(message), lost: lost})
		d.lost |= lost
	}
}

// reject reports a key whose loss can't lift a restriction.
func (d *decoder) reject(path []string, format string, args ...any) { d.lose(0, path, format, args...) }

// lose reports a key, and the sections that are incomplete without it.
func (d *decoder) lose(lost Section, path []string, format string, args ...any) {
	if d.hasRoomFor(lost) { // finding the line reads the whole file
		d.report(lineOf(d.source, path), lost, text.Cut(strings.Join(path, "."), 80)+" "+fmt.Sprintf(format, args...))
	}
}

func (d *decoder) table(into reflect.Value, tree map[string]any, parent []string) {
	for _, key := range slices.Sorted(maps.Keys(tree)) {
		path := append(slices.Clip(parent), key)
		if field, ok := fieldFor(into.Type(), key); ok {
			d.value(into.FieldByIndex(field.Index), field.Tag.Get("oneof"), tree[key], path)
		} else {
			d.unknownKey(into.Type(), tree[key], path)
		}
	}
}

func (d *decoder) unknownKey(table reflect.Type, value any, path []string) {
	_, ofUser := fieldAt(reflect.TypeFor[User](), path)
	_, ofProject := fieldAt(reflect.TypeFor[Project](), path)
	switch lost := d.lostBelow(path, value); {
	case ofUser:
		d.lose(lost, path, "is ignored: a repository's file can't set it; put it in %s", UserPath())
	case ofProject:
		d.lose(lost, path, "is ignored: it is a repository's setting; put it in %s at the repository's root", ProjectFile)
	default:
		d.lose(lost, path, "is not a setting; the nearest is %q", text.Nearest(path[len(path)-1], keysOf(table)))
	}
}

func (d *decoder) value(into reflect.Value, oneOf string, value any, path []string) {
	switch into.Kind() {
	case reflect.Struct, reflect.Map:
		tree, ok := value.(map[string]any)
		switch {
		case !ok:
			d.lose(d.lostWith(path), path, "must be a table: write [%s] on a line of its own", strings.Join(path, "."))
		case into.Kind() == reflect.Struct:
			d.table(into, tree, path)
		default:
			d.entries(into, tree, path)
		}
	default:
		d.setting(into, oneOf, value, path)
	}
}

func (d *decoder) setting(into reflect.Value, oneOf string, value any, path []string) {
	// TOML takes deny and Deny for two keys, and the second would silently replace the first.
	id := settingID(path)
	if d.given[id] {
		d.lose(d.lostWith(path), path, "is given twice, in two spellings; keep one")
		return
	}
	d.given[id] = true
	want := assign(into, oneOf, value)
	switch {
	case want == "":
	case d.untrusted && userMayGive(path, value): // no slip, but an attempt to loosen
		d.reject(path, "must be %s, not %s: a repository's file can only tighten", want, describe(value))
	default:
		d.lose(d.lostBelow(path, value), path, "must be %s, not %s", want, describe(value))
	}
}

// settingID spells a path one way. What stands between its ends is a name, in which - and _ count.
func settingID(path []string) string {
	id := slices.Clone(path)
	id[0], id[len(id)-1] = plainKey(id[0]), plainKey(id[len(id)-1])
	return strings.ToLower(strings.Join(id, "."))
}

func (d *decoder) entries(into reflect.Value, tree map[string]any, parent []string) {
	if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		entry := reflect.New(into.Type().Elem()).Elem()
		d.value(entry, "", tree[name], append(slices.Clip(parent), name))
		if _, isTable := tree[name].(map[string]any); isTable {
			key := reflect.ValueOf(strings.ToLower(name))
			if into.Type().Key() == reflect.TypeFor[Folder]() { // a path keeps its letter case
				key = reflect.ValueOf(Folder(name))
			}
			into.SetMapIndex(key, entry)
		}
	}
}

// assign sets a plain field, or leaves it and says what it takes.
func assign(into reflect.Value, oneOf string, value any) (want string) {
	word, isText := value.(string)
	switch {
	case oneOf != "":
		word = strings.ToLower(strings.TrimSpace(word))
		if !slices.Contains(strings.Fields(oneOf), word) {
			return text.Or(strings.Fields(oneOf))
		}
		into.SetString(word)
	case into.Type() == reflect.TypeFor[money.Dollars]():
		return assignDollars(into, value)
	case into.Type() == reflect.TypeFor[Percent]():
		return assignPercent(into, value)
	case into.Kind() == reflect.Slice:
		list, ok := textList(value)
		if !ok {
			return `a list of texts, such as ["a", "b"]`
		}
		into.Set(reflect.ValueOf(list))
	case into.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(strings.ToLower(word))
		if err != nil || duration <= 0 {
			return `a duration in quotes, such as "10m"`
		}
		into.SetInt(int64(duration))
	case into.Kind() == reflect.String && !isText:
		return "a text in quotes"
	case reflect.TypeOf(value).Kind() == into.Kind():
		into.Set(reflect.ValueOf(value).Convert(into.Type()))
	case into.Kind() == reflect.Bool:
		return "true or false"
	default:
		number, ok := value.(int64)
		if !ok {
			return "a whole number"
		}
		into.SetInt(number)
	}
	return ""
}

// textList takes one text as a list of one.
func textList(value any) ([]string, bool) {
	if word, ok := value.(string); ok {
		return []string{word}, true
	}
	items, ok := value.([]any)
	list := make([]string, len(items))
	for i := 0; ok && i < len(items); i++ {
		list[i], ok = items[i].(string)
	}
	return list, ok
}

func describe(value any) string {
	if word, ok := value.(string); ok {
		return fmt.Sprintf("%q", text.Cut(word, 40))
	}
	return text.Cut(fmt.Sprint(value), 40)
}

func fieldFor(table reflect.Type, key string) (reflect.StructField, bool) {
	for _, field := range reflect.VisibleFields(table) {
		if name := field.Tag.Get("toml"); name != "" && sameKey(name, key) {
			return field, true
		}
	}
	return reflect.StructField{}, false
}

func keysOf(table reflect.Type) []string {
	var keys []string
	for _, field := range reflect.VisibleFields(table) {
		if name := field.Tag.Get("toml"); name != "" {
			keys = append(keys, name)
		}
	}
	return keys
}

// fieldAt finds the setting at path in a kind of file.
func fieldAt(file reflect.Type, path []string) (field reflect.StructField, ok bool) {
	field.Type = file
	for _, key := range path {
		switch field.Type.Kind() {
		case reflect.Map:
			field.Type = field.Type.Elem()
		case reflect.Struct:
			if field, ok = fieldFor(field.Type, key); !ok {
				return field, false
			}
		default:
			return field, false
		}
	}
	return field, true
}

func userMayGive(path []string, value any) bool {
	field, ok := fieldAt(reflect.TypeFor[User](), path)
	return ok && assign(reflect.New(field.Type).Elem(), field.Tag.Get("oneof"), value) == ""
}

func sameKey(a, b string) bool { return plainKey(a) == plainKey(b) }

// plainKey makes one key of readonly, Read-Only and read_only.
func plainKey(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "-", ""), "_", ""))
}
