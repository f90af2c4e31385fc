package headless

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"marchas/internal/sys/proc"
)

// opencode2 drives opencode from version 2 on, which has other flags and keys, and the same output.
type opencode2 struct{ opencode }

// opencodeDriver asks the program for its version, since both have the same name.
func opencodeDriver(ctx context.Context, program string) driver {
	result, err := proc.Output(ctx, proc.Call{Program: program, Args: []string{"--version"}, Limit: time.Minute})
	// Version 1 prints a bare number. That of a later one would not tell, since previews are 0.0.0.
	if err == nil && strings.HasPrefix(result.Stdout, "opencode") {
		return opencode2{}
	}
	return opencode{}
}

func (opencode2) prepare(a Agent, r Request, scratch string) (launch, error) {
	config := opencodeLogin("providers", "policies")
	// The effort is a part of the model's name, so the default model must be spelled out for it.
	configured, _ := config["model"].(string)
	model := a.model
	if named, _, _ := strings.Cut(cmp.Or(a.model, configured), "#"); named != "" && a.effort != "" {
		model = named + "#" + a.effort
	} else if a.effort != "" {
		a.warn("opencode takes an effort only with a model, so it runs at its own default")
	}
	// Without --standalone, its background service would do the work, with none of our settings.
	l := launch{dir: r.Dir, args: slices.Concat(
		[]string{"run", "--standalone", "--format", "json", "--title", opencodeAgent, "--agent", opencodeAgent}, option("--model", model),
	)}
	// The last rule that matches wins.
	rules := slices.Concat(rulesFor("*", "deny", "*"), rulesFor("read", "allow", "*"), rulesFor("grep", "allow", "*"), rulesFor("glob", "allow", "*"))
	if r.Edit {
		rules = slices.Concat(rules, rulesFor("edit", "allow", "*"), rulesFor("shell", "allow", "*"), rulesFor("shell", "deny", "gh *", "vx *"))
	} else {
		rules = slices.Concat(rules, rulesFor("external_directory", "allow", r.Dir+"/*"),
			rulesFor("shell", "allow", "git *", "cd *", "ls*", "cat *", "head*", "tail*", "wc*", "grep *"))
		if err := l.guardShell(a, r, scratch, config); err != nil {
			return l, err
		}
	}
	maps.Copy(config, object{"share": "disabled", "snapshots": false, "lsp": false, "formatter": false,
		"agents": object{opencodeAgent: object{"mode": "primary", "system": systemPrompt, "permissions": rules}}})
	// Its logins are in its database, so the session has to be saved there too, until it ends.
	l.env = append(l.env, "OPENCODE_CONFIG_PROJECT_DISABLE=1")
	l.forget = func(events []gjson.Result) []string {
		if len(events) == 0 || !events[0].Get("sessionID").Exists() {
			return nil
		}
		return []string{"session", "delete", "--standalone", events[0].Get("sessionID").String()}
	}
	return l, l.configure(config)
}

func rulesFor(action, effect string, resources ...string) (rules []object) {
	for _, resource := range resources {
		rules = append(rules, object{"action": action, "resource": resource, "effect": effect})
	}
	return rules
}
