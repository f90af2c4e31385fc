// Package hotkey spells shortcuts one way, and knows which of them a host keeps for itself.
package hotkey

import (
	"slices"
	"strconv"
	"strings"
)

// The hosts' default bindings, each between spaces and in this package's spelling.
const (
	editing = " ctrl+a ctrl+b ctrl+c ctrl+d ctrl+e ctrl+f ctrl+g ctrl+h ctrl+i ctrl+j ctrl+k ctrl+l ctrl+m ctrl+n ctrl+o ctrl+p" +
		" ctrl+r ctrl+s ctrl+t ctrl+u ctrl+v ctrl+w ctrl+x ctrl+y ctrl+z ctrl+- ctrl+] ctrl+left ctrl+right ctrl+home ctrl+end" +
		" ctrl+backspace alt+b alt+d alt+f alt+y alt+left alt+right alt+up alt+down alt+enter alt+backspace "
	claudeKeys = editing + "ctrl+_ ctrl+enter ctrl+shift+b ctrl+shift+c alt+j alt+m alt+o alt+p alt+t alt+v alt+w "
	piKeys     = editing + "ctrl+up ctrl+down ctrl+pageup ctrl+pagedown ctrl+alt+] ctrl+shift+p ctrl+shift+o ctrl+shift+f ctrl+shift+g" +
		" ctrl+shift+up ctrl+shift+down alt+delete "
	namedKeys = " enter tab space backspace delete insert home end pageup pagedown up down left right escape "
)

// Parse returns key as both adapters spell it: lower case, with modifiers in the order ctrl, alt, shift.
// It fails for what is no key, and for a key that types or edits text.
func Parse(key string) (string, bool) {
	parts := strings.Split(strings.ToLower(strings.ReplaceAll(key, " ", "")), "+")
	base := parts[len(parts)-1]
	order := []string{"ctrl", "alt", "shift"}
	held := make([]bool, len(order))
	for _, modifier := range parts[:len(parts)-1] {
		switch modifier {
		case "control":
			modifier = "ctrl"
		case "meta", "option", "opt":
			modifier = "alt"
		}
		at := slices.Index(order, modifier)
		if at < 0 {
			return "", false
		}
		held[at] = true
	}
	ordinary := len(base) == 1 && base[0] > ' ' && base[0] < 0x7f || strings.Contains(namedKeys, " "+base+" ")
	if chorded := held[0] || held[1]; !isFunctionKey(base) && (!ordinary || !chorded) {
		return "", false
	}
	var spelling []string
	for at, modifier := range order {
		if held[at] {
			spelling = append(spelling, modifier)
		}
	}
	return strings.Join(append(spelling, base), "+"), true
}

func isFunctionKey(name string) bool {
	number, err := strconv.Atoi(strings.TrimPrefix(name, "f"))
	return err == nil && number >= 1 && number <= 12 && name == "f"+strconv.Itoa(number)
}

// Taken reports whether the host binds a parsed key by default.
func Taken(key string, pi bool) bool {
	if pi {
		return strings.Contains(piKeys, " "+key+" ")
	}
	return strings.Contains(claudeKeys, " "+key+" ")
}
