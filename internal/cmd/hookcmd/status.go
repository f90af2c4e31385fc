package hookcmd

import (
	"cmp"
	"errors"
	"flag"
	"os"
	"slices"

	"marchas/internal/cmd/cli"
	"marchas/internal/config"
	"marchas/internal/config/activation"
	"marchas/internal/hook"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
	"marchas/internal/host"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
	"marchas/internal/sys/version"
)

const sessionsShown = 10

func statusCommand() cli.Command {
	return cli.Command{
		Name:    "status",
		Args:    "[SESSION] [--json | --line]",
		Summary: "show the gears on offer and how the latest sessions stand",
		Details: "With --line, it reads Claude Code's status-line JSON from stdin and prints that session's band.",
		Example: "marchas-hook status\nmarchas-hook status --line",
		Setup: func(flags *flag.FlagSet) cli.Runner {
			asJSON := flags.Bool("json", false, "print JSON")
			asLine := flags.Bool("line", false, "print one session's band, for a status line")
			return func(env *cli.Env) error {
				if err := env.Operands(0, 1); err != nil {
					return err
				}
				if *asJSON && *asLine {
					return cli.Usagef("give --json or --line, not both")
				}
				if *asLine {
					return statusLine(env)
				}
				report, err := gatherStatus(env)
				if err == nil && *asJSON {
					return env.JSON(report)
				}
				if err == nil {
					report.print(env)
				}
				return err
			}
		},
	}
}

func statusLine(env *cli.Env) error {
	var id string
	if len(env.Args) > 0 {
		id = env.Args[0]
	} else if !console.IsTerminal(env.Stdin) {
		id = event.SessionIn(env.Stdin) // without input, the variables may name it
	}
	if id = cmp.Or(id, host.CallingSession()); id == "" {
		return hint.Add(errors.New("no session is named"), "give its id, or use this command as Claude Code's statusLine")
	}
	if err := store.CheckID(id); err != nil {
		return err
	}
	env.Printf("%s\n", hook.StatusLine(session.ID(id)))
	return nil
}

type statusReport struct {
	Version  string           `json:"version"`
	Config   string           `json:"config"`
	State    string           `json:"state"`
	GearsOff string           `json:"gears_off,omitempty"` // why, in this folder
	Gears    []gearStatus     `json:"gears"`
	Sessions []hook.Status    `json:"sessions"`
	Problems []config.Problem `json:"problems"`
}

type gearStatus struct {
	Name              string `json:"name"`
	MinEffort         string `json:"min_effort,omitempty"`
	MaxEffort         string `json:"max_effort,omitempty"`
	Model             string `json:"model,omitempty"`
	SubagentMaxEffort string `json:"subagent_max_effort,omitempty"`
	SubagentModel     string `json:"subagent_model,omitempty"`
	Default           bool   `json:"default"`
	bounds            string
}

func gatherStatus(env *cli.Env) (statusReport, error) {
	cwd, _ := os.Getwd() // without one, no repository's settings apply
	user, _ := config.LoadUser()
	report := statusReport{
		Version: version.Number, Config: config.UserPath(), State: paths.State(), GearsOff: activation.Obstacle(user.Activation, cwd),
		Sessions: []hook.Status{}, Problems: append([]config.Problem{}, hook.ConfigProblems(cwd)...),
	}
	gears := user.GearSet()
	for _, g := range gears {
		report.Gears = append(report.Gears, gearStatus{
			Name: g.Name, MinEffort: string(g.Min), MaxEffort: string(g.Max), Model: g.Model,
			SubagentMaxEffort: string(g.SubagentMax), SubagentModel: g.SubagentModel,
			Default: g.Name == gears.Get(user.DefaultGear).Name, bounds: g.Bounds(),
		})
	}
	ids, err := sessionsToShow(env.Args)
	for _, id := range ids {
		if status, err := hook.StatusOf(id); err != nil {
			env.Warn("%v", err)
		} else {
			report.Sessions = append(report.Sessions, status)
		}
	}
	return report, err
}

func sessionsToShow(named []string) ([]session.ID, error) {
	if len(named) > 0 {
		id := session.ID(named[0])
		if !id.Valid() || id.LastUsed() == 0 {
			return nil, hint.Add(errors.New("there is no record of session "+text.Cut(named[0], 60)), "%s status lists the latest", name)
		}
		return []session.ID{id}, nil
	}
	ids, err := session.All()
	used := make(map[session.ID]int64, len(ids))
	for _, id := range ids {
		used[id] = id.LastUsed()
	}
	slices.SortStableFunc(ids, func(a, b session.ID) int { return cmp.Compare(used[b], used[a]) })
	return ids[:min(len(ids), sessionsShown)], err
}

func (r statusReport) print(env *cli.Env) {
	for _, problem := range r.Problems {
		env.Warn("%s", problem)
	}
	rows := [][]string{{"version", r.Version}, {"config", text.Line(r.Config)}, {"state", text.Line(r.State)}, nil}
	for _, g := range r.Gears {
		if g.Default {
			g.bounds += "; new sessions start here"
		}
		rows = append(rows, []string{g.Name, g.bounds})
	}
	env.Printf("%s\n", text.Columns(rows))
	if r.GearsOff != "" {
		env.Printf("Gears are off in this folder: %s.\n\n", r.GearsOff)
	}
	if len(r.Sessions) == 0 {
		env.Printf("No sessions yet. Type /marcha in Claude Code or pi.\n")
		return
	}
	rows = [][]string{{"session", "host", "gear", "agent", "folder"}}
	for _, s := range r.Sessions {
		rows = append(rows, []string{s.SessionID, text.Line(s.Host), s.Gear, cmp.Or(text.Line(s.Agent), "-"), text.Line(s.Cwd)})
	}
	env.Printf("%s", text.Columns(rows))
}
