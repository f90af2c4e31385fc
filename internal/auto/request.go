package auto

// Request is work that the hook hands to hwip-auto, because it needs git or the phone.
type Request struct {
	Kind    RequestKind `json:"kind"`
	Session string      `json:"session"`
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

// RequestKind tells requests apart.
type RequestKind string

// The kinds of request.
const (
	OnCommand    RequestKind = "command"
	OnTurnEnd    RequestKind = "turn-end"
	OnAPIError   RequestKind = "api-error"
	OnPermission RequestKind = "permission"
	OnOverdue    RequestKind = "overdue"
)

// Outcome is the answer to a request.
type Outcome struct {
	ToUser  string `json:"person,omitempty"` // for the person alone
	ToModel string `json:"model,omitempty"`  // for the model: the run's summary, why it goes on, or why it was denied
	Started bool   `json:"started,omitempty"`
	Allow   bool   `json:"allow,omitempty"`
}
