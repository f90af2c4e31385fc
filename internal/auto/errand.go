package auto

// Errand is work that the hook hands to hwip-auto, because it needs git or the phone.
type Errand struct {
	Kind    ErrandKind `json:"kind"`
	Session string     `json:"session"`
	// Text is the command's arguments, the API's error, or the action that the host prompts for.
	Text string `json:"text,omitempty"`

	Cwd      string `json:"cwd,omitempty"`
	Project  string `json:"project,omitempty"`
	Mode     string `json:"mode,omitempty"`      // the host's permission mode
	ReadOnly string `json:"read_only,omitempty"` // the active agent, if it is read-only

	Tool       string `json:"tool,omitempty"`
	Agent      string `json:"agent,omitempty"`
	Background bool   `json:"background,omitempty"`
}

// ErrandKind tells errands apart.
type ErrandKind string

// The kinds of errand.
const (
	OnCommand    ErrandKind = "command"
	OnTurnEnd    ErrandKind = "turn-end"
	OnAPIError   ErrandKind = "api-error"
	OnPermission ErrandKind = "permission"
	OnOverdue    ErrandKind = "overdue"
)

// Outcome is the answer to an errand.
type Outcome struct {
	Person  string `json:"person,omitempty"` // for the person alone
	Model   string `json:"model,omitempty"`  // for the model: its brief, why it goes on, or why it was denied
	Started bool   `json:"started,omitempty"`
	Allow   bool   `json:"allow,omitempty"`
}
