package host

import (
	"marchas/internal/host/effort"
	"marchas/internal/host/tool"
)

// editingKeys edit the prompt in every terminal host.
const editingKeys = "ctrl+a ctrl+b ctrl+c ctrl+d ctrl+e ctrl+f ctrl+g ctrl+h ctrl+i ctrl+j ctrl+k ctrl+l ctrl+m ctrl+n ctrl+o ctrl+p " +
	"ctrl+r ctrl+s ctrl+t ctrl+u ctrl+v ctrl+w ctrl+x ctrl+y ctrl+z ctrl+- ctrl+] ctrl+left ctrl+right ctrl+home ctrl+end " +
	"ctrl+backspace alt+b alt+d alt+f alt+y alt+left alt+right alt+up alt+down alt+enter alt+backspace "

// Claude is Claude Code.
var Claude = &Host{
	Name:                "claude",
	Title:               "Claude Code",
	SendsEvents:         true,
	CommandHooks:        true,
	EverydayTools:       []string{"Bash", "Read", "Grep", "Glob"},
	Efforts:             []effort.Level{effort.Low, effort.Medium, effort.High, effort.XHigh, effort.Max},
	RewritesModel:       true,
	GuardsSubagents:     true,
	SearchesInShell:     true,
	SandboxBy:           ShellPrefix,
	policy:              claudePolicy,
	ownSandbox:          claudeSandbox,
	RunsLoginShell:      true,
	ClearKeepsSelection: true,
	RelaysPermissions:   true,
	PlanMode:            PlanMode{Name: "plan", Tool: "ExitPlanMode", Folder: "plans", FreshStart: "Implement the following plan:"},
	memoryFolders:       claudeMemory,
	Variables: Variables{
		SessionID:   "CLAUDE_CODE_SESSION_ID",
		ProjectDir:  "CLAUDE_PROJECT_DIR",
		PID:         "CLAUDE_PID",
		Inside:      "CLAUDECODE",
		PluginRoot:  "CLAUDE_PLUGIN_ROOT",
		Attended:    "CLAUDE_CODE_SESSION_ATTENDED",
		ShellPrefix: "CLAUDE_CODE_SHELL_PREFIX",
	},
	EffortFlag: "--effort",
	PromptFlag: "--",
	SessionEnv: []string{
		"CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_PROJECT_DIR", "CLAUDE_PID",
	},
	userDir:     claudeDir,
	ProjectDir:  ".claude",
	PluginIndex: "plugins/installed_plugins.json",
	AgentDirs:   []string{"agents"},
	tools: map[string]tool.Job{
		"read": tool.Read, "notebookread": tool.Read, "grep": tool.Grep, "glob": tool.Find, "ls": tool.Find,
		"edit": tool.Edit, "multiedit": tool.Edit, "write": tool.Write, "notebookedit": tool.Notebook,
		"bash": tool.Shell, "powershell": tool.PowerShell,
		"monitor":  tool.Shell, // it runs a command line too
		"webfetch": tool.WebFetch, "websearch": tool.WebSearch,
		"agent": tool.Delegate, "task": tool.Delegate, "askuserquestion": tool.Question,
		"todowrite": tool.Todo, "todoread": tool.Todo,
		"taskcreate": tool.Todo, "taskupdate": tool.Todo, "tasklist": tool.Todo, "taskget": tool.Todo,
	},
	takenKeys: editingKeys + "ctrl+_ ctrl+enter ctrl+shift+b ctrl+shift+c alt+j alt+m alt+o alt+p alt+t alt+v alt+w",
}

// Pi is the pi coding agent.
var Pi = &Host{
	Name:             "pi",
	Title:            "pi",
	SendsEvents:      true,
	Efforts:          effort.All(),
	LiveSystemPrompt: true,
	LiveEffort:       true,
	SandboxBy:        Rewrite,
	Variables:        Variables{SessionID: "PI_SESSION_ID"},
	EffortFlag:       "--thinking",
	PromptFlag:       "--",
	SessionEnv:       []string{"PI_SESSION_ID", "PI_SESSION_FILE", "MARCHAS_PARENT_SESSION", "MARCHAS_BOUND_BY"},
	userDir:          piDir,
	toolPath:         piPath,
	ProjectDir:       ".pi",
	AgentDirs:        []string{"agents"},
	tools: map[string]tool.Job{
		"read": tool.Read, "grep": tool.Grep, "find": tool.Find, "ls": tool.Find,
		"edit": tool.Edit, "write": tool.Write, "bash": tool.Shell, "powershell": tool.PowerShell,
		// The rest come from its popular extensions.
		"fetch_content": tool.WebFetch, "web_search": tool.WebSearch, "todo": tool.Todo,
		"delegate": tool.Delegate, "bg_wait": tool.Delegate, "contact_supervisor": tool.Delegate,
		"get_subagent_result": tool.Delegate, "steer_subagent": tool.Delegate,
		"question": tool.Question, "questionnaire": tool.Question, "ask_user": tool.Question, "ask_user_question": tool.Question,
	},
	takenKeys: editingKeys + "ctrl+up ctrl+down ctrl+pageup ctrl+pagedown ctrl+alt+] ctrl+shift+p ctrl+shift+o ctrl+shift+f " +
		"ctrl+shift+g ctrl+shift+up ctrl+shift+down alt+delete",
}

// Opencode has no adapter: marchas reads its agent files, and can have it review a task.
var Opencode = &Host{
	Name:       "opencode",
	Title:      "opencode",
	PromptFlag: "--prompt",
	userDir:    opencodeDir,
	ProjectDir: ".opencode",
	AgentDirs:  []string{"agent", "agents"},
	tools: map[string]tool.Job{
		"read": tool.Read, "grep": tool.Grep, "glob": tool.Find, "list": tool.Find,
		"edit": tool.Edit, "patch": tool.Edit, "apply_patch": tool.Edit, "write": tool.Write, "bash": tool.Shell,
		"webfetch": tool.WebFetch, "websearch": tool.WebSearch, "task": tool.Delegate, "question": tool.Question,
		"todowrite": tool.Todo, "todoread": tool.Todo,
	},
}
