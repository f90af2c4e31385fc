package local

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"

	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
)

// Hwip is the hwip channel's settings: those of hwip's own file, overridden by
// the environment.
type Hwip struct {
	APIKey, HookID, BaseURL string
	DeviceID                string // where notices go; empty for everywhere
	SessionID               string // groups pushes in the app
	// KeyBaseURL is the address that APIKey was issued for. The key may go to no other origin.
	KeyBaseURL string
	// Ignored says why the file was not read, if it is there and is not trusted.
	Ignored error
}

const (
	defaultHwipURL = "https://api.hwip.app/v1"
	maxHwipFile    = 1 << 20
)

type hwipFile struct {
	APIKey   string `json:"apiKey"`
	HookID   string `json:"hookId"`
	BaseURL  string `json:"baseUrl"`
	DeviceID string `json:"deviceId"`
}

// HwipFile is the path of hwip's settings.
func HwipFile() string { return filepath.Join(HwipDir(), "config.json") }

// LoadHwip reads the settings. hwip is set up if they have a HookID.
func LoadHwip() (Hwip, error) {
	var file hwipFile
	ignored := distrust(HwipFile())
	if ignored == nil {
		var err error
		// Only an environment that says where to go can do without the file.
		if file, err = readHwipFile(); err != nil && (setting("HWIP_BASE_URL") == "" || setting("HWIP_HOOK_ID") == "" || setting("HWIP_API_KEY") == "") {
			return Hwip{}, hint.Add(err, "fix the file, or move it aside")
		}
	}
	h := Hwip{
		APIKey:    cmp.Or(setting("HWIP_API_KEY"), clean(file.APIKey)),
		HookID:    cmp.Or(setting("HWIP_HOOK_ID"), clean(file.HookID)),
		BaseURL:   cmp.Or(setting("HWIP_BASE_URL"), clean(file.BaseURL), defaultHwipURL),
		DeviceID:  cmp.Or(setting("HWIP_DEVICE_ID"), clean(file.DeviceID)),
		SessionID: setting("HWIP_SESSION_ID"),
		Ignored:   ignored,
	}
	h.KeyBaseURL = h.BaseURL
	if setting("HWIP_API_KEY") == "" {
		h.KeyBaseURL = cmp.Or(clean(file.BaseURL), defaultHwipURL)
	}
	return h, h.validate()
}

func (h Hwip) validate() error {
	switch {
	case h.HookID == "":
		return nil
	case !IsName(h.HookID, 128):
		return hint.Add(errors.New("hwip's hook id must be 1 to 128 letters, digits, '-' and '_'"),
			"correct HWIP_HOOK_ID, or hookId in %s", HwipFile())
	case h.APIKey == "" && h.Ignored != nil:
		return h.Ignored
	case h.APIKey == "":
		return hint.Add(errors.New("hwip has a hook id but no API key"), "set HWIP_API_KEY, or apiKey in %s", HwipFile())
	case strings.ContainsFunc(h.APIKey, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }):
		return hint.Add(errors.New("hwip's API key holds a space or a character that no key has"),
			"correct HWIP_API_KEY, or apiKey in %s", HwipFile())
	}
	return nil
}

// distrust refuses a file that someone else could have written: it says where the key goes.
func distrust(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil // reading it will tell
	case !Owned(info):
		return hint.Add(fmt.Errorf("%s is ignored, because it belongs to another user", path), "replace it with a copy of your own")
	case Grants(info, 0o002):
		return hint.Add(fmt.Errorf("%s is ignored, because anyone can write to it", path), "run chmod 600 %s", path)
	}
	return nil
}

// readHwipFile never quotes the file in an error, since it holds the key.
func readHwipFile() (hwipFile, error) {
	content, err := text.ReadFile(HwipFile(), maxHwipFile)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || (err == nil && strings.TrimSpace(content) == "") {
		return hwipFile{}, nil
	}
	if err != nil {
		return hwipFile{}, err
	}
	var file hwipFile
	err = json.Unmarshal([]byte(content), &file)
	if err == nil {
		return file, nil
	}
	offset, problem := int64(0), "it must hold one JSON object"
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset, problem = syntax.Offset, "not valid JSON, which has double quotes, no comments and no comma before a closing brace"
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		offset, problem = mismatch.Offset, mismatch.Field+" must be text in double quotes"
	}
	return hwipFile{}, fmt.Errorf("%s:%d: %s", HwipFile(), text.LineAfter([]byte(content), offset), problem)
}

func setting(variable string) string { return clean(os.Getenv(variable)) }

func clean(value string) string { return expanded(strings.TrimSpace(value)) }
