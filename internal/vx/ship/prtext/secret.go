package prtext

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const secretName = `(?i:pass(?:word|wd|phrase)|_pass|_pwd|secret|token|credentials?|(?:api|access|private|secret|signing|auth)[_ -]?key|_key)`

var (
	privateKey = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY`)
	knownShape = regexp.MustCompile(strings.Join([]string{
		`gh[pousr]_[A-Za-z0-9]{16,}`, `github_pat_\w{16,}`, `glpat-[\w-]{16,}`,
		`\bsk-(?:ant|proj|or|live|test)-[\w-]{8,}`, `\bsk-[A-Za-z0-9]{16,}`, `\b[spr]k_(?:live|test)_\w{8,}`,
		`(?:AKIA|ASIA)[A-Z0-9]{16}`, `AIza[\w-]{30,}`, `\bxox[a-z]-[\w-]{8,}`, `hooks\.slack\.com/services/\w`,
		`\b(?:npm|hf|tk|whsec)_[A-Za-z0-9]{24,}`, `\bpypi-[\w-]{32,}`, `\beyJ[\w-]{8,}\.[\w-]{8,}`,
		`://[^\s/:@]*:[^\s/@]+@`, // a password in a URL
		`(?i:authorization["']?:\s*["']?(?:bearer|basic|token)\s+[\w.+/=~-]{6,})`,
		`(?i:\bbearer\s+(?:[\w.+/=~-]{20,}|[a-z.+/=~_-]{3,}\d[\w.+/=~-]{2,}))`,
		secretName + `["']?\s*:?=\s*["']?[^\s"'=]{4,}`,
		// After a colon, prose such as "token: refresh it early" stays.
		`(?:` + secretName + `["']?\s*:\s*|(?i:password) is )(?:["'][^\s"']{4,}["']|[^\s\d]{4,}\d|\S*\d\S{5,})`,
		secretName + `["']?\s*:\s*\S{8,}\s*$`,
	}, "|"))
	mentionsSecret = regexp.MustCompile(secretName + `|(?i:\bkey\b)`)
	longRun        = regexp.MustCompile(`[A-Za-z0-9+/_-]{24,}`)
	hexRun         = regexp.MustCompile(`[0-9a-fA-F]{32,}`)
)

func hasSecret(line string) bool {
	if privateKey.MatchString(line) || knownShape.MatchString(line) {
		return true
	}
	const commitHash = 40
	for _, hex := range hexRun.FindAllString(line, -1) {
		if len(hex) != commitHash || mentionsSecret.MatchString(line) {
			return true
		}
	}
	return slices.ContainsFunc(longRun.FindAllString(line, -1), looksRandom)
}

// looksRandom tells a generated key from a long name or path, whose letters
// come in words: in a key, case and digits change every other character.
func looksRandom(run string) bool {
	var upper, lower, changes int
	last := 'a'
	for _, r := range run {
		switch {
		case unicode.IsUpper(r):
			upper++
			if !unicode.IsUpper(last) {
				changes++
			}
		case unicode.IsLower(r):
			lower++
			if unicode.IsDigit(last) {
				changes++
			}
		case unicode.IsDigit(r) && unicode.IsLetter(last):
			changes++
		}
		last = r
	}
	n, hasDigit := len(run), strings.ContainsAny(run, "0123456789")
	if lower*5 < n {
		return false
	}
	if upper*3 >= n { // far more capitals than any name in camel case has
		return changes*4 >= n || (hasDigit && !strings.ContainsAny(run, "_-"))
	}
	return upper*5 >= n && changes*4 >= n && hasDigit
}
