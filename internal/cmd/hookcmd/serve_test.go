package hookcmd

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"marchas/internal/cmd/cli"
	"marchas/internal/sys/console"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

func TestServeKeepsNothingBetweenEvents(t *testing.T) {
	testenv.Home(t)
	startFolder := testenv.Dir(t)
	t.Chdir(startFolder)
	program := filepath.Join(testenv.Dir(t), "marchas-hook")
	if err := os.WriteFile(program, []byte("old"), 0o700); err != nil {
		t.Fatal(err)
	}
	stdin, events := io.Pipe()
	output, stdout := io.Pipe()
	go func() {
		stdout.CloseWithError(serve(&cli.Env{Console: console.Console{Stdout: stdout, Stderr: io.Discard}, Stdin: stdin}, program))
	}()
	answers := bufio.NewReader(output)
	want := func(variables, event, part string) {
		t.Helper()
		_, _ = fmt.Fprintf(events, "%s\n%s\n", variables, event)
		if answer, err := answers.ReadString('\n'); !strings.Contains(answer+fmt.Sprint(err), part) {
			t.Errorf("%s with %s: %q, %v; want %s", event, variables, answer, err, part)
		}
	}
	step := func(session string) string {
		return `{"hook_event_name":"TurnStep","session_id":"` + session + `","effort":"max"}`
	}

	want(`{"MARCHAS_GEAR":"lazy"}`, step("a"), `{"effort":"medium"}`)
	want(`{}`, step("b"), "{}\n")
	want(`{}`, `{"hook_event_name":`, `"failed":"marchas-hook: the event is not JSON`)
	testenv.Write(t, paths.Config("config.toml"), "[gears.lazy]\nmax_effort = \"low\"\n")
	want(`{}`, step("a"), `{"effort":"low"}`)
	want(fmt.Sprintf(`{"XDG_STATE_HOME":%q}`, testenv.Dir(t)), step("a"), "{}\n")
	want(`{}`, step("a"), `{"effort":"low"}`)

	want(`{}`, fmt.Sprintf(`{"hook_event_name":"TurnStep","session_id":"b","cwd":%q}`, testenv.Dir(t)), "{}\n")
	if !paths.Same(".", startFolder) {
		t.Error("it stays in the folder of the last event")
	}

	testenv.Write(t, program, "upgraded")
	want(`{}`, step("a"), "EOF")
}
