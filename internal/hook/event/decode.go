package event

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"marchas/internal/hook/module"
	"marchas/internal/host"
	"marchas/internal/host/effort"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

func decode(o object, getenv Getenv) (Event, error) {
	if err := o.requireText("hook_event_name", "session_id"); err != nil {
		return nil, err
	}
	if err := store.CheckID(o.text("session_id")); err != nil {
		return nil, fmt.Errorf("the event's session_id: %w", err)
	}
	ev := typed(decodeCommon(o, getenv), o)
	switch ev.(type) {
	case *Command, *Step, *Prompt, *SessionStart:
		return ev, checkStrictly(o, ev.Shared().Host)
	}
	return ev, nil // a guard must get to judge whatever it can
}

func checkStrictly(o object, h *host.Host) error {
	if err := o.optionalText("cwd", "host", "command", "args", "prompt"); err != nil {
		return err
	}
	if !h.SendsEvents {
		known := host.Names(func(h *host.Host) bool { return h.SendsEvents })
		return fmt.Errorf("the event's host must be %s, and is %q", text.Or(known), text.Cut(h.Name, 40))
	}
	return nil
}

// typed gives an event its type, and the fields that only that type has.
func typed(c Common, o object) Event {
	switch c.Name {
	// Claude Code's command hooks send these, and pi's adapter imitates them.
	case "SessionStart":
		c.BeforeWork = c.Conversation.Source != Compaction
		return &SessionStart{c}
	case "SessionEnd":
		return &SessionEnd{c, Source(o.text("reason"))}
	case "UserPromptSubmit":
		c.BeforeWork = true
		return decodePrompt(c, o)
	case "PreCompact":
		return &PreCompact{c}
	case "PreToolUse":
		return new(decodeToolCall(c, o))
	case "PermissionRequest":
		return &PermissionRequest{decodeToolCall(c, o)}
	case "PostToolUse":
		if call := decodeToolCall(c, o); call.ProposesPlan() {
			return &PlanAccepted{c, cmp.Or(o["tool_response"].Get("plan").Str, call.Call.Arg("plan"))}
		}
	case "SubagentStart":
		return &SubagentStart{c}
	case "SubagentStop":
		return &SubagentStop{c}
	case "Stop":
		return &Stop{c, len(o["background_tasks"].Array()) > 0, o.text("last_assistant_message")}
	case "StopFailure":
		return &StopFailure{c, failureReason(o)}

	// Only the adapters send these.
	case "ModuleStart":
		return &ModuleStart{c}
	case "TurnStep":
		return &Step{c, o.flag("routed")}
	case "Command":
		c.BeforeWork, c.HooksOnly = true, false
		name := strings.ToLower(strings.Trim(o.text("command"), "/ "))
		return decodeCommand(c, o, Slash{name, strings.TrimSpace(o.text("args"))})
	case "CommandOutput":
		output := strings.TrimPrefix(o.text("text"), "<local-command-stdout>")
		return &CommandOutput{c, strings.TrimSuffix(output, "</local-command-stdout>")}
	case "SessionLoad":
		c.BeforeWork = true
		return &SessionLoad{c, o.flag("swapped")}
	case "ToolList":
		return &ToolList{Common: c, Tools: o.list("tools"), Active: o.list("active"), ListsActive: o.has("active"), Missing: o.text("missing")}
	case "ToolHints":
		return &ToolHints{c, o.list("read_only"), o.list("others"), o.flag("all")}
	case "Usage":
		return decodeUsage(c, o)
	case "SideRequest":
		return &SideRequest{c}
	case "Attachment":
		if on, known := map[string]bool{"ultra_effort_enter": true, "ultra_effort_exit": false}[o.text("type")]; known {
			return &Ultracode{c, on}
		}
	case "TurnStart":
		return &TurnStart{c, o.text("text")}
	case "PlanFile":
		return &PlanFile{c, o.text("path")}
	case "PlanAnswered":
		return &PlanAnswered{c}
	case "Autonomy":
		return &Autonomy{c}
	case "Interrupt":
		return &Interrupt{c}
	case "TurnEnd":
		return &TurnEnd{c}
	case "Refresh":
		return &Refresh{c, o.flag("tell")}
	case "Typed":
		return &Typed{Prompt{c, o.text("prompt")}}
	case "TurnOver":
		return &TurnOver{c}
	case "DialogOver":
		return &DialogOver{c}
	case "Rejoin":
		return &Rejoin{c}
	}
	return &c
}

func decodeCommon(o object, getenv Getenv) Common {
	// Only the event's own host is asked: a pi that was started from inside Claude Code inherits its variables.
	h := host.Named(o.text("host"))
	c := Common{
		Name:           o.text("hook_event_name"),
		SessionID:      o.text("session_id"),
		Host:           h,
		Cwd:            o.text("cwd"),
		Untrusted:      o.flag("untrusted"),
		AgentID:        o.text("agent_id"),
		AgentType:      o.text("agent_type"),
		FromAdapter:    o.flag("adapter"),
		Attended:       getenv(h.Variables.Attended) != "0",
		OnScreen:       o.flag("screen"),
		Autonomous:     o.flag("autonomous"),
		PermissionMode: o.text("permission_mode"),
		Selection:      decodeSelection(o),
		Conversation:   decodeConversation(o),
		Env:            decodeEnvironment(h, getenv),
	}
	if c.Cwd == "" {
		c.Cwd, _ = os.Getwd() // without one, nothing that depends on a folder applies
	}
	c.Env.ShellSetup = o.flag("shell_setup")
	c.ProjectDir = cmp.Or(getenv(h.Variables.ProjectDir), c.Cwd)
	if o.has("can_ask") {
		c.Attended = o.flag("can_ask")
	}
	pid := getenv(h.Variables.PID)
	c.HostPID, _ = strconv.Atoi(cmp.Or(o["pid"].Raw, pid))

	c.HasAdapter, c.Managed = c.FromAdapter, o.flag("managed")
	if !c.FromAdapter && pid != "" {
		c.HasAdapter, c.Managed = moduleOf(pid, getenv)
	}
	c.HooksOnly = getenv(h.Variables.PluginRoot) != "" && !c.HasAdapter
	isFirst := c.Name == "SessionStart" && c.Conversation.Source != Compaction && c.Conversation.Source != Cleared
	c.AdapterMayCome = c.HooksOnly && pid != "" && isFirst
	c.ByPerson = originIsPerson(o) && !c.InSubagent() && !fromOwnShell(c.SessionID, getenv)
	return c
}

// moduleOf says whether Claude Code's process has loaded the module. A module that
// announces itself in a variable does so with the process's id, which a nested session does not share.
func moduleOf(pid string, getenv Getenv) (loaded, managed bool) {
	id, _ := strconv.Atoi(pid) // what is no number has no note
	loaded, managed = module.Noted(id)
	if pid == getenv("MARCHAS_MODULE") {
		return true, managed || pid == getenv("MARCHAS_MANAGED")
	}
	return loaded, managed
}

// originIsPerson takes Claude Code's own words for where a command came from too.
func originIsPerson(o object) bool {
	origin := cmp.Or(o["origin"].Get("kind").Str, o.text("origin"), o.text("source"))
	return slices.Contains([]string{"", "user", "composer", "bridge", "sdk"}, origin)
}

// fromOwnShell reports whether the event was piped from the shell tool of the very session that it names.
// Every host is asked, since the model writes such an event and could name any.
func fromOwnShell(sessionID string, getenv Getenv) bool {
	return slices.ContainsFunc(host.All(), func(h *host.Host) bool {
		// A host with command hooks gives them the session's id too.
		inShell := !h.CommandHooks || (getenv(h.Variables.Inside) != "" && getenv(h.Variables.PluginRoot) == "")
		return inShell && getenv(h.Variables.SessionID) == sessionID
	})
}

func decodeEnvironment(h *host.Host, getenv Getenv) Environment {
	debug := getenv("MARCHAS_DEBUG")
	env := Environment{
		Gear:        strings.TrimSpace(getenv(GearVariable)),
		Agent:       strings.TrimSpace(getenv(AgentVariable)),
		Debug:       debug != "" && debug != "0",
		ShellPrefix: getenv(h.Variables.ShellPrefix),
		InsideHost:  getenv(h.Variables.Inside) != "",
		TmuxPane:    getenv("TMUX_PANE"),
	}
	if h.RunsLoginShell {
		env.LoginShell = getenv("SHELL")
	}
	return env
}

func decodeSelection(o object) Selection {
	s := Selection{Model: o.text("model"), NamesEffort: o.has("effort"), Models: o.list("models"), LockedModels: o.list("locked_models")}
	s.Effort, _ = effort.Parse(o.text("effort"))
	s.Virtual = o.flag("virtual")
	for _, name := range o.list("levels") {
		if level, ok := effort.Parse(name); ok && !slices.Contains(s.Levels, level) {
			s.Levels = append(s.Levels, level)
		}
	}
	return s
}

func decodeConversation(o object) Conversation {
	return Conversation{
		Source:       Source(o.text("source")),
		Underway:     o.flag("underway"),
		Tags:         o.list("marks"),
		ListsTags:    o.has("marks"),
		Transcript:   o.text("transcript_path"),
		ParentID:     o.text("parent_session_id"),
		ParentFile:   o.text("parent_session_file"),
		StartAgent:   o.text("start_agent"),
		UnsavedAgent: o.text("unsaved_agent"),
	}
}

// decodePrompt returns a Command for a prompt that is one. Where an adapter runs, it takes the person's
// plain spelling itself, so such a prompt is someone else's text.
func decodePrompt(c Common, o object) Event {
	prompt := o.text("prompt")
	namesThePlugin := c.Host.CommandHooks && strings.HasPrefix(prompt, "/"+pluginPrefix)
	if slash, ours := ParseSlash(prompt); ours && (!c.HasAdapter || namesThePlugin) {
		c.HeldBack = true
		return decodeCommand(c, o, slash)
	}
	return &Prompt{c, prompt}
}

func decodeCommand(c Common, o object, slash Slash) *Command {
	return &Command{
		Common: c, Slash: slash, ToolsRefused: o.text("tools_refused"),
		Busy: o.flag("busy"), Picker: o.flag("picker"), Pending: o.flag("pending"), Cache: decodeCache(o),
	}
}

func decodeToolCall(c Common, o object) ToolCall {
	input := o["tool_input"]
	call := c.Host.Call(o.text("tool_name"), c.Cwd)
	call.Input = func(name string) string { return input.Get(gjson.Escape(name)).String() }
	input.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "command":
			call.Command = value.Str
		case "file_path", "notebook_path", "path":
			call.Path = c.Host.ToolPath(value.Str)
		}
		return true
	})
	return ToolCall{Common: c, Call: call, Input: func() string { return input.Get(`@pretty:{"sortKeys":true}|@ugly`).Raw }}
}

func failureReason(o object) string {
	words, details := o.text("last_assistant_message"), o.text("error_details")
	if !strings.Contains(words, details) {
		words += " " + details
	}
	return cmp.Or(strings.TrimSpace(words), o.text("error"), "no reason given")
}
