package consent

import (
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/shell/program"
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
		if slices.ContainsFunc([]string{"camp", "land", "ship", "fix", "strike", "yolo"}, func(v string) bool { return mayBe(verb, v) }) {
			return []Need{{What: Unknown}}
		}
		return nil
	}
	if len(words) == 2 && asksForHelp(words[1]) {
		return nil
	}
	args := shell.Grammar{Options: "--discard --verify", Exact: true, SingleDash: true}.Parse(words[1:])
	switch {
	case verb.Is("ship"):
		return []Need{{What: Ships}}
	case verb.Is("fix"):
		return []Need{{What: Fixes}}
	case verb.Is("camp"):
		return camp(words[1:])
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
	onlyStricter := !slices.ContainsFunc(args.Options, func(option shell.Option) bool { return option.Entry != "--verify" || option.HasValue })
	switch {
	case dir.Kind != shell.Literal || !onlyStricter || len(args.Unsure) > 0:
		return nil
	case len(args.Operands) == 0:
		return &Landing{Dir: dir.Text}
	case len(args.Operands) == 1 && args.Operands[0].Kind == shell.Literal:
		return &Landing{Dir: dir.Text, Ref: args.Operands[0].Text}
	}
	return nil
}

func asksForHelp(word shell.Word) bool {
	return word.Kind == shell.Literal && shell.Among(word.Text, "-h -help --help")
}

func gh(words []shell.Word) []Need {
	const mergeOptions = "-h|--help -R|--repo= -b|--body= --subject= -A|--author-email= --body-file= --match-head-commit= "
	args := shell.Grammar{Exact: true, Options: mergeOptions + program.GitHubAPIOptions}.Parse(words)
	operands := args.Operands
	// In -b --help, the last word is a value.
	if len(operands) == 0 || (asksForHelp(words[len(words)-1]) && args.Has("--help")) {
		return nil
	}
	merges := false
	switch {
	case operands[0].Is("api"):
		at := slices.IndexFunc(words, func(word shell.Word) bool { return word.Is("api") })
		merges = apiMerges(program.GitHubAPI(slices.Concat(words[:at], words[at+1:])))
	case operands[0].Is("alias"): // an alias would merge later, under a name that means nothing here
		namesMerge := slices.ContainsFunc(operands, func(w shell.Word) bool { return strings.Contains(w.Text, "merge") })
		merges = namesMerge && len(operands) > 1 && operands[1].Is("set")
	case mayBe(operands[0], "pr"):
		merges = operands[0].Many || (len(operands) > 1 && mayBe(operands[1], "merge"))
	}
	if merges {
		return []Need{{What: Merges}}
	}
	return nil
}

func apiMerges(r program.Request) bool {
	mayBeMergePath := func(path shell.Word) bool {
		// A path whose end is only known at run time may end in merge.
		mayEndInMerge := path.Kind != shell.Literal && (path.Prefix == "" || strings.Contains(path.Text, "pulls/"))
		return mayEndInMerge || mergePath(path)
	}
	mayBeMergeMutation := func(query shell.Word) bool {
		unseen := query.Kind != shell.Literal && strings.TrimSpace(query.Prefix) == ""
		return unseen || mergeMutation(query)
	}
	return (puts(r) && slices.ContainsFunc(r.Addresses, mayBeMergePath)) || slices.ContainsFunc(r.Queries, mayBeMergeMutation)
}

// request recognises a merge sent to GitHub's API by another client.
func request(r program.Request, words []shell.Word) []Need {
	if (puts(r) && slices.ContainsFunc(r.Addresses, mergePath)) || slices.ContainsFunc(words, mergeMutation) {
		return []Need{{What: Merges}}
	}
	return nil
}

// puts looks at the end of a method, since in code it may be -XPUT or requests.put.
func puts(r program.Request) bool {
	return slices.ContainsFunc(r.Methods, func(method shell.Word) bool {
		return mayBe(method, "put") || strings.HasSuffix(strings.ToLower(method.Text), "put")
	})
}

func mergePath(word shell.Word) bool {
	_, rest, ok := strings.Cut(word.Text, "pulls/")
	return ok && strings.Contains(rest, "/merge")
}

func mergeMutation(word shell.Word) bool {
	return strings.Contains(word.Text, "mergePullRequest") || strings.Contains(word.Text, "enablePullRequestAutoMerge") ||
		strings.Contains(word.Text, "enqueuePullRequest")
}
