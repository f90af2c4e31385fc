//go:build darwin || (linux && (amd64 || arm64))

package sandbox

import (
	"fmt"
	"os/exec"
	"strings"
)

// seatbelt is macOS's sandbox, which the program sandbox-exec applies.
// Nothing here needs macOS, so that the tests can give it a stand-in for that program.
type seatbelt struct {
	program string
	outputs []string // the files and terminals to which the command's output goes
}

// baseProfile is what every command may do. The last rule that matches wins.
// Paths come as parameters, so that no file name is read as part of a rule.
const baseProfile = `(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow file-read* sysctl-read user-preference-read ipc-posix-sem pseudo-tty)
(allow file-write* (subpath (param "TEMP")) (subpath (param "CACHE")))
(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow file-write-data file-ioctl (literal "/dev/ptmx") (literal "/dev/tty"))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind (local unix-socket (subpath (param "TEMP"))) (local unix-socket (subpath (param "CACHE"))))
(allow network-outbound (remote unix-socket (subpath (param "TEMP"))) (remote unix-socket (subpath (param "CACHE"))))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.PowerManagement.control")
  (global-name "com.apple.cfprefsd.daemon")
  (global-name "com.apple.cfprefsd.agent"))
; These two change a file through a descriptor that was opened for reading.
(deny system-fcntl (fcntl-command 80 110))
`

// networkProfile adds the network for an open command, with the services behind DNS and TLS.
const networkProfile = `(allow network-outbound network-inbound)
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow mach-lookup
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.SecurityServer")
  (global-name "com.apple.networkd")
  (global-name "com.apple.ocspd")
  (global-name "com.apple.trustd.agent")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.SystemConfiguration.configd"))
`

// arguments are those with which sandbox-exec runs a script under the job's profile.
func (s seatbelt) arguments(j job, shell, script string) []string {
	var profile strings.Builder
	profile.WriteString(baseProfile)
	if !j.Isolated {
		profile.WriteString(networkProfile)
	}
	args := []string{"-DTEMP=" + j.temp, "-DCACHE=" + j.cache}
	for i, output := range s.outputs {
		fmt.Fprintf(&profile, "(allow file-write-data file-ioctl (literal (param \"OUTPUT%d\")))\n", i)
		args = append(args, fmt.Sprintf("-DOUTPUT%d=%s", i, output))
	}
	if j.cwdFile != "" {
		profile.WriteString("(allow file-write* (literal (param \"CWD_FILE\")))\n")
		args = append(args, "-DCWD_FILE="+j.cwdFile)
	}
	return append(args, "-p", profile.String(), "--", shell, "-c", script)
}

// run tests the profile first, every time: whether it holds depends on the process
// that asks, since one sandbox cannot start inside another.
func (s seatbelt) run(j job) (int, error) {
	if err := s.selfTest(j); err != nil {
		return 0, fmt.Errorf("%w: %w", ErrSelfTest, err)
	}
	cmd := j.process(s.program, s.arguments(j, j.Shell, j.Script)...)
	cmd.Env = append(j.environment(false), "xcrun_db="+j.cache+"/xcrun_db") // or Apple's git and python3 complain of their cache
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	tidy()
	status := j.wait(cmd)
	j.explain(status, nil, false)
	return status, nil
}

// output runs a script of the self-test under the job's profile.
func (s seatbelt) output(j job, script string) string {
	cmd := exec.Command(s.program, s.arguments(j, "/bin/bash", script)...)
	cmd.Env = []string{"LC_ALL=C"}
	out, err := cmd.CombinedOutput()
	if len(out) == 0 && err != nil {
		return err.Error()
	}
	return string(out)
}
