package review

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"marchas/internal/vx/ship/headless"
)

const (
	clean   = `{"findings":[],"reviewed_paths":["a"],"risk_level":"low"}`
	finding = `{"file":"a","line":3,"severity":"error","action":"auto-fix","description":"d","failure_scenario":"s","sibling_sites":["b:1"]}`
)

func with(old, replacement string) string {
	return strings.Replace(clean, "[]", "["+strings.Replace(finding, old, replacement, 1)+"]", 1)
}

// answers maps each answer to a part of its error, or to "".
var answers = map[string]string{
	clean:                                  "",
	"\ufeff \r\n" + clean + "\r\n":         "",
	"```json\n" + clean + "\n```":          "",
	"```json " + clean + "```":             "",
	"Done.\n```\n" + clean + "\n```\nBye.": "",
	with("3", "null"):                      "",
	with(`["b:1"]`, `[{"file":"b"}]`):      "",
	with(`"d"`, "\"```\\n{}\""):            "",
	`{"pr_title":7,"pr_description":[],"more":1,` + clean[1:]: "",

	"":                                      "not a JSON object",
	"null":                                  "not a JSON object",
	"LGTM":                                  "not a JSON object",
	"[" + clean + "]":                       "not one JSON object",
	"{}":                                    "risk_level must",
	clean[:30]:                              "not valid JSON",
	with("", "") + clean:                    "more than one",
	clean + "\n" + clean[:30]:               "not valid JSON",
	clean + "\nBut: " + clean:               "not one JSON object",
	with("3", "3.5"):                        "whole number",
	with("3", `"3"`):                        "whole number",
	with("error", "Error"):                  "severity must",
	with("auto-fix", "ignore"):              "action must",
	with(`"d"`, `" "`):                      "not be empty",
	with("failure_", ""):                    "failure_scenario must",
	with(`["b:1"]`, `"b"`):                  "sibling_sites must",
	with(finding, `"all fine"`):             "must be an object",
	strings.Replace(clean, "[]", "null", 1): "findings must be a list",
	strings.Replace(clean, `["a"]`, "[1]", 1):                        "must be a string",
	strings.Replace(with("", ""), `"low"`, `"low","findings":[]`, 1): "repeat a key",
}

func TestParse(t *testing.T) {
	for answer, want := range answers {
		if _, err := Parse(answer); (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("Parse(%q): got %v, want %q", answer, err, want)
		}
	}
	got, _ := Parse(with("", ""))
	if want := (Verdict{Findings: []Finding{{"a", 3, "error", AutoFix, "d", "s", []string{"b:1"}}}, Reviewed: []string{"a"}, Risk: "low"}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if !json.Valid([]byte(Schema)) {
		t.Error("the schema is not JSON")
	}
}

// Whatever Parse accepts, a second decoder finds as many blocking findings in.
func FuzzParse(f *testing.F) {
	for answer := range answers {
		f.Add(answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		verdict, err := Parse(answer)
		if err != nil {
			return
		}
		object, _ := onlyObject(answer)
		var top map[string]json.RawMessage
		var findings []map[string]json.RawMessage
		if err := errors.Join(json.Unmarshal([]byte(object.Raw), &top), json.Unmarshal(top["findings"], &findings)); err != nil {
			t.Fatal(err)
		}
		blocking := 0
		for _, finding := range findings {
			var severity string
			if json.Unmarshal(finding["severity"], &severity) != nil || severity != Info {
				blocking++
			}
		}
		if len(verdict.Blocking()) != blocking || len(verdict.Findings) != len(findings) {
			t.Errorf("%d of %d findings block, but got %+v", blocking, len(findings), verdict)
		}
	})
}

func TestCovered(t *testing.T) {
	for _, row := range []struct {
		file, reviewed string
		want           bool
	}{
		{"a/b", "./a/b", true}, {"a/b", "/camp/a/b", true}, {"a\nb", "a\nb", true}, {"a\nb", `"a\nb"`, true},
		{"é", `"\303\251"`, true}, {"caf\xe9", `"caf\xe9"`, true}, {"caf\xe9", `caf\xe9`, true}, {"caf\xe9", "caf\ufffd", true},
		{"a/b", "a", false}, {"a/b", "b", false}, {"a/b", "*", false}, {"a/b", "A/B", false}, {"a/b", "/elsewhere/a/b", false},
	} {
		if err := covered(Change{Dir: "/camp", Files: []File{{Path: row.file}}}, []string{row.reviewed}); (err == nil) != row.want {
			t.Errorf("%q by %q: %v", row.file, row.reviewed, err)
		}
	}
}

func TestOnlyBadAnswersAreRetried(t *testing.T) {
	for failure, want := range map[error]int{headless.ErrMalformed: 3, errors.New("no credit"): 1, context.DeadlineExceeded: 1} {
		sessions := 0
		panel := Panel{Timeout: time.Hour, Progress: t.Logf, Ask: func(context.Context, headless.Request) (string, error) {
			sessions++
			return clean, failure
		}}
		if _, err := panel.Review(t.Context(), Change{}); err == nil || sessions != want {
			t.Errorf("%v: %d sessions, then %v", failure, sessions, err)
		}
	}
}
