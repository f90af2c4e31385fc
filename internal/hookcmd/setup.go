package hookcmd

import (
	"flag"
	"os"
	"path/filepath"

	"marchas/internal/bundle"
	"marchas/internal/cli"
)

func setupCommands() []cli.Command {
	return []cli.Command{{
		Name:    "bundle",
		Args:    "DIR",
		Summary: "write a complete plugin folder, binaries included",
		Details: "DIR must be new, empty or an earlier bundle. Neither host's settings are touched.",
		Example: "marchas-hook bundle ~/marchas && claude --plugin-dir ~/marchas\nmarchas-hook bundle ~/marchas && pi -e ~/marchas",
		Setup:   func(*flag.FlagSet) cli.Runner { return runBundle },
	}}
}

func runBundle(env *cli.Env) error {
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

// ownFolder is where the running binary and its two siblings are.
func ownFolder() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	return filepath.Dir(self), err
}
