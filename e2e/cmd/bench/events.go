package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"marchas/e2e/harness"
	"marchas/internal/guard/sandbox"
)

type fields = map[string]any

// A user has three sessions: "idle" in lazy, "planning" under the planner, and
// "running" in an unattended run.
type user struct {
	t harness.T
	w *harness.World
}

func newUser(t harness.T) user {
	u := user{t, harness.New(t)}
	u.w.Write(u.transcript(), "")
	u.w.Config("default_gear = \"medium\"\n\n[gears.proactive]\nmin_effort = \"xhigh\"\n")
	u.w.Write(".marchas.toml", "[verify]\ncommands = [\"true\"]\n")
	u.w.Git("add", ".")
	u.w.Git("commit", "--quiet", "--message", "Add the checks")
	for _, session := range []string{"idle", "planning", "running"} {
		u.expect(u.event("SessionStart", session, fields{"source": "startup"}), "")
	}
	u.expect(u.command("idle", "marcha", "lazy"), "lazy")
	u.expect(u.command("planning", "agent", "planner"), "planner")
	u.expect(u.bash("planning", "rm README.md"), `"deny"`)
	u.startRun()
	return u
}

func (u user) startRun() {
	phone := u.w.Phone()
	u.expect(u.command("running", "hwip-auto", "8h tidy up"), "")
	start := u.w.Command("hwip-auto", "tool", "hwip_start")
	start.Stdin = strings.NewReader(u.event("", "running", fields{"input": fields{"plan": "Tidy up."}}))
	if err := start.Start(); err != nil {
		u.t.Fatalf("%v", err)
	}
	phone.Press("Start")
	if err := start.Wait(); err != nil {
		u.t.Fatalf("hwip_start: %v", err)
	}
	u.w.Pipe(u.event("", "running", fields{"input": fields{"title": "Tidy up"}}), "hwip-auto", "tool", "hwip_unit")
	u.expect(u.bash("running", "git push --force"), `"deny"`)
}

func (u user) transcript() string { return u.w.Path("~/.claude/projects/project/transcript.jsonl") }

func (u user) event(name, session string, more fields) string {
	event := fields{"hook_event_name": name, "session_id": session, "cwd": u.w.Project, "transcript_path": u.transcript()}
	maps.Copy(event, more)
	data, err := json.Marshal(event)
	if err != nil {
		u.t.Fatalf("%v", err)
	}
	return string(data)
}

func (u user) command(session, name, args string) string {
	return u.event("Command", session, fields{"command": name, "args": args})
}

func (u user) call(session, tool string, input fields) string {
	return u.event("PreToolUse", session, fields{"tool_name": tool, "tool_input": input, "tool_use_id": "toolu_1", "permission_mode": "acceptEdits"})
}

func (u user) bash(session, command string) string {
	return u.call(session, "Bash", fields{"command": command})
}

func (u user) hook(name string, stdin func(int) string, want string) *process {
	return &process{name: name, w: u.w, line: []string{harness.Binary(u.t, "marchas-hook")}, stdin: stdin, want: want}
}

func (u user) expect(event, want string) { u.hook(event, fixed(event), want).verify(u.t, 0) }

const search = "git log --oneline -20 | grep -i fix && rg -n 'func main' cmd"

// everyday lists the events of ordinary work.
func (u user) everyday(prefix string) []*process {
	return []*process{
		u.hook(prefix+"`TurnStep`", fixed(u.event("TurnStep", "idle", fields{"model": "claude-opus-5-6", "effort": "high"})), `"medium"`),
		u.hook(prefix+"`PreToolUse`, idle", fixed(u.bash("idle", search)), ""),
		u.hook(prefix+"`PreToolUse`, read-only", fixed(u.bash("planning", search)), ""),
		u.hook(prefix+"`PreToolUse`, during a run", fixed(u.bash("running", search)), ""),
		u.hook(prefix+"`SessionStart`", func(round int) string {
			return u.event("SessionStart", fmt.Sprint("new-", round), fields{"source": "startup"})
		}, ""),
		u.hook(prefix+"`/marcha GEAR`", func(round int) string {
			return u.command("shifting", "marcha", []string{"lazy", "proactive"}[round%2])
		}, "Gear: "),
		u.hook(prefix+"`/agent NAME`", func(round int) string {
			return u.command("switching", "agent", []string{"planner", "build"}[round%2])
		}, `"band"`),
	}
}

func usualCases(t harness.T) []*process {
	u := newUser(t)
	launched := u.hook("`PreToolUse`, idle, through Claude Code's `hook.sh`", fixed(u.bash("idle", "ls")), "")
	launched.line = []string{"/bin/sh", harness.Plugin(t) + "/hosts/claude/hook.sh", "PreToolUse"}
	u.w.Setenv("CLAUDE_CODE_SESSION_ID", "idle")
	start := u.hook("`marchas-hook --version`", fixed(""), "marchas-hook")
	start.line = append(start.line, "--version")
	cases := slices.Concat([]*process{start}, u.everyday(""), []*process{launched})
	if sandbox.Support() != sandbox.None {
		announced := u.hook("`PreToolUse`, read-only, announced to Claude Code's shell prefix", fixed(u.bash("planning", search)), "")
		announced.env = []string{"CLAUDE_CODE_SHELL_PREFIX=/" + sandbox.PrefixName}
		cases = append(cases, announced)
	}
	for _, megabytes := range []int{1, 8} {
		content := strings.Repeat("\tfmt.Println(\"a line of code\")\n", megabytes<<20/31)
		event := u.call("running", "Write", fields{"file_path": u.w.Path("big.go"), "content": content})
		write := u.hook(fmt.Sprintf("`PreToolUse`, `Write` of %d MB during a run", megabytes), fixed(event), "")
		write.every = 5
		cases = append(cases, write)
	}
	if sandbox.Support() != sandbox.None {
		bare, barred := u.hook("`bash -c :`", fixed(""), ""), u.hook("`marchas-hook sandbox -c :`", fixed(""), "")
		bare.line, barred.line = []string{"/bin/bash", "-c", ":"}, append(barred.line, "sandbox", "-c", ":")
		cases = append(cases, bare, barred)
	}
	return cases
}

// heavyCases are the same events at ten times a heavy user's size.
func heavyCases(t harness.T) []*process {
	t.Logf("making 10,000 session records, 500 agent files, a 100 MB transcript and 200 tasks")
	u := newUser(t)
	record := u.w.Read("~/.local/state/marchas/sessions/idle.json")
	for i := range 10_000 {
		u.w.Write(fmt.Sprintf("~/.local/state/marchas/sessions/earlier-%d.json", i), record)
	}
	for i := range 500 {
		u.w.Write(fmt.Sprintf("~/.claude/agents/expert-%d.md", i), fmt.Sprintf(
			"---\nname: expert-%d\ndescription: Knows one corner of the code.\ntools: Read, Grep, Bash\n---\n%s", i, strings.Repeat("Be thorough and brief.\n", 100)))
	}
	line := `{"type":"user","message":{"role":"user","content":"` + strings.Repeat("words ", 157) + "\"}}\n"
	u.w.Write(u.transcript(), strings.Repeat(line, 100<<20/len(line)))
	for i := range 200 {
		u.w.Must("vx", "camp", fmt.Sprint("task-", i))
	}
	u.expect(u.command("switching", "agent", "expert-499"), "expert-499")
	cases := append(u.everyday("Heavy: "), u.hook("Heavy: `/agents`", fixed(u.command("idle", "agents", "")), "expert-"))
	for _, slow := range cases[len(cases)-2:] {
		slow.every = 5
	}
	return cases
}
