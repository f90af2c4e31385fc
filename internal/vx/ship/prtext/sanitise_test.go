package prtext

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func sanitiser() *Sanitiser {
	return NewSanitiser("/srv/ana",
		"Rework the billing export so that Northwind stops complaining about it. Use the confidential spreadsheet.",
		"add a greeting", "請求書の出力を金曜日までに作り直してください")
}

// The keys are split so that no scanner takes this file for a leak.
var hazards = map[Hazard][]string{
	HomePath: {
		"see /home/ana/x", "(/Users/Ana Smith)", `C:\Users\ana`, "c:/users/ana", "file:///home/ana", "in ~/work", "`/root/.ssh`", "DIR=/srv/ana",
		"/mnt/c/Users/ana", "cc -I/home/ana", "/ho\u200bme/ana", "PATH=/bin:/home/ana", "_/home/ana_", "-/home/ana", "見て/home/ana",
	},
	LocalPort: {"http://localhost:3000/x", "LOCALHOST:80", "127.0.0.1:8080", "[::1]:9", "0.0.0.0:5000", "app.localhost:1", "localhost port 5173"},
	Secret: {
		"ghp" + "_abcdefghijklmnopqrstuvwxyz0123456789", "github_pat" + "_11ABCDEFG0abcdefghijkl", "sk-ant" + "-api03-xxxxxxxx", "AKIA" + "IOSFODNN7EXAMPLE",
		"xoxb" + "-1234-5678-abcd", "sk_live" + "_abcdefgh", "-----BEGIN RSA " + "PRIVATE KEY-----", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0.x",
		"postgres://app:pw@db/x", "Authorization: Bearer abcdef", "DB_PASSWORD=swordfish", `"api_key": "abcd"`, "password: hunter2 works", "the password is hunter2",
		"token: swordfish", "wJalrXUtnFEMI/K7MDENG" + "/bPxRfiCYEXAMPLEKEY", "0123456789abcdef" + "0123456789abcdef",
		"key da39a3ee5e6b4b0d3255bfef95601890afd80709", "q8Zr4TnW1xLp" + "6VbK0sYd3HfJ",
	},
	Quotation: {
		"so that NORTHWIND stops complaining, about", "the billing export\nso that Northwind", "We use the confidential spreadsheet now", "出力を金曜日までに作り直して",
		`The task said "Add a greeting."`, "it's what 'add a greeting' meant",
	},
	"": {
		"src/home/page.tsx", "app/(site)/home/page.tsx", "https://example.com/home/x", "the /home route", "/srv/anagram", "about ~5/s", "binds to localhost only",
		"feat: add a greeting", "rework the billing export", "token: refresh it before it expires", "fix(token): rotate secrets", "if token == other",
		"Revert da39a3ee5e6b4b0d3255bfef95601890afd80709", "TestParseHTTP2HeadersWithBase64Padding", "internal/OAuth2Client/TokenRefresher_v2.go",
		"task-runner-configuration-file", "123e4567-e89b-12d3-a456-426614174000", "uses a Bearer token", "ssh://git@host/x", "token.go:12: the key is short",
		"the token is base64 encoded", "the secret is sha256 hashed",
	},
}

func TestHazards(t *testing.T) {
	for want, lines := range hazards {
		for _, line := range lines {
			if got := sanitiser().Hazard(line); got != want {
				t.Errorf("Hazard(%q) = %q, want %q", line, got, want)
			}
		}
	}
}

func TestFilterDropsWholeKeysAndQuotations(t *testing.T) {
	kept, dropped := sanitiser().Filter("a\r\n-----BEGIN " + "PRIVATE KEY-----\nshort==\n-----END PRIVATE KEY-----\nb\rthe billing export\nso that Northwind\nc")
	if got := strings.Join(kept, ""); got != "abc" || dropped != 5 {
		t.Errorf("kept %q, dropped %d", got, dropped)
	}
}

func TestInert(t *testing.T) {
	for in, want := range map[string]string{
		"@ana, (@org/team) _@x_ a@b.c":                  "@|ana, (@|org/team) _@|x_ a@b.c",
		"Fixes #1, closes: a/b#2 and **Resolved** GH-3": "Fixes #|1, closes: a/b#|2 and **Resolved** GH-|3",
		"fix\nhttps://github.com/a/b/issues/4":          "fix\nhttps://github.com/a/b/issues/|4",
		"prefix #5 (#6), a < b && c":                    "prefix #5 (#6), a < b && c",
		"<!-- x --><img> &#64;ana ![i](u)":              "<|!-- x --><|img> &|#64;ana !|[i](u)",
		// Code stays as it was written, unless its backticks could pair in another way.
		"`@Override` on (`List<T>`) and `a &amp; b`, @ana": "`@Override` on (`List<T>`) and `a &amp; b`, @|ana",
		"`fixes #1` `<!-- vx:end -->`":                     "`fixes #|1` `<|!-- vx:end -->`",
		"a`b `@ana`":                                       "a`b `@|ana`",
		"\\`@ana`":                                         "\\`@|ana`",
		"`@ana``":                                          "`@|ana``",
		"`a\nb` @ana `c`":                                  "`a\nb` @|ana `c`",
		"[a](u ' `') @ana `":                               "[a](u ' `') @|ana `",
		"`a|@ana`\n-|-":                                    "`a|@|ana`\n-|-",
	} {
		if got := strings.ReplaceAll(inertMarkdown(in), zeroWidthSpace, "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// live is written apart from the sanitiser's own patterns.
var live = regexp.MustCompile(`(?i)(^|\s)@\w|\b(closes|fixes|resolves):?\s+#\d|(^|\s)/home/\w|\blocalhost:\d|\bghp_[a-z0-9]{20}`)

// Whatever the camp and the reviewer write, the text is safe and keeps its shape.
func FuzzCompose(f *testing.F) {
	for _, lines := range hazards {
		for _, line := range lines {
			f.Add("feat: "+line, "a\nb\n"+line)
		}
	}
	f.Add("fix: @ana fixes #1", "fixes\n#2\n"+endMarker+"\n## Changes\x1b[2J")
	s := sanitiser()
	f.Fuzz(func(t *testing.T, a, b string) {
		got := s.Compose(Draft{Task: "t", ProposedTitle: a, ProposedWhat: b, Subjects: []string{b, a}, Paths: []string{a, b}, Notes: []string{a, b, a + b}})
		all := got.Title + "\n" + got.Block
		outsideCode := regexp.MustCompile("`[^`\n]*@[^`\n]*`").ReplaceAllString(all, "code")
		if match := live.FindString(outsideCode); match != "" {
			t.Errorf("%q is live in %q", match, all)
		}
		if !utf8.ValidString(all) || strings.ContainsFunc(all, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Errorf("not plain text: %q", all)
		}
		if got.Title == "" || strings.Contains(got.Title, "\n") || utf8.RuneCountInString(got.Title) > titleLimit {
			t.Errorf("the title is %q", got.Title)
		}
		if strings.Count(got.Block, "<!--") != 2 || strings.Count(got.Block, "\n## Changes\n") != 1 {
			t.Errorf("the block lost its shape: %q", got.Block)
		}
		if again, err := Splice("above\n"+got.Block+"\nbelow", "new"); err != nil || again != "above\nnew\nbelow" {
			t.Errorf("a refresh gave %q, %v", again, err)
		}
	})
}
