package readonly

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/host/tool"
	"marchas/internal/shell"
)

// readingTools have no job of their own in package tool, and change no file.
// The calls that a skill, a subagent or pi's codemode makes are judged singly.
const readingTools = "enterplanmode exitplanmode skill toolsearch lsp structuredoutput reportfindings sendusermessage " +
	"taskoutput bashoutput taskstop killshell sleep schedulewakeup readnotifications listagents " +
	"listmcpresources listmcpresourcestool readmcpresource readmcpresourcetool readmcpresourcedir readmcpresourcedirtool " +
	"refreshmcptools waitformcpservers " +
	"codemode tool_search list_mcp_resources list_mcp_resource_templates read_mcp_resource " +
	"web_fetch code_search get_search_content structured_output"

// JudgeTool says what a tool call does. Only a shell command can be Unknown:
// any other tool that is not known to read counts as Writes.
func JudgeTool(call tool.Call, policy Policy) Verdict {
	refuse := func(why string) Verdict { return Verdict{Class: Writes, Part: call.Name, Why: why} }
	name := strings.ToLower(call.Name)
	denial := slices.IndexFunc(policy.Deny, func(entry string) bool { return deniesTool(entry, call) })
	switch {
	case denial >= 0:
		return Verdict{Class: Writes, Part: call.Name, Why: "is denied in the [readonly] settings", DeniedBy: policy.Deny[denial]}
	case call.Job.ChangesFiles():
		return refuse("changes files")
	case call.Job == tool.PowerShell:
		return refuse("runs PowerShell, whose commands cannot be judged")
	case call.Job == tool.Shell && call.Arg("ws") != "":
		return refuse("opens a network connection")
	case call.Job == tool.Shell:
		if policy.Dir == "" {
			policy.Dir = call.Cwd
		}
		return Judge(call.Command, policy)
	case name == "enterworktree" || (call.Job == tool.Delegate && call.Arg("isolation") != ""):
		return refuse("would create a worktree or a remote copy")
	case call.Job == tool.Delegate && call.Unguarded:
		return refuse("starts an agent that would not be held to read-only")
	case reads(call.Job) || shell.Among(name, readingTools) || namesTool(policy.Allow, name):
		return Verdict{}
	}
	verdict := refuse("is not known to be read-only (the person can name it under [readonly] allow)")
	verdict.Setting = allowLine(append(slices.Clip(policy.Allow), call.Name))
	return verdict
}

// deniesTool is namesTool for a deny entry, which may be spelled as another host spells it, or as people do:
// "web_fetch", "Web Fetch", "mcp:docs", "*delete*".
func deniesTool(entry string, call tool.Call) bool {
	plain := strings.NewReplacer("_", "", "-", "", " ", "", ":", "", "/", "", ".*", "*", ".", "", `"`, "", "'", "")
	entry = strings.Trim(commandOf(entry), "^$")
	name := strings.ToLower(call.Name)
	for _, entry := range alternatives(strings.ToLower(entry)) {
		want := plain.Replace(entry)
		matched, _ := path.Match(want, plain.Replace(name))
		parts := strings.Split(name, "__") // mcp, the server and the tool
		namesPart := len(parts) > 2 && slices.Contains([]string{"mcp", "mcp" + plain.Replace(parts[1]), plain.Replace(parts[1] + parts[2]), plain.Replace(parts[2])}, want)
		// "grep" and "find" are as likely to be meant as commands.
		namesJob := want == string(call.Job) || (want == "shell" && call.Job == tool.Shell)
		if want != "" && (matched || namesPart || (namesJob && !shell.Among(want, "grep find")) || namesTool([]string{entry}, name)) {
			return true
		}
	}
	return false
}

func reads(job tool.Job) bool {
	return slices.Contains([]tool.Job{tool.Read, tool.Grep, tool.Find, tool.WebFetch, tool.WebSearch, tool.Question, tool.Todo, tool.Delegate}, job)
}

// namesTool reports whether an entry is the tool's name, its MCP server's
// (mcp__docs), or the start of it followed by a star.
func namesTool(entries []string, name string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		entry = strings.ToLower(strings.TrimSpace(entry))
		if start, ok := strings.CutSuffix(entry, "*"); ok {
			return strings.HasPrefix(name, start)
		}
		namesServer := strings.HasPrefix(entry, "mcp__") && strings.Count(entry, "__") == 1
		return entry == name || (namesServer && strings.HasPrefix(name, entry+"__"))
	})
}
