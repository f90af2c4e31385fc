package hookcmd

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/tidwall/gjson"

	"marchas/internal/cmd/cli"
	"marchas/internal/hook"
	"marchas/internal/hook/event"
	"marchas/internal/sys/paths"
)

// After a line of this size the memory goes back to the system at once, since the process lives as long as its host.
const largeLine = 1 << 20

func serveCommand() cli.Command {
	return cli.Command{
		Name:    "serve",
		Hidden:  true,
		Summary: "answer events until stdin ends, so that an adapter starts no process for each",
		Details: "Each event is two lines of JSON: the variables to set for it (null removes one), then the event.\n" +
			`Each answer is one line: what the event alone would print, {} for nothing, or {"failed":"why"}.`,
		Example: `printf '%s\n' '{}' '{"hook_event_name":"TurnStep","session_id":"s"}' | marchas-hook serve`,
		Setup: func(*flag.FlagSet) cli.Runner {
			return func(env *cli.Env) error {
				if err := env.Operands(0, 0); err != nil {
					return err
				}
				runtime.GOMAXPROCS(1) // or each event would wake a second thread, while the host needs the processor
				return serve(env, os.Args[0])
			}
		},
	}
}

// serve keeps nothing from one event to the next, so a kill loses nothing and a change from outside is seen at once.
// When the file of its program is replaced or removed, it ends without answering, and the adapter starts what is there now.
func serve(env *cli.Env, program string) error {
	program, err := exec.LookPath(program)
	if err != nil {
		return err
	}
	program, _ = filepath.Abs(program)
	started, variables := versionOf(program), environment{own: os.Environ()}
	startFolder, _ := os.Getwd()
	limited := &io.LimitedReader{R: env.Stdin}
	lines := bufio.NewReaderSize(limited, 64<<10)
	for {
		limited.N = event.SizeLimit
		changes, _ := lines.ReadBytes('\n')
		line, err := lines.ReadBytes('\n')
		switch {
		case limited.N == 0:
			return event.ErrTooLarge
		case errors.Is(err, io.EOF), versionOf(program) != started:
			return nil
		case err != nil:
			return err
		}
		variables.set(changes)
		answer := answerLine(env, line)
		// In the event's folder, this process would pass it on to the next event, and vx would take it for someone at work there.
		_ = os.Chdir(startFolder) // the adapters start it in /, which is never gone
		if _, err := env.Stdout.Write(answer); err != nil {
			return err
		}
		if len(line) > largeLine {
			debug.FreeOSMemory()
		}
	}
}

func answerLine(env *cli.Env, line []byte) []byte {
	var encoded []byte
	ev, err := event.Parse(line, os.Getenv)
	if err == nil {
		_ = os.Chdir(ev.Shared().Cwd) // as a process of its own would start; the folder may be gone
		answer := hook.Handle(ev)
		explain(env, ev.Shared(), answer)
		encoded, err = answer.Encode(ev)
	}
	switch {
	case err != nil:
		encoded, _ = json.Marshal(map[string]string{"failed": name + ": " + err.Error()})
		return append(encoded, '\n')
	case encoded == nil:
		return []byte("{}\n")
	}
	return encoded
}

// fileVersion tells one state of a file from the next. It is zero for a file that is gone.
type fileVersion struct {
	size, changed int64
	mode          os.FileMode
}

func versionOf(path string) fileVersion {
	info, err := os.Stat(path)
	if err != nil {
		return fileVersion{}
	}
	return fileVersion{info.Size(), info.ModTime().UnixNano(), info.Mode()}
}

// environment gives the process the variables of the event at hand.
type environment struct {
	own     []string // with which the process started
	applied []byte
}

func (e *environment) set(changes []byte) {
	if bytes.Equal(changes, e.applied) {
		return
	}
	os.Clearenv()
	for _, entry := range e.own {
		variable, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(variable, value) // only a name that no program could read fails
	}
	for variable, value := range gjson.ParseBytes(changes).Map() {
		if value.Type == gjson.Null {
			_ = os.Unsetenv(variable)
		} else {
			_ = os.Setenv(variable, value.String())
		}
	}
	paths.Reload()
	e.applied = changes
}
