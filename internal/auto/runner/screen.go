package runner

import (
	"fmt"

	"marchas/internal/auto"
	"marchas/internal/guard/unattended"
	"marchas/internal/guard/unattended/survey"
	"marchas/internal/host/tool"
	"marchas/internal/phone/local"
)

func judge(run *auto.Run, command string) unattended.Finding {
	return unattended.Judge(tool.Bash(command), survey.Scope(run.Root, run.Protected, unattended.PreExisting{}, local.Dirs()))
}

// grantable spares the person a question whose yes the hook would not honour.
func grantable(run *auto.Run, command string) error {
	if finding := judge(run, command); finding.Verdict == unattended.Never {
		return fmt.Errorf("no tap can allow this during a run: %s", finding.Reason)
	}
	return nil
}

// harmless refuses a proposed check that would need a tap: silence accepts the
// opening question, and the verifier runs past the hook.
func harmless(run *auto.Run, command string) error {
	if finding := judge(run, command); finding.Verdict != unattended.Fine {
		return fmt.Errorf("%s, so it can't be part of the verifier", finding.Reason)
	}
	return nil
}
