package headless

import (
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"marchas/internal/sys/testenv"
)

func TestAnswers(t *testing.T) {
	piSays := func(reason, text string) string {
		return `{"type":"message_end","message":{"role":"assistant","stopReason":"` + reason + `","errorMessage":"overloaded","content":[{"type":"thinking"},{"type":"text","text":"` + text + `"}]}}` + "\n"
	}
	step := func(reason, text string) string {
		return `{"type":"step_start"}` + "\n" + `{"type":"text","part":{"text":"` + text + `"}}` + "\n" + `{"type":"step_finish","part":{"reason":"` + reason + `"}}` + "\n"
	}
	const textThenReminder = `{"type":"assistant","message":{"content":[{"type":"text","text":"{1}"}]}},{"type":"user"},`
	for _, row := range []struct {
		driver    driver
		out, want string
	}{
		{claude{}, "{\n\"type\":\"result\",\"result\":\"x\",\"structured_output\":{\"a\":1}\n}", `{"a":1}`},
		{claude{}, `[{"type":"system"},{"type":"result","result":"prose"}]`, "prose"},
		{claude{}, `[` + textThenReminder + `{"type":"result","result":"As I said."}]`, "{1}"},
		{claude{}, `[` + textThenReminder + `{"type":"result","result":"{2}"}]`, "{2}"},
		{claude{}, `[` + textThenReminder + `{"type":"assistant","message":{"content":[{"type":"tool_use"}]}},{"type":"result","result":"Hm."}]`, "Hm."},
		{claude{}, `{"type":"result","subtype":"success","is_error":true,"result":"API Error","structured_output":{}}`, "failed: API Error"},
		{claude{}, `{"type":"result","subtype":"error_max_turns","is_error":true,"errors":["turn limit"]}`, "failed: turn limit"},
		{claude{}, `{"type":"result","subtype":"error_max_structured_output_retries","is_error":true}`, "malformed"},
		{claude{}, "not JSON", "malformed"},
		{pi{}, "noise\n" + piSays("error", "") + piSays("stop", "last") + `{"type":"agent_settled"}`, "last"},
		{pi{}, piSays("stop", "early") + piSays("error", "{}"), "failed: overloaded"},
		{pi{}, piSays("length", "{}"), "malformed"},
		{pi{}, "", "malformed"},
		{opencode{}, step("tool-calls", "first") + step("stop", "last"), "last"},
		{opencode{}, step("stop", "{}") + `{"type":"error","error":{"data":{"message":"no model"}}}`, "failed: no model"},
		{opencode{}, step("stop", "{}") + `{"type":"step_start"}`, "malformed"},
		{opencode{}, step("length", "{}"), "malformed"},
	} {
		got, err := row.driver.answer(events([]byte(row.out)))
		if errors.Is(err, ErrMalformed) {
			got = "malformed"
		} else if err != nil {
			got = "failed: " + err.Error()
		}
		if got != row.want {
			t.Errorf("%T on %s: got %q, want %q", row.driver, row.out, got, row.want)
		}
	}
}

func TestOtherModel(t *testing.T) {
	said := events([]byte(`[{"type":"message_end","message":{"provider":"fake","model":"full"}},{"type":"agent_end"}]`))
	for named, want := range map[string]string{"": "", "full": "", "Fake/Full": "", "fake/full:high": "", "ful": "fake/full", "other/full": "fake/full", "fuller": "fake/full"} {
		if got := otherModel(named, said); got != want {
			t.Errorf("%q: got %q, want %q", named, got, want)
		}
	}
}

func TestOnlyTheLoginIsCarriedOver(t *testing.T) {
	home := testenv.Home(t)
	testenv.Write(t, filepath.Join(home, ".claude", "settings.json"), "\ufeff"+`{"apiKeyHelper":"key.sh","hooks":{},"effortLevel":"low",
		"permissions":{"allow":["Bash"],"deny":["Read(.env)","Bash(git *)"]},
		"env":{"https_proxy":"p","CLAUDE_CODE_USE_BEDROCK":1,"MARCHAS_GEAR":"lazy","CLAUDE_CODE_EFFORT_LEVEL":"low"}}`)
	want := object{"apiKeyHelper": "key.sh", "permissions": object{"deny": []string{"Read(.env)"}}, "env": object{"https_proxy": "p", "CLAUDE_CODE_USE_BEDROCK": "1"}}
	if got := claudeLogin(); !reflect.DeepEqual(got, want) {
		t.Errorf("claude: %v", got)
	}

	folder := filepath.Join(home, ".config", "opencode")
	testenv.Write(t, filepath.Join(folder, "opencode.jsonc"), strings.Join([]string{
		`{ // mine`, `"model":"a/b","plugin":["x"],"instructions":["y"],"provider":{"a":{"key":"{file:./key}"}},}`}, "\r\n"))
	t.Setenv("OPENCODE_CONFIG_CONTENT", `{"model":"a/c","mcp":{},"provider":{"a":{"url":"u"}}}`)
	want = object{"model": "a/c", "provider": object{"a": object{"key": "{file:" + folder + "/./key}", "url": "u"}}}
	if got := opencodeLogin(); !reflect.DeepEqual(got, want) {
		t.Errorf("opencode: %v", got)
	}
}
