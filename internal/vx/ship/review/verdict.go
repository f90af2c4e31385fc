package review

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"marchas/internal/sys/text"
)

// Schema is the form of a reviewer's answer. The pull request's fields have no
// type here, because a bad one must not fail a review.
const Schema = `{"type":"object","required":["findings","reviewed_paths","risk_level"],"properties":{` +
	`"findings":{"type":"array","items":{"type":"object","required":["file","severity","action","description"],"properties":{` +
	`"file":{"type":"string"},"line":{"type":["integer","null"]},` +
	`"severity":{"enum":["error","warning","info"]},"action":{"enum":["ask-user","auto-fix","no-op"]},` +
	`"description":{"type":"string"},"failure_scenario":{"type":["string","null"]},` +
	`"sibling_sites":{"type":["array","null"],"description":"strings, each FILE:LINE"}}}},` +
	`"reviewed_paths":{"type":"array","items":{"type":"string"}},"risk_level":{"enum":["low","medium","high"]},` +
	`"pr_title":{"description":"a string"},"pr_description":{"description":"a string"}}}`

// The values of a finding's Severity and Action that something depends on.
const (
	Warning = "warning"
	Info    = "info"
	AskUser = "ask-user"
	AutoFix = "auto-fix"
)

// Finding is one kind of defect. Its texts are the reviewer's, and untrusted.
type Finding struct {
	File        string   `json:"file"`
	Line        int      `json:"line"`
	Severity    string   `json:"severity"`
	Action      string   `json:"action"`
	Description string   `json:"description"`
	Scenario    string   `json:"failure_scenario"`
	Siblings    []string `json:"sibling_sites"`
}

// Blocks reports whether the finding stops a ship.
func (f Finding) Blocks() bool { return f.Severity != Info }

// Place is FILE:LINE, or FILE if there is no line.
func (f Finding) Place() string {
	if f.Line <= 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// Verdict is a valid answer.
type Verdict struct {
	Findings []Finding
	Reviewed []string
	Risk     string
	// Title and What are empty unless the reviewer gave strings.
	Title, What string
}

// Blocking returns the errors and warnings.
func (v Verdict) Blocking() []Finding {
	return slices.DeleteFunc(slices.Clone(v.Findings), func(f Finding) bool { return !f.Blocks() })
}

// answerLimit is far more than any model writes in one answer.
const answerLimit = 4 << 20

// Parse reads an answer: one JSON object that fits [Schema], bare or fenced,
// with or without prose around it. The error says what is wrong.
func Parse(answer string) (Verdict, error) {
	root, err := onlyObject(answer)
	if err != nil {
		return Verdict{}, err
	}
	r := &reader{}
	top := r.object("the answer", root)
	v := Verdict{Risk: r.oneOf("risk_level", top["risk_level"], "low", "medium", "high"), Title: top["pr_title"].Str, What: top["pr_description"].Str}
	for _, path := range r.list("reviewed_paths", top["reviewed_paths"]) {
		v.Reviewed = append(v.Reviewed, r.text("each of reviewed_paths", path))
	}
	for i, item := range r.list("findings", top["findings"]) {
		v.Findings = append(v.Findings, r.finding(fmt.Sprintf("findings[%d]", i), item))
	}
	if r.err != nil {
		return Verdict{}, r.err
	}
	return v, nil
}

// onlyObject refuses to choose between two objects: one may be an example, or
// a quotation from the change, and the other the real verdict.
func onlyObject(answer string) (gjson.Result, error) {
	if len(answer) > answerLimit {
		return gjson.Result{}, errors.New("the answer is too long")
	}
	var found []json.RawMessage
	for rest := strings.TrimPrefix(answer, "\ufeff"); rest != ""; {
		line := strings.TrimPrefix(strings.TrimLeft(rest, " \t`"), "json")
		if !strings.HasPrefix(strings.TrimLeft(line, " "), "{") {
			var prose string
			if prose, rest, _ = strings.Cut(rest, "\n"); strings.Contains(prose, `"findings"`) {
				return gjson.Result{}, errors.New("the answer is not one JSON object on lines of its own")
			}
			continue
		}
		var value json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(line))
		if err := decoder.Decode(&value); err != nil {
			return gjson.Result{}, fmt.Errorf("the answer is not valid JSON: %w", err)
		}
		found, rest = append(found, value), line[decoder.InputOffset():]
	}
	switch len(found) {
	case 0:
		return gjson.Result{}, errors.New("the answer is not a JSON object")
	case 1:
		return gjson.ParseBytes(found[0]), nil
	}
	return gjson.Result{}, errors.New("the answer holds more than one JSON object")
}

// reader keeps the first way in which a value fails the schema.
type reader struct{ err error }

func (r *reader) require(ok bool, name, rule string) {
	if !ok && r.err == nil {
		r.err = fmt.Errorf("%s must %s", name, rule)
	}
}

func (r *reader) object(name string, value gjson.Result) map[string]gjson.Result {
	r.require(value.IsObject(), name, "be an object")
	fields := map[string]gjson.Result{}
	for key, field := range value.ForEach {
		r.require(!fields[key.Str].Exists(), name, "not repeat a key") // a second "findings" could hide the first
		fields[key.Str] = field
	}
	return fields
}

func (r *reader) list(name string, value gjson.Result) []gjson.Result {
	r.require(value.IsArray(), name, "be a list")
	return value.Array()
}

func (r *reader) text(name string, value gjson.Result) string {
	r.require(value.Type == gjson.String, name, "be a string")
	return value.Str
}

func (r *reader) oneOf(name string, value gjson.Result, choices ...string) string {
	r.require(slices.Contains(choices, value.Str), name, "be "+text.Or(choices))
	return value.Str
}

func (r *reader) finding(name string, value gjson.Result) Finding {
	fields := r.object(name, value)
	f := Finding{
		File:        r.text(name+".file", fields["file"]),
		Line:        int(fields["line"].Int()),
		Severity:    r.oneOf(name+".severity", fields["severity"], "error", Warning, Info),
		Action:      r.oneOf(name+".action", fields["action"], AskUser, AutoFix, "no-op"),
		Description: r.text(name+".description", fields["description"]),
	}
	line := fields["line"]
	whole := line.Type == gjson.Number && line.Num == float64(f.Line)
	r.require(line.Type == gjson.Null || whole, name+".line", "be a whole number")
	r.require(strings.TrimSpace(f.Description) != "", name+".description", "not be empty")
	if scenario := fields["failure_scenario"]; (f.Blocks() && !scenario.Exists()) || scenario.Type != gjson.Null {
		f.Scenario = r.text(name+".failure_scenario", scenario)
	}
	if sites := fields["sibling_sites"]; sites.Type != gjson.Null {
		for _, site := range r.list(name+".sibling_sites", sites) {
			if file := site.Get("file"); site.IsObject() && file.Exists() {
				f.Siblings = append(f.Siblings, Finding{File: file.String(), Line: int(site.Get("line").Int())}.Place())
			} else {
				f.Siblings = append(f.Siblings, site.String())
			}
		}
	}
	return f
}
