package store

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// decode is json.Unmarshal, sooner. On its first use of a type, encoding/json studies every type below it,
// which costs a hook more than all its other work. So the plain values of a record, as marchas writes them,
// are taken straight from gjson. Anything else, and so every error, is left to encoding/json.
func decode[T any](data []byte, record *T) error {
	if json.Valid(data) && fill(reflect.ValueOf(record).Elem(), gjson.ParseBytes(data)) {
		return nil
	}
	*record = *new(T)
	return json.Unmarshal(data, record)
}

// fill sets a zero value, and reports whether it could.
func fill(into reflect.Value, value gjson.Result) bool {
	if moment, ok := reflect.TypeAssert[*time.Time](into.Addr()); ok {
		return value.Type == gjson.String && moment.UnmarshalJSON([]byte(value.Raw)) == nil
	}
	switch kind := into.Kind(); {
	case readsItself(into):
		return json.Unmarshal([]byte(value.Raw), into.Addr().Interface()) == nil
	case kind == reflect.String && value.Type == gjson.String && isASCII(value.Raw):
		into.SetString(value.Str)
	case kind == reflect.Bool && value.IsBool():
		into.SetBool(value.Bool())
	case into.CanInt():
		n, err := strconv.ParseInt(value.Raw, 10, into.Type().Bits())
		into.SetInt(n)
		return err == nil
	case kind == reflect.Struct && value.IsObject():
		return fillFields(into, value)
	case kind == reflect.Pointer && value.IsObject():
		into.Set(reflect.New(into.Type().Elem()))
		return fill(into.Elem(), value)
	case kind == reflect.Slice && value.IsArray():
		items := value.Array()
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i := range items {
			if !fill(into.Index(i), items[i]) {
				return false
			}
		}
	default:
		return json.Unmarshal([]byte(value.Raw), into.Addr().Interface()) == nil
	}
	return true
}

func readsItself(value reflect.Value) bool {
	pointer := value.Addr().Type()
	return pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

type entry struct{ key, raw string }

// fillFields takes the keys in the order of the fields, as they are written.
func fillFields(into reflect.Value, object gjson.Result) bool {
	entries := make([]entry, 0, 16)
	object.ForEach(func(key, value gjson.Result) bool {
		if len(entries) > 0 || key.Str != "version" {
			entries = append(entries, entry{key.Str, value.Raw})
		}
		return true
	})
	rest, ok := takeEntries(into, entries)
	return ok && len(rest) == 0
}

func takeEntries(into reflect.Value, entries []entry) (rest []entry, ok bool) {
	ok = true
	for i := 0; ok && i < into.NumField() && len(entries) > 0; i++ {
		field := into.Type().Field(i)
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct:
			entries, ok = takeEntries(into.Field(i), entries)
		case name == entries[0].key && name != "" && name != "-":
			entries, ok = entries[1:], fill(into.Field(i), gjson.Parse(entries[0].raw))
		}
	}
	return entries, ok
}

// isASCII rules out the strings whose broken characters the two parsers mend differently.
func isASCII(raw string) bool {
	return !strings.Contains(raw, `\u`) && !strings.ContainsFunc(raw, func(r rune) bool { return r >= 0x80 })
}
