package readonly

import (
	"strings"

	"marchas/internal/shell"
	"marchas/internal/shell/program"
)

// Opening a browser changes no file, so these rows are lenient about run-time words.
const (
	ghBrowser = "-w|--web"
	ghValues  = "--json= -q|--jq= -t|--template= -L|--limit= -S|--search= -l|--label= -A|--author= -a|--assignee= -s|--state= -b|--branch= -B= -H="
)

var ghSubcommands = []rule{
	{
		names: "pr", sub: []rule{{names: "view list ls status diff checks", runs: ghBrowser, options: ghValues}},
		changes: "create new edit merge close reopen comment review ready checkout co lock unlock update-branch revert",
	},
	{
		names: "issue", sub: []rule{{names: "view list ls status", runs: ghBrowser, options: ghValues}, {names: "develop", operands: never, unless: "-l|--list", closed: true, check: checkNoValues}},
		changes: "create new edit close reopen comment delete pin unpin transfer lock unlock",
	},
	{
		names: "run", changes: "rerun cancel delete download",
		sub: []rule{{names: "view", runs: ghBrowser, options: ghValues}, {names: "list ls watch"}},
	},
	{
		names: "repo", changes: "create clone fork edit delete rename archive unarchive sync",
		sub: []rule{
			{names: "view list ls", runs: ghBrowser, options: ghValues},
			{names: "license gitignore deploy-key autolink", sub: []rule{{names: "list ls view", runs: ghBrowser}}},
			{names: "set-default", operands: never, unless: "-v|--view", closed: true, check: checkNoValues},
		},
	},
	{
		names:   "release workflow gist label cache ruleset rs org secret variable ssh-key gpg-key alias extension ext config codespace agent-task",
		sub:     []rule{{names: "view list ls get check search", runs: ghBrowser, options: ghValues}},
		changes: "create edit delete upload download run enable disable clone set add install remove upgrade import",
	},
	{names: "project", sub: []rule{{names: "view list item-list field-list", runs: ghBrowser, options: ghValues}}},
	{names: "search", sub: []rule{{names: "code commits issues prs repos", runs: ghBrowser, options: ghValues}}},
	{names: "auth", sub: []rule{{names: "status token"}}, changes: "login logout refresh switch setup-git"},
	{names: "status version help completion"},
	{names: "browse", operands: never, unless: "-n|--no-browser", closed: true, options: "-b|--branch="},
	{names: "api", closed: true, check: checkGhAPI, options: program.GitHubAPIOptions},
}

func checkGhAPI(c *call) (f finding) {
	for _, unsure := range c.Unsure {
		f = f.or(c.doubt(unsure.Word, unsure.Chance))
	}
	request := program.GitHubAPI(c.words)
	switch {
	case request.HasBody && request.Queries != nil:
		return writes("sends a query that may be a mutation")
	case request.HasBody:
		return writes("sends a POST request, as it has fields and no -X GET")
	}
	return f.or(checkRequest(request))
}

func checkRequest(request program.Request) finding {
	if request.HasBody {
		return writes("sends data")
	}
	reads := func(method shell.Word) bool { return !program.Request{Methods: []shell.Word{method}}.Changes() }
	return each(request.Methods, reads, Writes, "is a request that can change things").or(checkHeaders(request.Headers))
}

func checkHeaders(headers []shell.Word) finding {
	return each(headers, func(w shell.Word) bool {
		name, _, ok := strings.Cut(w.Prefix, ":")
		return ok && !strings.Contains(strings.ToLower(name), "method") && !strings.ContainsAny(w.Text, "\r\n") && !strings.HasPrefix(name, "@")
	}, Unknown, "could override the request's method")
}
