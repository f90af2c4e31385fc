package doctor

import (
	"strings"

	"marchas/internal/host"
)

const policyCheck = "policy"

// policyFindings names each of the organisation's settings that bears on marchas.
func policyFindings(h *host.Host, isLoaded bool) (findings []Finding) {
	policy := h.Policy()
	if len(policy.Files()) == 0 {
		return nil
	}
	report := func(status Status, setting, effect, fix string) {
		if setting != "" {
			findings = append(findings, Finding{policyCheck, status, setting + " " + effect, fix})
		}
	}
	const deploy = "ask your administrator to deploy marchas through managed enabledPlugins and extraKnownMarketplaces, or to lift that setting"
	if setting := policy.ForbidsPlugin(); setting != "" {
		report(Problem, setting, "keeps marchas from running in "+h.Title+": there are no gears, agents, guards or runs", "ask your administrator to lift that setting")
		return findings
	}
	report(Problem, policy.ForbidsModules(), "forbids plugin modules: effort and model are not rewritten, and there is no sandbox and no run", deploy)
	report(Problem, policy.ForbidsTools(), "forbids a run's tools, so /hwip-auto refuses to start", "ask your administrator to allow the tools of the plugin marchas")
	report(Problem, policy.PinsShellPrefix(), "keeps the sandbox out of the shell: only the command guard holds a read-only agent", "ask your administrator to lift that setting")
	report(Note, policy.ForbidsHooks(), "leaves the reviewer of vx ship without a shell", "")
	if !isLoaded {
		report(Problem, policy.LimitsMarketplaces(), "limits where plugins may come from, and "+h.Title+" does not load marchas", "ask your administrator to allow its marketplace, then "+runInstall)
		report(Note, policy.ForbidsSideloading(), "refuses --plugin-dir", runInstall)
	}
	if len(findings) == 0 {
		report(Note, strings.Join(policy.Files(), ", "), "manages "+h.Title+" and allows marchas; an agent can't replace the system prompt there", "")
	}
	return findings
}
