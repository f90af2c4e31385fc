package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

// checkFiles refuses to let a host near a file that it could not parse: Claude Code may replace
// such a file, and pi reports success without saving anything.
func (h Host) checkFiles() error {
	for _, path := range h.plugins.files() {
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = cmp.Or(h.checkEncoding(path, data), checkObject(path, text.StripBOM(data)))
		}
		if err != nil {
			return hint.Add(err, "mend that file, which was left as it is, and try again")
		}
	}
	return nil
}

// checkEncoding refuses text that the host would garble. Both hosts replace each byte that is not UTF-8 when they save.
func (h Host) checkEncoding(path string, data []byte) error {
	littleEndian, bigEndian := bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff"))
	if littleEndian && h.plugins.readsUTF16() {
		return nil
	}
	if littleEndian || bigEndian {
		return fmt.Errorf("%s is in a form of UTF-16 that %s cannot read; save it as UTF-8", path, h.Title)
	}
	if at := slices.IndexFunc(bytes.Split(data, []byte("\n")), func(line []byte) bool { return !utf8.Valid(line) }); at >= 0 {
		return fmt.Errorf("%s:%d is not UTF-8, and %s would replace its accents; save it as UTF-8", path, at+1, h.Title)
	}
	return nil
}

func checkObject(path string, data []byte) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	var fields map[string]json.RawMessage
	err := json.Unmarshal(data, &fields)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d is not valid JSON: %w", path, text.LineAfter(data, syntax.Offset), err)
	}
	if err != nil || fields == nil {
		return fmt.Errorf("%s does not hold a JSON object", path)
	}
	return nil
}

// lacks is what a host's settings did not have before marchas came. The hosts' commands remove
// our entries, but leave the emptied lists and the file.
type lacks struct {
	File bool     `json:"file,omitempty"`
	Keys []string `json:"keys,omitempty"`
}

func (h Host) settings() string { return h.plugins.files()[0] }

// setting reads one value of a settings file. A file that can't be read has none.
func setting(path, key string) gjson.Result {
	data, _ := os.ReadFile(path)
	return gjson.GetBytes(text.StripBOM(data), key)
}

func (h Host) lacking() lacks {
	before := lacks{File: paths.Missing(h.settings())}
	for _, key := range h.plugins.keys() {
		if !setting(h.settings(), key).Exists() {
			before.Keys = append(before.Keys, key)
		}
	}
	return before
}

// tidy takes out what the settings lacked before, where it is empty now.
func (h Host) tidy(before lacks) error {
	path, err := filepath.EvalSymlinks(h.settings()) // dotfile managers link it
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	data := old
	for _, key := range before.Keys {
		if isEmpty(gjson.GetBytes(data, key)) {
			if data, err = sjson.DeleteBytes(data, key); err != nil {
				return err
			}
		}
	}
	if before.File && isEmpty(gjson.ParseBytes(data)) {
		return os.Remove(path)
	}
	if bytes.Equal(data, old) {
		return nil
	}
	if err := store.WriteFile(path, data); err != nil {
		return err
	}
	return os.Chmod(path, info.Mode())
}

func isEmpty(value gjson.Result) bool {
	return (value.IsObject() && len(value.Map()) == 0) || (value.IsArray() && len(value.Array()) == 0)
}

// Limit names a setting of the user's that keeps the host from running any plugin's hooks, or is "".
func (h Host) Limit() string {
	if setting(h.settings(), "disableAllHooks").Bool() {
		return "disableAllHooks in " + h.settings() + " keeps marchas from running"
	}
	return ""
}
