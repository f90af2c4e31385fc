package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"marchas/internal/sys/text"
)

// mostProblems bounds both the report and the retries after a syntax error.
const mostProblems = 20

// decoder fills a struct from TOML one key at a time, so that a bad key costs only itself.
// Fields are strings (with a oneof tag for a fixed set), bools, ints, durations, string lists,
// structs and maps of structs.
type decoder struct {
	file      string
	source    string
	untrusted bool
	problems  []Problem
}

func (d *decoder) decode(into any) {
	d.table(reflect.ValueOf(into).Elem(), d.parse(), nil)
	slices.SortStableFunc(d.problems, func(a, b Problem) int { return a.Line - b.Line })
}

// parse drops each line that is not TOML and tries again: a typo must not take a deny list with it.
func (d *decoder) parse() map[string]any {
	lines := strings.Split(d.source, "\n")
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
		dropped := dropStatement(lines, syntax.Position.Line)
		d.report(dropped, "%s; it is ignored until it is valid TOML", syntax.Message)
	}
	d.problems = append(d.problems[:min(len(d.problems), 1)], Problem{File: d.file, Message: "the file is not TOML and is ignored"})
	return nil
}

func (d *decoder) report(line int, format string, args ...any) {
	if len(d.problems) < mostProblems {
		d.problems = append(d.problems, Problem{File: d.file, Line: line, Message: text.Line(fmt.Sprintf(format, args...))})
	}
}

func (d *decoder) reject(path []string, format string, args ...any) {
	if len(d.problems) < mostProblems {
		d.report(lineOf(d.source, path), "%s %s", text.Cut(strings.Join(path, "."), 80), fmt.Sprintf(format, args...))
	}
}

func (d *decoder) table(into reflect.Value, tree map[string]any, parent []string) {
	for _, key := range slices.Sorted(maps.Keys(tree)) {
		path := append(slices.Clip(parent), key)
		if field, ok := fieldFor(into.Type(), key); ok {
			d.value(into.FieldByIndex(field.Index), field.Tag.Get("oneof"), tree[key], path)
		} else if d.untrusted && userMaySet(path) {
			d.reject(path, "is ignored: a repository's file can't set it; put it in %s", UserPath())
		} else {
			d.reject(path, "is not a setting; the nearest is %q", text.Nearest(key, keysOf(into.Type())))
		}
	}
}

func (d *decoder) value(into reflect.Value, oneOf string, value any, path []string) {
	switch into.Kind() {
	case reflect.Struct, reflect.Map:
		tree, ok := value.(map[string]any)
		switch {
		case !ok:
			d.reject(path, "must be a table: write [%s] on a line of its own", strings.Join(path, "."))
		case into.Kind() == reflect.Struct:
			d.table(into, tree, path)
		default:
			d.entries(into, tree, path)
		}
	default:
		if want := assign(into, oneOf, value); want != "" {
			d.reject(path, "must be %s, not %s", want, describe(value))
		}
	}
}

func (d *decoder) entries(into reflect.Value, tree map[string]any, parent []string) {
	if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		entry := reflect.New(into.Type().Elem()).Elem()
		d.value(entry, "", tree[name], append(slices.Clip(parent), name))
		if _, isTable := tree[name].(map[string]any); isTable {
			into.SetMapIndex(reflect.ValueOf(strings.ToLower(name)), entry)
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

// fieldFor does without reflect.VisibleFields, whose bookkeeping every step would pay for.
func fieldFor(table reflect.Type, key string) (reflect.StructField, bool) {
	for field := range table.Fields() {
		if !field.Anonymous {
			if sameKey(field.Tag.Get("toml"), key) {
				return field, true
			}
		} else if inner, ok := fieldFor(field.Type, key); ok {
			inner.Index = slices.Concat(field.Index, inner.Index)
			return inner, true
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

func userMaySet(path []string) bool {
	at := reflect.TypeFor[User]()
	for _, key := range path {
		switch at.Kind() {
		case reflect.Map:
			at = at.Elem()
		case reflect.Struct:
			field, ok := fieldFor(at, key)
			if !ok {
				return false
			}
			at = field.Type
		default:
			return false
		}
	}
	return true
}

func sameKey(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "-", "_"), strings.ReplaceAll(b, "-", "_"))
}
