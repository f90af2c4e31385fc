// Package facts is all that the hook's deciders may read from outside the event and the session's record.
//
// Each fact is a function, so that an event reads only what it needs and a test can decide with no disk.
// None of them changes anything.
package facts

import (
	"cmp"
	"os"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"marchas/internal/agent/agentfile"
	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/config"
	"marchas/internal/git/checkout"
	"marchas/internal/guard/sandbox"
	"marchas/internal/guard/unattended"
	"marchas/internal/guard/unattended/survey"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
	"marchas/internal/hook/usage"
	"marchas/internal/host"
	"marchas/internal/phone/local"
	"marchas/internal/sys/money"
	"marchas/internal/sys/paths"
	"marchas/internal/vx/task"
)

// Facts is the world as one event sees it.
type Facts struct {
	Home string
	// Root is the top folder of the event's checkout; outside git, the event's folder itself.
	Root     func() string
	Settings func() Settings
	ReadOnly func() config.ReadOnly
	Agents   func() agentfile.Catalog

	// SameFile reports whether two paths lead to one file, as they may through a link.
	SameFile func(a, b string) bool

	// These are of any session, since a fork reads its parent's.
	Record             func(session.ID) (session.Record, error)
	HasRestrictionFile func(session.ID) bool
	Expiry             func(session.ID) (session.Ended, error)
	AgentPrompt        func(session.ID) (session.AgentPrompt, error)
	Plan               func(session.ID) (session.Plan, error)

	// Handover is what the session before this one in the host's process left.
	Handover func() (session.Ended, error)
	// Parent is the session that the host names as this one's origin, or "".
	Parent         func() session.ID
	TranscriptTags func() ([]session.Tag, error)

	// Usage is the session's. UsageSince, from a first day on, and SpentToday are all sessions'.
	Usage      func() ([]usage.Row, error)
	UsageSince func(first string) ([]usage.Row, error)
	SpentToday func() money.Dollars

	// MemoryFolders are where the host has the model keep notes on the project.
	MemoryFolders func() []string

	// Policy is what the organisation imposes on the host.
	Policy func() host.Policy
	// PlanHook names a file with someone else's hook that could approve a plan, or is "".
	PlanHook func() string

	// SandboxLevel is how much of the sandbox this system can enforce.
	SandboxLevel func() sandbox.Level
	// PrefixHidden says whether the host's own sandbox would keep our shell prefix from starting.
	PrefixHidden func() (host.Hiding, bool)

	InRun func() bool
	// RunGear is the gear that the session's run wants for its present attempt, or "".
	RunGear  func() string
	RunScope func(*auto.Run) unattended.Scope
	// VxProject is the project that holds a folder.
	VxProject func(dir string) (*task.Project, error)
}

// OnDisk returns the facts as this machine has them.
func OnDisk(ev *event.Common, now time.Time) *Facts {
	root := sync.OnceValue(func() string { return RootOf(ev.Cwd) })
	return &Facts{
		Home:     paths.Home(),
		Root:     root,
		SameFile: paths.Same,
		Settings: sync.OnceValue(func() Settings { return loadSettings(ev.Cwd, root) }),
		ReadOnly: sync.OnceValue(func() config.ReadOnly { return loadReadOnly(ev, root()) }),
		Agents: sync.OnceValue(func() agentfile.Catalog {
			return agentfile.Load(agentfile.Search{Host: ev.Host, Cwd: ev.Cwd, Trusted: !ev.Untrusted})
		}),

		Record:             session.ID.Load,
		HasRestrictionFile: session.ID.HasRestrictionFile,
		Expiry:             func(id session.ID) (session.Ended, error) { return id.Expiry().Load() },
		AgentPrompt:        func(id session.ID) (session.AgentPrompt, error) { return id.AgentPrompt().Load() },
		Plan:               func(id session.ID) (session.Plan, error) { return id.Plan().Load() },

		Handover:       func() (session.Ended, error) { return session.Handover(ev.HostPID, ev.ProjectDir).Load() },
		Parent:         func() session.ID { return parentOf(ev.Conversation) },
		TranscriptTags: func() ([]session.Tag, error) { return session.TranscriptTags(ev.Conversation.Transcript) },

		Usage:      sync.OnceValues(func() ([]usage.Row, error) { return usage.OfSession(ev.SessionID) }),
		UsageSince: usage.Since,
		SpentToday: sync.OnceValue(func() money.Dollars { return usage.Today(now) }),

		MemoryFolders: func() []string {
			return ev.Host.MemoryFolders(mainCheckoutOf(ev.ProjectDir), ev.Conversation.Transcript)
		},

		Policy:   sync.OnceValue(ev.Host.Policy),
		PlanHook: func() string { return ev.Host.PlanHook(ev.ProjectDir) },

		SandboxLevel: sync.OnceValue(sandbox.Support),
		PrefixHidden: sync.OnceValues(func() (host.Hiding, bool) { return prefixHidden(ev) }),

		InRun:     func() bool { return ledger.Live(ev.SessionID) },
		RunGear:   func() string { return runGear(ev.SessionID) },
		RunScope:  scopeOf,
		VxProject: task.Find,
	}
}

// RootOf is the top folder of the checkout that holds dir; outside git, dir itself.
func RootOf(dir string) string {
	found, _ := checkout.Find(dir)
	return cmp.Or(found.Root, dir)
}

// mainCheckoutOf is the top folder of the main checkout, which a repository's worktrees share; outside git, dir itself.
func mainCheckoutOf(dir string) string {
	if found, inGit := checkout.Find(dir); inGit {
		return cmp.Or(found.Main(), found.Root)
	}
	return dir
}

// loadReadOnly counts the file of the folder where the session started too, which a cd must not shed.
func loadReadOnly(ev *event.Common, root string) config.ReadOnly {
	if ev.ProjectDir == ev.Cwd || ev.ProjectDir == root {
		return config.LoadReadOnly(root)
	}
	return config.LoadReadOnly(root, RootOf(ev.ProjectDir))
}

func prefixHidden(ev *event.Common) (host.Hiding, bool) {
	own := ev.Host.OwnSandbox(cmp.Or(ev.ProjectDir, ev.Cwd))
	if own.OnIn == "" {
		return host.Hiding{}, false
	}
	return own.Hides(sandbox.PrefixNeeds()...)
}

// parentOf reads the id in the header of the parent's file, where the host names only that.
func parentOf(conversation event.Conversation) session.ID {
	if conversation.ParentID != "" {
		return session.ID(conversation.ParentID)
	}
	file, err := os.Open(conversation.ParentFile)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	header := make([]byte, 4<<10)
	n, _ := file.Read(header)
	return session.ID(gjson.GetBytes(header[:n], "id").Str)
}

func runGear(sessionID string) string {
	run, err := ledger.Load(sessionID)
	if err != nil {
		return "" // the run's own deciders tell of one that can't be read
	}
	return run.Gear()
}

func scopeOf(run *auto.Run) unattended.Scope {
	scope := survey.Scope(run.Root, run.Protected, ledger.Guarded(run), local.Dirs())
	scope.Branch = run.Branch
	return scope
}
