package hookcmd

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/agent/agentfile"
	"marchas/internal/cmd/cli"
	"marchas/internal/config"
	"marchas/internal/host"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
)

func agentCommands() []cli.Command {
	return []cli.Command{{
		Name:    "agents",
		Args:    "[--json] [--host HOST] [DIR]",
		Summary: "list the agents, and what is wrong with their files",
		Details: `Without DIR it reads the bundled agents, yours, and those of the project that
holds the current folder. With DIR it reads that folder alone, and names each
file from there. A broken file is reported with its line, and the others load.`,
		Example:    "marchas-hook agents\nmarchas-hook agents --json .claude/agents",
		FlagValues: map[string][]string{"host": host.Names(func(h *host.Host) bool { return h.SendsEvents })},
		Setup: func(flags *flag.FlagSet) cli.Runner {
			asJSON := flags.Bool("json", false, "print the agents, errors and warnings as one JSON object")
			hostName := flags.String("host", host.Claude.Name, "the `host` whose own folder wins a tie: claude or pi")
			return func(env *cli.Env) error {
				catalog, err := findAgents(env, host.Named(*hostName))
				if err != nil {
					return err
				}
				if *asJSON {
					return env.JSON(agentsReport(catalog))
				}
				listAgents(env, catalog)
				return nil
			}
		},
	}}
}

func findAgents(env *cli.Env, own *host.Host) (agentfile.Catalog, error) {
	if err := env.Operands(0, 1); err != nil {
		return agentfile.Catalog{}, err
	}
	if !own.SendsEvents {
		return agentfile.Catalog{}, cli.Usagef("unknown host %q; use claude or pi", own.Name)
	}
	if len(env.Args) == 0 {
		return agentfile.Load(agentfile.Search{Host: own, Cwd: ".", Trusted: true}), nil
	}
	dir := env.Args[0]
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return agentfile.Catalog{}, hint.Add(fmt.Errorf("%s is not a folder", dir), "name the folder that holds the agent files, such as .claude/agents")
	}
	catalog := agentfile.LoadDir(dir)
	shorten := func(file *string) {
		if relative, err := filepath.Rel(dir, *file); err == nil {
			*file = filepath.ToSlash(relative)
		}
	}
	for i := range catalog.Agents {
		shorten(&catalog.Agents[i].File)
	}
	for _, problems := range [][]config.Problem{catalog.Errors, catalog.Warnings} {
		for i := range problems {
			shorten(&problems[i].File)
		}
	}
	return catalog, nil
}

type agentReport struct {
	File        string       `json:"file"`
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Aliases     []string     `json:"aliases"`
	Model       *string      `json:"model"`
	Thinking    *string      `json:"thinking"`
	Tools       []string     `json:"tools"` // null without an allowlist
	ReadOnly    bool         `json:"read_only"`
	Advertise   bool         `json:"advertise"`
	Source      agent.Source `json:"source"`
	Shortcuts   []string     `json:"shortcuts"`
	Denied      []string     `json:"denied_tools"`
	Unenforced  []string     `json:"unenforced"`
}

func agentsReport(catalog agentfile.Catalog) any {
	orNull := func(s string) *string {
		if s == "" {
			return nil
		}
		return &s
	}
	reports := make([]agentReport, len(catalog.Agents))
	for i, a := range catalog.Agents {
		reports[i] = agentReport{
			File: a.File, Name: a.Name, Description: a.Description, Aliases: append([]string{}, a.Aliases...),
			Model: orNull(a.Model), Thinking: orNull(string(a.Effort)), ReadOnly: a.ReadOnly, Advertise: a.Advertise,
			Source: a.Source, Shortcuts: append([]string{}, a.Shortcuts...), Denied: []string{}, Unenforced: append([]string{}, a.Unenforced...),
		}
		for _, limits := range a.Limits {
			if limits.Allowlist && reports[i].Tools == nil {
				reports[i].Tools = append([]string{}, limits.Allow...)
			}
			reports[i].Denied = append(reports[i].Denied, limits.Deny...)
		}
	}
	return struct {
		Agents   []agentReport    `json:"agents"`
		Errors   []config.Problem `json:"errors"`
		Warnings []config.Problem `json:"warnings"`
	}{reports, append([]config.Problem{}, catalog.Errors...), append([]config.Problem{}, catalog.Warnings...)}
}

func listAgents(env *cli.Env, catalog agentfile.Catalog) {
	rows := [][]string{{"NAME", "ROLE", "MODEL", "THINKING", "KEYS", "FILE"}}
	for _, a := range catalog.Agents {
		role, file := "all tools", text.Line(a.File)
		if a.ReadOnly {
			role = "read-only"
		} else if a.Role().Restricts() {
			role = "limited"
		}
		if a.Source == agent.Bundled {
			file = "(bundled)"
		}
		keys := strings.Join(a.Shortcuts, ",")
		rows = append(rows, []string{a.Name, role, cmp.Or(a.Model, "-"), cmp.Or(string(a.Effort), "-"), cmp.Or(keys, "-"), file})
	}
	if len(catalog.Agents) == 0 {
		env.Progress("no agent was found")
	} else {
		env.Printf("%s\n", strings.TrimSuffix(text.Columns(rows), "\n"))
	}
	for _, problem := range catalog.Warnings {
		env.Warn("%s", problem)
	}
	for _, problem := range catalog.Errors {
		env.Progress("error: %s", problem)
	}
}
