package event

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"

	"marchas/internal/sys/text"
)

// SizeLimit is the largest event that is read.
const SizeLimit = 64 << 20

// ErrTooLarge refuses an event past the limit.
var ErrTooLarge = fmt.Errorf("the event is %w: the limit is %d MiB", text.ErrTooLarge, SizeLimit>>20)

// Getenv reads a variable of the host's process.
type Getenv func(name string) string

// Read decodes one event.
func Read(r io.Reader, getenv Getenv) (Event, error) {
	input, err := readAll(io.LimitReader(r, SizeLimit+1))
	if err != nil {
		return nil, fmt.Errorf("reading the event: %w", err)
	}
	if len(input) > SizeLimit {
		return nil, ErrTooLarge
	}
	return Parse(input, getenv)
}

// Parse decodes one event from its bytes.
func Parse(data []byte, getenv Getenv) (Event, error) {
	if !bytes.HasPrefix(data, []byte(`{`)) { // StripBOM copies all of it
		data = text.StripBOM(data)
	}
	data = bytes.TrimSpace(data)
	if short := withoutBulk(data); short != nil && checkObject(short) == nil {
		ev, err := decode(parseObject(short), getenv)
		if call, ok := ev.(interface{ keepBulk(data []byte) }); ok && err == nil {
			call.keepBulk(data)
			return ev, nil
		}
	}
	if err := checkObject(data); err != nil {
		return nil, err
	}
	return decode(parseObject(data), getenv)
}

// SessionIn is the session that the input of a host's status line names, or "".
func SessionIn(r io.Reader) string {
	input, _ := io.ReadAll(io.LimitReader(r, 1<<20)) // what can't be read names none
	return parseObject(input).text("session_id")
}

func parseObject(data []byte) object { return objectOf(gjson.ParseBytes(data)) }

func checkObject(data []byte) error {
	switch {
	case len(data) == 0:
		return errors.New("there is no event on stdin")
	case !json.Valid(data): // unlike gjson's, this check bounds the nesting
		err := json.Unmarshal(data, new(json.RawMessage))
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("the event is not JSON: line %d, byte %d: %w", text.LineAfter(data, syntax.Offset), syntax.Offset, err)
		}
		return fmt.Errorf("the event is not JSON: %w", err)
	case data[0] != '{':
		return errors.New("the event is not a JSON object")
	}
	return nil
}

// object is a JSON object as the hosts read one, which encoding/json does not: the letter case of a key
// matters, the last of two alike counts, and a value of the wrong type spoils only its own field.
type object map[string]gjson.Result

func objectOf(value gjson.Result) object {
	fields := object{}
	value.ForEach(func(key, value gjson.Result) bool {
		fields[key.Str] = value
		return true
	})
	return fields
}

func (o object) text(name string) string { return o[name].Str }
func (o object) flag(name string) bool   { return o[name].Bool() }
func (o object) has(name string) bool    { return o[name].Exists() }

func (o object) list(name string) []string {
	var list []string
	for _, item := range o[name].Array() {
		if item.Type == gjson.String {
			list = append(list, item.Str)
		}
	}
	return list
}

// requireText is an error unless each of the fields is a string.
func (o object) requireText(names ...string) error {
	for _, name := range names {
		if value := o[name]; value.Type != gjson.String {
			return fmt.Errorf("the event's %s must be a string, and is %s", name, cmp.Or(text.Cut(value.Raw, 40), "missing"))
		}
	}
	return nil
}

// optionalText is an error if one of the fields is there and is no string.
func (o object) optionalText(names ...string) error {
	for _, name := range names {
		if o[name].Type != gjson.Null && o[name].Type != gjson.String {
			return o.requireText(name)
		}
	}
	return nil
}
