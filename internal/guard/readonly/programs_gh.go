package readonly

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

// Opening a browser changes no file, so these rows are lenient about run-time words.
const (
	ghBrowser = "-w|--web"
	ghValues  = "--json= -q|--jq= -t|--template= -L|--limit= -S|--search= -l|--label= -A|--author= -a|--assignee= -s|--state= -b|--branch= -B= -H="
)

var ghSubcommands = []program{
	{
		names: "pr", sub: []program{{names: "view list ls status diff checks", runs: ghBrowser, options: ghValues}},
		changes: "create new edit merge close reopen comment review ready checkout co lock unlock update-branch revert",
	},
	{
		names: "issue", sub: []program{{names: "view list ls status", runs: ghBrowser, options: ghValues}, {names: "develop", operands: never, unless: "-l|--list", closed: true, check: checkNoValues}},
		changes: "create new edit close reopen comment delete pin unpin transfer lock unlock",
	},
	{
		names: "run", changes: "rerun cancel delete download",
		sub: []program{{names: "view", runs: ghBrowser, options: ghValues}, {names: "list ls watch"}},
	},
	{
		names: "repo", changes: "create clone fork edit delete rename archive unarchive sync",
		sub: []program{
			{names: "view list ls", runs: ghBrowser, options: ghValues},
			{names: "license gitignore deploy-key autolink", sub: []program{{names: "list ls view", runs: ghBrowser}}},
			{names: "set-default", operands: never, unless: "-v|--view", closed: true, check: checkNoValues},
		},
	},
	{
		names:   "release workflow gist label cache ruleset rs org secret variable ssh-key gpg-key alias extension ext config codespace agent-task",
		sub:     []program{{names: "view list ls get check search", runs: ghBrowser, options: ghValues}},
		changes: "create edit delete upload download run enable disable clone set add install remove upgrade import",
	},
	{names: "project", sub: []program{{names: "view list item-list field-list", runs: ghBrowser, options: ghValues}}},
	{names: "search", sub: []program{{names: "code commits issues prs repos", runs: ghBrowser, options: ghValues}}},
	{names: "auth", sub: []program{{names: "status token"}}, changes: "login logout refresh switch setup-git"},
	{names: "status version help completion"},
	{names: "browse", operands: never, unless: "-n|--no-browser", closed: true, options: "-b|--branch="},
	{
		names: "api", closed: true, check: checkGhAPI,
		options: "-X|--method= -f|--raw-field= -F|--field= --input= -H|--header= -q|--jq= -t|--template= -p|--preview= --hostname= --cache= " +
			"--paginate --slurp -i|--include --silent --verbose",
	},
}

func checkGhAPI(c *call) (f finding) {
	for _, unsure := range c.Unsure {
		f = f.or(c.doubt(unsure.Word, unsure.Chance))
	}
	f = f.or(checkHeaders(c.Values("-H")))
	fields, methods := c.Values("-f", "-F"), c.Values("-X")
	if len(c.Operands) == 1 && isOneOf(c.Operands[0], "graphql /graphql") && !c.Has("--input") {
		methods = slices.DeleteFunc(methods, func(w shell.Word) bool { return isOneOf(w, "POST post") })
		return f.or(checkMethods(methods)).or(each(fields, isGraphQLQuery, Writes, "may be a mutation"))
	}
	if len(methods) == 0 && (len(fields) > 0 || c.Has("--input")) {
		return writes("sends a POST request, as it has fields and no -X GET")
	}
	return f.or(checkMethods(methods))
}

func isGraphQLQuery(field shell.Word) bool {
	name, text, ok := strings.Cut(field.Prefix, "=")
	if !ok || name != "query" {
		return ok && !strings.HasPrefix(name, "query")
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' })
	return field.Kind == shell.Literal && !strings.HasPrefix(text, "@") && !slices.Contains(words, "mutation")
}

func checkMethods(methods []shell.Word) finding {
	return each(methods, func(w shell.Word) bool {
		return w.Kind == shell.Literal && shell.Among(strings.ToUpper(strings.TrimPrefix(w.Text, "=")), "GET HEAD")
	}, Writes, "is a request that can change things")
}

func checkHeaders(headers []shell.Word) finding {
	return each(headers, func(w shell.Word) bool {
		name, _, ok := strings.Cut(w.Prefix, ":")
		return ok && !strings.Contains(strings.ToLower(name), "method") && !strings.ContainsAny(w.Text, "\r\n") && !strings.HasPrefix(name, "@")
	}, Unknown, "could override the request's method")
}
