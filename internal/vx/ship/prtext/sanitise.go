package prtext

import (
	"regexp"
	"strings"
	"unicode"

	"marchas/internal/sys/text"
)

// A Hazard is a reason for a line to stay out of a pull request.
type Hazard string

// The hazards, worded to follow "it has".
const (
	HomePath  Hazard = "a home path"
	LocalPort Hazard = "a localhost port"
	Secret    Hazard = "something like a secret"
	Quotation Hazard = "a quotation of the prompt"
)

// pathStart keeps src/home/page.go and example.com/home/x from counting.
const pathStart = `(?:^|[^\w./\])}-]|file://|\s-[A-Za-z]|\.\.\.)[_-]*`

var (
	homePath = regexp.MustCompile(pathStart + `(?:(?:/var|/usr|/export|/mnt/[a-z]|/[a-z]|/System/Volumes/Data)?/(?:home|Users)/[^\s/]|/root(?:/|$|\s)|~(?:[a-z][\w-]*)?/)` +
		`|(?i:\b[a-z]:[\\/]+(?:Users|Documents and Settings)[\\/])`)
	localPort = regexp.MustCompile(`(?i)(?:\blocalhost\.?|\b127(?:\.\d{1,3}){3}|\b0\.0\.0\.0|\[::1?\])(?::|,? (?:on )?port )\d`)
)

// Sanitiser finds what is private in text that is about to be published.
type Sanitiser struct {
	home   *regexp.Regexp
	prompt quotable
}

// NewSanitiser returns one that knows the user's home folder and the task's
// prompt and amendments.
func NewSanitiser(home string, prompts ...string) *Sanitiser {
	s := &Sanitiser{prompt: newQuotable(prompts)}
	if home = strings.TrimRight(visible(home), `/\`); len(home) > 1 {
		s.home = regexp.MustCompile(pathStart + regexp.QuoteMeta(home) + `(?:$|[^\pL\pN])`)
	}
	return s
}

// Hazard returns what makes passage unfit to publish, or "".
func (s *Sanitiser) Hazard(passage string) Hazard {
	passage = visible(passage)
	for line := range strings.SplitSeq(passage, "\n") {
		switch {
		case homePath.MatchString(line), s.home != nil && s.home.MatchString(line):
			return HomePath
		case localPort.MatchString(line):
			return LocalPort
		case hasSecret(line):
			return Secret
		}
	}
	if len(s.prompt.quotedLines(passage)) > 0 {
		return Quotation
	}
	return ""
}

// Filter returns the lines of passage that have no hazard, without invisible
// characters, and how many it dropped. A private key or a quotation that
// spans lines goes whole.
func (s *Sanitiser) Filter(passage string) (kept []string, dropped int) {
	passage = visible(passage)
	quoted := s.prompt.quotedLines(passage)
	inKey := false
	for i, line := range strings.Split(passage, "\n") {
		inKey = inKey || privateKey.MatchString(line)
		if inKey || quoted[i] || s.Hazard(line) != "" {
			dropped++
		} else {
			kept = append(kept, line)
		}
		inKey = inKey && !strings.Contains(line, "-----END")
	}
	return kept, dropped
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n")

// visible leaves only what a reader sees, so that nothing invisible can split
// a hazard in two. Every kind of line break becomes \n.
func visible(s string) string {
	s = lineBreaks.Replace(strings.ToValidUTF8(s, "\uFFFD"))
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf) {
			return -1
		}
		return r
	}, text.Plain(s))
}

// zeroWidthSpace ends GitHub's reading of a construct and leaves its look.
// Unlike backticks it also holds in a title and in a squashed commit's message.
const zeroWidthSpace = "\u200b"

var (
	mention = regexp.MustCompile(`((?:^|[^A-Za-z0-9])@+)`)
	closing = regexp.MustCompile(`(?i)((?:^|[^a-z])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[\W_]*?(?:#|GH-|[\w.-]+/[\w.-]+#|https?://\S+?/(?:issues|pull)/))(\d)`)
	tag     = regexp.MustCompile(`(<)([A-Za-z/!?])`)
	entity  = regexp.MustCompile(`(&)(#?\w+;)`)
	image   = regexp.MustCompile(`(!)(\[)`)
)

// inert keeps mentions and closing keywords from acting.
func inert(s string) string { return breakClosing(breakOutsideCode(s, mention)) }

// inertMarkdown also stops HTML, which could hide text or forge vx's markers,
// entities, which could spell a mention, and images, which load by themselves.
func inertMarkdown(s string) string {
	s = breakOutsideCode(s, tag, entity, image, mention)
	return breakClosing(strings.ReplaceAll(s, "<!--", "<"+zeroWidthSpace+"!--")) // vx finds its markers without reading Markdown
}

// breakClosing applies inside code too: a squashed commit's message has no code spans.
func breakClosing(s string) string {
	for closing.MatchString(s) { // a match uses up the character before the next keyword
		s = closing.ReplaceAllString(s, "${1}"+zeroWidthSpace+"${2}")
	}
	return s
}

// codeSpan is the one form of code that is trusted to be read as such: it starts a word and ends on its line.
var codeSpan = regexp.MustCompile("(?:^|\\s)\\(?`[^`\n]+`")

// breakOutsideCode breaks each construct, except in code spans, where it does nothing and people copy it from.
func breakOutsideCode(s string, constructs ...*regexp.Regexp) string {
	prose, code := codeSpan.Split(s, -1), codeSpan.FindAllString(s, -1)
	// A stray backtick, a link, a tag or a table could pair the backticks otherwise.
	mayBeTable := strings.Contains(s, "|") && strings.Contains(s, "\n")
	if mayBeTable || strings.ContainsAny(strings.Join(prose, ""), "`]<") {
		prose, code = []string{s}, nil
	}
	var result strings.Builder
	for i, piece := range prose {
		for _, construct := range constructs {
			piece = construct.ReplaceAllString(piece, "${1}"+zeroWidthSpace+"${2}")
		}
		result.WriteString(piece)
		if i < len(code) {
			result.WriteString(code[i])
		}
	}
	return result.String()
}
