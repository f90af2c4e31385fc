package runner

import (
	"fmt"

	"marchas/internal/auto"
	"marchas/internal/risk"
	"marchas/internal/risk/survey"
	"marchas/internal/tool"
)

func judge(run *auto.Run, command string) risk.Finding {
	return risk.Judge(tool.Bash(command), survey.Scope(run.Root, run.Protected, nil))
}

// grantable spares the person a question whose yes the hook would not honour.
func grantable(run *auto.Run, command string) error {
	if finding := judge(run, command); finding.Verdict == risk.Never {
		return fmt.Errorf("no tap can allow this during a run: %s", finding.Reason)
	}
	return nil
}

// harmless refuses a proposed check that would need a tap: silence accepts the
// opening question, and the verifier runs past the hook.
func harmless(run *auto.Run, command string) error {
	if finding := judge(run, command); finding.Verdict != risk.Fine {
		return fmt.Errorf("%s, so it can't be part of the verifier", finding.Reason)
	}
	return nil
}
