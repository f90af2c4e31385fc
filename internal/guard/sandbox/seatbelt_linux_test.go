//go:build amd64 || arm64

package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"marchas/internal/sys/testenv"
)

func TestMacOSRunsNothingUnlessItsSelfTestPasses(t *testing.T) {
	// Each stand-in for sandbox-exec has the shell in $1 and the script in $3.
	const start = "#!/bin/bash\ntemp=${1#-DTEMP=}\nwhile [ \"$1\" != -- ]; do shift; done; shift\n"
	const withoutSecondWrite, withoutPort = `${3/; echo x >*; (/; echo x >$temp/self-test; (}`, `${script%; (*}`
	for standIn, want := range map[string]string{
		"echo 'sandbox_apply: Operation not permitted' >&2; exit 71": "no program starts in it (sandbox_apply: Operation not permitted)",
		`exec "$@"`:             "a write outside its temporary folder went through",
		`exec $1 -c "${3%%;*}"`: "its temporary folder cannot be written",
		`exec $1 -c "` + withoutSecondWrite + `"`:                             "a port on this machine could be reached",
		`script=` + withoutSecondWrite + `; exec $1 -c "` + withoutPort + `"`: "",
	} {
		enter(t, false)
		program := filepath.Join(testenv.Dir(t), "sandbox-exec")
		if err := os.WriteFile(program, []byte(start+standIn), 0o700); err != nil {
			t.Fatal(err)
		}
		_, err := runJob(Command{Script: ": >ran", Isolated: true}, seatbelt{program: program}.run)
		_, notRun := os.Stat("ran")
		passed := err == nil && notRun == nil
		refused := errors.Is(err, ErrSelfTest) && strings.Contains(err.Error(), want) && notRun != nil
		if (want == "" && !passed) || (want != "" && !refused) {
			t.Errorf("%s: %v; the command: %v", standIn, err, notRun)
		}
	}
}

func TestTheMacOSProfileHoldsNoPath(t *testing.T) {
	const odd = `/odd") (allow default`
	for _, isolated := range []bool{false, true} {
		j := job{Command: Command{Isolated: isolated}, temp: odd, cache: odd, cwdFile: odd}
		args := seatbelt{outputs: []string{odd}}.arguments(j, "bash", "ls")
		profile := args[slices.Index(args, "-p")+1]
		if strings.Contains(profile, "odd") || strings.Count(profile, "(") != strings.Count(profile, ")") {
			t.Errorf("the profile is spoilt:\n%s", profile)
		}
		for _, rest := range strings.Split(profile, `(param "`)[1:] {
			if name, _, _ := strings.Cut(rest, `"`); !slices.Contains(args, "-D"+name+"="+odd) {
				t.Errorf("%s has no value", name)
			}
		}
		if hasNetwork := strings.Contains(profile, "network-inbound"); hasNetwork == isolated {
			t.Errorf("isolated %v:\n%s", isolated, profile)
		}
	}
}
