package hookcmd

import (
	"flag"
	"os"
	"path/filepath"

	"marchas/internal/cmd/cli"
	"marchas/internal/setup/bundle"
	"marchas/internal/setup/install"
	"marchas/internal/sys/proc"
)

func setupCommands() []cli.Command {
	return []cli.Command{{
		Name:    "install",
		Summary: "install or upgrade for this user, in each host found",
		Details: "Copies the plugin to ~/.local/share/marchas, links the programs into ~/.local/bin, and\n" +
			"registers the plugin with Claude Code and pi. The unpacked archive or checkout can then be deleted.",
		Example: "./marchas-hook install",
		Setup:   func(*flag.FlagSet) cli.Runner { return runInstall },
	}, {
		Name:    "uninstall",
		Args:    "[--purge]",
		Summary: "take out what install put in",
		Example: "marchas-hook uninstall\nmarchas-hook uninstall --purge",
		Setup:   setUpUninstall,
	}, {
		Name:    "doctor",
		Args:    "[--json]",
		Summary: "check the installation, and name the fix for each problem",
		Details: "Exits non-zero only for a problem. A note is about something optional.",
		Example: "marchas-hook doctor",
		Setup:   setUpDoctor,
	}, {
		Name:    "bundle",
		Args:    "[--check] DIR",
		Summary: "write a complete plugin folder, binaries included",
		Details: "DIR must be new, empty or an earlier bundle. Neither host's settings are touched.",
		Example: "marchas-hook bundle ~/marchas && claude --plugin-dir ~/marchas\nmarchas-hook bundle ~/marchas && pi -e ~/marchas",
		Setup:   setUpBundle,
	}}
}

func runInstall(env *cli.Env) error {
	if err := env.Operands(0, 0); err != nil {
		return err
	}
	from, err := ownFolder()
	if err != nil {
		return err
	}
	ctx, stop := proc.Interruptible()
	defer stop()
	return install.Install(ctx, env.Console, from, cli.CompletionScript)
}

func setUpUninstall(flags *flag.FlagSet) cli.Runner {
	purge := flags.Bool("purge", false, "also remove the config and the state")
	return func(env *cli.Env) error {
		if err := env.Operands(0, 0); err != nil {
			return err
		}
		ctx, stop := proc.Interruptible()
		defer stop()
		return install.Uninstall(ctx, env.Console, *purge)
	}
}

func setUpBundle(flags *flag.FlagSet) cli.Runner {
	check := flags.Bool("check", false, "write nothing; list the files in DIR that are not this build's")
	return func(env *cli.Env) error {
		if err := env.Operands(1, 1); err != nil {
			return err
		}
		if env.Args[0] == "" {
			return cli.Usagef("the folder's name is empty")
		}
		dir, err := filepath.Abs(env.Args[0])
		if err != nil {
			return err
		}
		if *check {
			return checkBundle(env, dir)
		}
		from, err := ownFolder()
		if err != nil {
			return err
		}
		if err := bundle.Write(dir, from); err != nil {
			return err
		}
		env.Printf("%s\n", dir)
		return nil
	}
}

func checkBundle(env *cli.Env, dir string) error {
	names, err := bundle.Differing(dir)
	if err != nil || len(names) == 0 {
		return err
	}
	for _, name := range names {
		env.Printf("%s\n", name)
	}
	return cli.Status(cli.ExitFailure)
}

// ownFolder is where the running binary and its two siblings are.
func ownFolder() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	return filepath.Dir(self), err
}
