package shell

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// singleQuoted adds 'text' or $'text'; alone says that it is the whole word.
func (f *fields) singleQuoted(part *syntax.SglQuoted, alone bool) {
	if !part.Dollar {
		f.write(part.Value)
	} else if alone && part.Value == `\0` {
		f.write("")
	} else if text, ok := decodeEscapes(restoreReturns(part.Value)); ok {
		f.started, f.literal = true, append(f.literal, text...) // an escape may spell returnStandIn itself
	} else {
		f.insert(anything(), true)
	}
}

// decodeEscapes returns the value of $'text', if bash and zsh agree on it.
func decodeEscapes(text string) (string, bool) {
	var out strings.Builder
	for {
		before, escape, found := strings.Cut(text, `\`)
		if out.WriteString(before); !found {
			return out.String(), true
		}
		decoded, length := decodeEscape(escape)
		if decoded == "" {
			return "", false
		}
		out.WriteString(decoded)
		text = escape[length:]
	}
}

// decodeEscape reads what follows a backslash. It returns "" for an unknown
// escape, and for a NUL, at which bash ends the text and zsh does not.
func decodeEscape(text string) (decoded string, length int) {
	const names, values = `abeEfnrtv\'"?`, "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"
	if text == "" {
		return "", 0
	}
	if at := strings.IndexByte(names, text[0]); at >= 0 {
		return values[at : at+1], 1
	}
	start, most, base, set := 0, 3, 8, "01234567"
	if at := strings.IndexByte("xuU", text[0]); at >= 0 {
		start, most, base, set = 1, 2<<at, 16, digits+"abcdefABCDEF"
	}
	number := text[start:min(start+most, len(text))]
	number = number[:len(number)-len(strings.TrimLeft(number, set))]
	code, err := strconv.ParseInt(number, base, 32)
	switch length = start + len(number); {
	case err != nil || code == 0:
	case most > 3 && utf8.ValidRune(rune(code)):
		return string(rune(code)), length
	case code <= 0xff:
		return string([]byte{byte(code)}), length
	}
	return "", 0
}
