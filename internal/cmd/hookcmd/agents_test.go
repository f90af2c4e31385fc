package hookcmd

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"marchas/internal/sys/testenv"
)

const agentSamples = "../../agent/agentfile/testdata/samples"

func runAgents(args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	status = Program().Run(append([]string{"agents"}, args...), nil, &out, &errs)
	return out.String(), errs.String(), status
}

func TestEveryAgentSampleLoadsAsExpected(t *testing.T) {
	type object = map[string]any
	var expected []object
	var got struct{ Agents, Errors, Warnings []object }
	stdout, stderr, status := runAgents("--json", agentSamples)
	if json.Unmarshal([]byte(testenv.Read(t, agentSamples+"/expected.json")), &expected) != nil ||
		json.Unmarshal([]byte(stdout), &got) != nil || stderr != "" || status != 0 {
		t.Fatalf("status %d: %s%s", status, stdout, stderr)
	}
	all := slices.Concat(got.Agents, got.Errors)
	if len(all) != len(expected) {
		t.Errorf("got %d agents and errors, want %d", len(all), len(expected))
	}
	for _, want := range expected {
		at := slices.IndexFunc(all, func(o object) bool { return o["file"] == want["file"] })
		if at < 0 {
			t.Errorf("%s is missing", want["file"])
			continue
		}
		for key, value := range want {
			actual, present := all[at][key]
			ok := present && reflect.DeepEqual(actual, value)
			if field := map[string]string{"description_contains": "description", "error_mentions": "message"}[key]; field != "" {
				whole, isText := all[at][field].(string)
				ok = isText && strings.Contains(whole, value.(string))
			}
			if !ok {
				t.Errorf("%s: want %s %v in %v", want["file"], key, value, all[at])
			}
		}
	}
}

func TestAgentsCommand(t *testing.T) {
	testenv.Home(t)
	project := testenv.Repo(t)
	testenv.Write(t, filepath.Join(project, ".pi/agents/red.md"), "---\nname: \"red\\e[31m\"\n---\n")
	testenv.Write(t, filepath.Join(project, ".pi/agents/bad.md"), "---\nthinking: lots\n---\n")
	testenv.Write(t, filepath.Join(project, "sub/file"), "")
	t.Chdir(filepath.Join(project, "sub"))

	stdout, stderr, _ := runAgents()
	if !strings.Contains(stdout, "planner") || !strings.Contains(stdout, `red\x1b[31m`) || !strings.Contains(stderr, "bad.md:2: thinking") {
		t.Errorf("the list: %s%s", stdout, stderr)
	}
	if stdout, _, _ = runAgents("--json", "."); strings.Join(strings.Fields(stdout), "") != `{"agents":[],"errors":[],"warnings":[]}` {
		t.Errorf("a folder with no agents: %s", stdout)
	}
	if _, stderr, status := runAgents("nowhere"); status != 1 || !strings.Contains(stderr, "nowhere is not a folder") {
		t.Errorf("a missing folder: %d %s", status, stderr)
	}
}
