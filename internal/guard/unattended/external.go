package unattended

import (
	"slices"
	"strings"

	"marchas/internal/host/tool"
	"marchas/internal/shell"
)

// The words by which a tool's name tells what it does.
const (
	readingVerbs = "get list search read find fetch view show describe lookup query count check inspect browse download resolve " +
		"retrieve status diff log explain analyze preview validate whoami"
	outwardVerbs = "send post publish deploy push merge release reply comment invite share notify email tweet upload submit forward " +
		"pay charge refund transfer purchase approve broadcast dispatch promote rollback fork drop truncate purge destroy terminate"
	changingVerbs = "create add update edit set write put patch delete remove close cancel archive move rename assign apply " +
		"trigger insert upsert append save schedule transition revoke grant restart scale"
	// localWords name servers and tools that work on this machine.
	localWords = "filesystem fs ide lsp editor serena memory todo todos thinking playwright puppeteer browser devtools chrome jupyter notebook"
	// serviceWords name services on which anything but a read is seen by others.
	serviceWords = "github gitlab bitbucket slack discord teams telegram whatsapp gmail mail outlook calendar jira atlassian confluence " +
		"linear notion asana trello stripe twilio sendgrid vercel netlify cloudflare heroku aws gcp azure kubernetes k8s supabase " +
		"salesforce hubspot zendesk pagerduty zapier"
)

// external judges an MCP tool, or an extension's, by how its name and arguments look.
func (j *judge) external(call tool.Call) {
	name := call.Name
	if name == "mcp" { // pi's adapter has one tool that calls the others
		name = "mcp:" + call.Arg("server") + "/" + call.Arg("tool")
		j.subject = name
	}
	server, action := splitToolName(name)
	if tool.RunTool(name) != "" || (call.Job == tool.Other && !strings.ContainsAny(name, "_:")) {
		return // the run's own tools, and the host's
	}
	parts := nameWords(action)
	all := append(nameWords(server), parts...)
	if slices.Contains(all, "hwip") {
		j.never("reaches the phone past the run's ledger; use the run's own hwip_ask or hwip_notify")
	}
	verb := firstAmong(parts, readingVerbs+" "+outwardVerbs+" "+changingVerbs)
	if at := slices.IndexFunc(parts, func(part string) bool { return shell.Among(part, "and or") }); at > 0 && shell.Among(verb, readingVerbs) {
		if second := firstAmong(parts[at+1:min(at+2, len(parts))], outwardVerbs+" "+changingVerbs); second != "" {
			verb = second // find_and_delete
		}
	}
	isLocal := firstAmong(all, localWords) != ""
	isService := firstAmong(all, serviceWords) != ""
	path := ""
	for _, key := range [...]string{"path", "file_path", "source", "destination"} {
		if value := call.Arg(key); value != "" && !isService {
			path = j.toolPath(value)
			if j.touch(path); verb != "" && !shell.Among(verb, readingVerbs) {
				j.write(path)
			}
		}
	}

	queryIsSQL := firstAmong(all, "sql query postgres mysql sqlite db database") != "" && verb != "search"
	onlyLists := verb == "" && strings.HasSuffix(action, "s") // a plural alone, as in pull_requests
	switch {
	case destroysData(call.Arg("sql")), queryIsSQL && destroysData(call.Arg("query")):
		j.grant("deletes data or drops a schema")
	case firstAmong(all, "git") != "" && len(parts) > 0 && parts[len(parts)-1] == "commit" && verb == "":
		j.never(commits)
	case shell.Among(verb, readingVerbs), isLocal && !isService, len(parts) == 0:
	case shell.Among(verb, outwardVerbs), isService && !onlyLists,
		verb != "" && path == "" && strings.HasPrefix(name, "mcp"):
		j.grant("looks as if it changes something outside this machine")
	}
}

func firstAmong(parts []string, list string) string {
	for _, part := range parts {
		if shell.Among(part, list) {
			return part
		}
	}
	return ""
}

// splitToolName reads mcp__server__tool, mcp:server/tool and a bare name.
func splitToolName(name string) (server, action string) {
	if at := strings.LastIndex(name, "__"); at >= 0 {
		return name[:at], name[at+2:]
	}
	at := strings.LastIndexAny(name, "/:")
	return name[:at+1], name[at+1:]
}
