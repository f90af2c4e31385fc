package cli

import (
	"flag"
	"fmt"
	"strings"

	"marchas/internal/sys/text"
)

func (p Program) help() string {
	var rows [][]string
	for _, c := range p.Commands {
		if !c.Hidden {
			rows = append(rows, []string{"", c.Name, c.Summary})
		}
	}
	return fmt.Sprintf("%s: %s\n\nUsage:\n  %[1]s COMMAND [ARGS]\n  %[1]s COMMAND --help\n  %[1]s --version\n%[3]s\nCommands:\n%[4]s%[5]s",
		p.Name, p.Summary, paragraphs(p.Details), text.Columns(rows), examples(p.Example))
}

func paragraphs(details string) string {
	if details == "" {
		return ""
	}
	return "\n" + strings.TrimSpace(details) + "\n"
}

func (c Command) synopsis(program string) string {
	return strings.TrimSpace(program + " " + c.Name + " " + c.Args)
}

func (c Command) help(program string, flags *flag.FlagSet) string {
	help := fmt.Sprintf("%s %s: %s\n\nUsage:\n  %s\n", program, c.Name, c.Summary, c.synopsis(program)) + paragraphs(c.Details)
	var rows [][]string
	flags.VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		if f.DefValue != "" && f.DefValue != "false" && f.DefValue != "0" && f.DefValue != "0s" {
			usage += " (default " + f.DefValue + ")"
		}
		rows = append(rows, []string{"", strings.TrimSpace(Spelling(f) + " " + strings.ToUpper(value)), usage})
	})
	if len(rows) > 0 {
		help += "\nFlags:\n" + text.Columns(rows)
	}
	return help + examples(c.Example)
}

// Spelling is a flag as the help shows it: -c or --json.
func Spelling(f *flag.Flag) string {
	if len(f.Name) == 1 {
		return "-" + f.Name
	}
	return "--" + f.Name
}

func examples(lines string) string {
	return "\nExample:\n  " + strings.ReplaceAll(strings.TrimSpace(lines), "\n", "\n  ") + "\n"
}
