package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"marchas/internal/sys/hint"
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
			err = checkObject(path, text.StripBOM(data))
		}
		if err != nil {
			return hint.Add(err, "mend that file, which was left as it is, and try again")
		}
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

func (h Host) lacking() lacks {
	data, err := os.ReadFile(h.settings())
	before := lacks{File: errors.Is(err, fs.ErrNotExist)}
	for _, key := range h.plugins.keys() {
		if !gjson.GetBytes(text.StripBOM(data), key).Exists() {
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
	data, _ := os.ReadFile(h.settings())
	if gjson.GetBytes(text.StripBOM(data), "disableAllHooks").Bool() {
		return "disableAllHooks in " + h.settings() + " keeps marchas from running"
	}
	return ""
}
