package hookcmd

import (
	"flag"
	"fmt"
	"os"

	"marchas/internal/cmd/cli"
	"marchas/internal/setup/doctor"
	"marchas/internal/sys/console"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
)

func setUpDoctor(flags *flag.FlagSet) cli.Runner {
	asJSON := flags.Bool("json", false, "print the findings as JSON")
	return func(env *cli.Env) error {
		if err := env.Operands(0, 0); err != nil {
			return err
		}
		cwd, err := os.Getwd()
		if err != nil {
			return err
		}
		ctx, stop := proc.Interruptible()
		defer stop()
		findings := doctor.Examine(ctx, cwd)
		problems := doctor.Problems(findings)
		if *asJSON {
			err = env.JSON(map[string]any{"ok": problems == 0, "checks": findings})
		} else {
			printFindings(env, findings, problems)
		}
		if err == nil && problems > 0 {
			return cli.Status(cli.ExitFailure)
		}
		return err
	}
}

func printFindings(env *cli.Env, findings []doctor.Finding, problems int) {
	styles := map[doctor.Status]console.Style{doctor.OK: console.Green, doctor.Note: console.Yellow, doctor.Problem: console.Red}
	for _, f := range findings {
		status := console.Paint(env.Stdout, styles[f.Status], fmt.Sprintf("%-7s", f.Status))
		env.Printf("%s  %-7s  %s\n", status, f.Check, text.Line(f.Detail))
		if f.Fix != "" {
			env.Printf("%18sfix: %s\n", "", text.Line(f.Fix))
		}
	}
	if problems == 0 {
		env.Printf("\nNo problems.\n")
	} else {
		env.Printf("\n%s.\n", text.Count(problems, "problem"))
	}
}
