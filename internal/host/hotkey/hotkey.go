// Package hotkey spells shortcuts one way.
package hotkey

import (
	"slices"
	"strconv"
	"strings"
)

const namedKeys = " enter tab space backspace delete insert home end pageup pagedown up down left right escape "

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
	printable := len(base) == 1 && base[0] > ' ' && base[0] < 0x7f
	ordinary := printable || strings.Contains(namedKeys, " "+base+" ")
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
