package consent

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

// mayBe reports whether word is text, or could be at run time.
func mayBe(word shell.Word, text string) bool {
	switch {
	case word.Kind == shell.Literal:
		return strings.EqualFold(word.Text, text)
	case len(word.Values) > 0:
		return slices.ContainsFunc(word.Values, func(value string) bool { return strings.EqualFold(value, text) })
	}
	return strings.HasPrefix(text, strings.ToLower(word.Prefix))
}

func vx(words []shell.Word, dir shell.Word) []Need {
	if len(words) == 0 {
		return nil
	}
	verb := words[0]
	if verb.Kind != shell.Literal {
		if slices.ContainsFunc([]string{"land", "ship", "strike", "yolo"}, func(v string) bool { return mayBe(verb, v) }) {
			return []Need{{What: Unknown}}
		}
		return nil
	}
	if len(words) == 2 && words[1].Kind == shell.Literal && shell.Among(words[1].Text, "-h -help --help") {
		return nil
	}
	args := shell.Grammar{Options: "--discard", Exact: true, SingleDash: true}.Parse(words[1:])
	switch {
	case verb.Is("ship"):
		return []Need{{What: Ships}}
	case verb.Is("land"):
		return []Need{{What: Lands, Landing: landing(args, dir)}}
	case verb.Is("strike") && (args.Has("--discard") || len(args.Unsure) > 0):
		return []Need{{What: Discards}}
	case verb.Is("yolo") && len(args.Operands) > 0 && mayBe(args.Operands[0], "on"):
		return []Need{{What: Yolo}}
	}
	return nil
}

func landing(args shell.Args, dir shell.Word) *Landing {
	switch {
	case dir.Kind != shell.Literal || len(args.Options)+len(args.Unsure) > 0:
		return nil
	case len(args.Operands) == 0:
		return &Landing{Dir: dir.Text}
	case len(args.Operands) == 1 && args.Operands[0].Kind == shell.Literal:
		return &Landing{Dir: dir.Text, Ref: args.Operands[0].Text}
	}
	return nil
}

func gh(words []shell.Word) []Need {
	args := shell.Grammar{Exact: true, Options: "-h|--help -R|--repo= -b|--body= -t|--subject|--template= -A|--author-email= --body-file= " +
		"--match-head-commit= -X|--method= -f|--raw-field= -F|--field= -H|--header= -q|--jq= -p|--preview= --input= --hostname= --cache="}.Parse(words)
	operands := args.Operands
	if len(operands) == 0 || words[len(words)-1].Is("--help") && args.Has("--help") || words[len(words)-1].Is("-h") && args.Has("-h") {
		return nil
	}
	merges := false
	switch {
	case operands[0].Is("api"):
		merges = len(operands) > 1 && apiMerges(operands[1], args, words)
	case operands[0].Is("alias"): // an alias would merge later, under a name that means nothing here
		merges = slices.ContainsFunc(operands, func(w shell.Word) bool { return strings.Contains(w.Text, "merge") }) && operands[min(1, len(operands)-1)].Is("set")
	case mayBe(operands[0], "pr"):
		merges = operands[0].Many || len(operands) > 1 && mayBe(operands[1], "merge")
	}
	if merges {
		return []Need{{What: Merges}}
	}
	return nil
}

func apiMerges(endpoint shell.Word, args shell.Args, words []shell.Word) bool {
	if slices.ContainsFunc(args.Values("-X"), func(method shell.Word) bool { return mayBe(method, "put") }) {
		// A path whose end is only known at run time may end in merge.
		if mergePath(endpoint) || endpoint.Kind != shell.Literal && (endpoint.Prefix == "" || strings.Contains(endpoint.Text, "pulls/")) {
			return true
		}
	}
	if !strings.HasSuffix(endpoint.Text, "graphql") {
		return false
	}
	unseen := slices.ContainsFunc(args.Values("-f", "-F"), func(field shell.Word) bool {
		query, ok := strings.CutPrefix(field.Prefix, "query=")
		query = strings.TrimSpace(query)
		return ok && (strings.HasPrefix(query, "@") || field.Kind != shell.Literal && query == "")
	})
	return unseen || args.Has("--input") || slices.ContainsFunc(words, mergeMutation)
}

// request recognises a merge sent to GitHub's API by another client.
func request(words []shell.Word) []Need {
	puts := slices.ContainsFunc(words, func(w shell.Word) bool { return strings.HasSuffix(strings.ToLower(w.Text), "put") })
	if puts && slices.ContainsFunc(words, mergePath) || slices.ContainsFunc(words, mergeMutation) {
		return []Need{{What: Merges}}
	}
	return nil
}

func mergePath(word shell.Word) bool {
	_, rest, ok := strings.Cut(word.Text, "pulls/")
	return ok && strings.Contains(rest, "/merge")
}

func mergeMutation(word shell.Word) bool {
	return strings.Contains(word.Text, "mergePullRequest") || strings.Contains(word.Text, "enablePullRequestAutoMerge") ||
		strings.Contains(word.Text, "enqueuePullRequest")
}
