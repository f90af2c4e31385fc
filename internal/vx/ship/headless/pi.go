package headless

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	extensions "marchas/hosts/pi"
)

type pi struct{}

func (pi) prepare(a Agent, r Request, scratch string) (launch, error) {
	l := launch{dir: r.Dir, args: slices.Concat([]string{
		"--mode", "json", "--no-session", "--no-extensions", "--no-approve", "--no-skills", "--no-prompt-templates", "--no-context-files",
		// These two displace the user's SYSTEM.md and APPEND_SYSTEM.md.
		"--system-prompt", systemPrompt, "--append-system-prompt", "Be exact and brief.",
	}, option("--model", a.model), option("--thinking", a.effort))}
	if r.Edit {
		l.args = append(l.args, "--tools", "read,grep,find,ls,bash,edit,write")
		return l, nil
	}
	extension := filepath.Join(scratch, "reviewer.ts")
	l.args = append(l.args, "--tools", "read,grep,find,ls,bash", "--extension", extension)
	l.env = []string{"MARCHAS_GUARD=" + a.guard}
	return l, os.WriteFile(extension, []byte(extensions.Reviewer), 0o600)
}

// pi exits 0 after an API error and after a truncated answer.
func (pi) answer(events []gjson.Result) (string, error) {
	for _, event := range slices.Backward(events) {
		message := event.Get("message")
		if event.Get("type").String() != "message_end" || message.Get("role").String() != "assistant" {
			continue
		}
		switch reason := message.Get("stopReason").String(); reason {
		case "stop":
			var answer strings.Builder
			for _, part := range message.Get(`content.#(type=="text")#.text`).Array() {
				answer.WriteString(part.String())
			}
			return answer.String(), nil
		case "error", "aborted":
			return "", errors.New(cmp.Or(message.Get("errorMessage").String(), reason))
		default:
			return "", fmt.Errorf("%w: it was cut short (%s)", ErrMalformed, reason)
		}
	}
	return "", errSilent
}

// otherModel returns the model that answered, unless it is the one named: pi takes any part of a name.
func otherModel(named string, events []gjson.Result) string {
	for _, event := range slices.Backward(events) {
		id := event.Get("message.model").String()
		if id == "" || named == "" {
			continue
		}
		full := event.Get("message.provider").String() + "/" + id
		for _, name := range []string{id, full} {
			if strings.HasPrefix(strings.ToLower(named)+":", strings.ToLower(name)+":") { // an effort may follow
				return ""
			}
		}
		return full
	}
	return ""
}
