package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"
)

// Check is a job of GitHub Actions, unless Commit or Report is set.
type Check struct {
	Name string
	// Result is a conclusion or state, such as SUCCESS; empty is unfinished.
	Result  string
	Started time.Time
	// Commit makes it a commit status.
	Commit bool
	// Report makes it the check run of another app, with this summary.
	Report string
	// Event started its workflow; the default is pull_request.
	Event string
	// Log is what the job printed. Without one, its log has expired.
	Log string
	// MoreJobs says that its workflow goes on.
	MoreJobs bool
}

// jobsPerPull spaces the ids of jobs, so that an id gives the pull request and the check.
const jobsPerPull = 1_000_000

// rollup is the statusCheckRollup of pull request number, which is null without checks.
func (h *Hub) rollup(number int, p *Pull) any {
	if len(p.Checks) == 0 {
		return nil
	}
	var nodes []object
	for i, c := range p.Checks {
		node := c.describe(number*jobsPerPull + i)
		if h.state.FineGrained && !c.Commit {
			node = object{forbidden: true}
		}
		nodes = append(nodes, node)
	}
	return object{"state": p.checksState(), "contexts": connection(nodes)}
}

func (p *Pull) checksState() string {
	state := "SUCCESS"
	for _, c := range p.Checks {
		if c.Result == "" {
			state = "PENDING"
		} else if !slices.Contains([]string{"SUCCESS", "SKIPPED", "NEUTRAL"}, c.Result) {
			return "FAILURE"
		}
	}
	return state
}

func (c Check) describe(id int) object {
	started := cmp.Or(c.Started, someDay)
	if c.Commit {
		return object{"__typename": "StatusContext", "context": c.Name, "state": cmp.Or(c.Result, "PENDING"), "createdAt": started, "description": orNull(c.Report), "isRequired": false}
	}
	status, suiteStatus := "COMPLETED", "COMPLETED"
	if c.Result == "" {
		status = "IN_PROGRESS"
	}
	if c.Result == "" || c.MoreJobs {
		suiteStatus = "IN_PROGRESS"
	}
	suite := object{"status": suiteStatus}
	if c.Report == "" {
		suite["workflowRun"] = object{"event": cmp.Or(c.Event, "pull_request"), "workflow": object{"name": "CI"}}
	}
	return object{
		"__typename": "CheckRun", "databaseId": id, "name": c.Name, "status": status, "conclusion": orNull(c.Result), "startedAt": started,
		"detailsUrl": fmt.Sprint(URL, "/actions/runs/1/job/", id), "summary": orNull(c.Report), "checkSuite": suite, "isRequired": false,
	}
}

// logPath matches the API's address of a job's log, and the one that it redirects to.
var logPath = regexp.MustCompile(`^(/repos/` + Repo + `/actions/jobs|/stored)/(\d+)/logs$`)

// serveLog reports whether the request was for a job's log.
func (h *Hub) serveLog(w http.ResponseWriter, r *http.Request) bool {
	match := logPath.FindStringSubmatch(r.URL.Path)
	if match == nil {
		return false
	}
	id := numberOf(match[2])
	p, err := h.pull(id / jobsPerPull)
	switch i := id % jobsPerPull; {
	case err != nil || i >= len(p.Checks):
		reply(w, http.StatusNotFound, object{"message": "Not Found"})
	case p.Checks[i].Log == "":
		reply(w, http.StatusGone, object{"message": "Gone"})
	case match[1] != "/stored":
		http.Redirect(w, r, fmt.Sprintf("/stored/%d/logs", id), http.StatusFound)
	default:
		w.Header().Set("Content-Type", "text/plain")
		_, _ = fmt.Fprint(w, p.Checks[i].Log)
	}
	return true
}
