package hookcmd

import (
	"os"

	"marchas/internal/cmd/cli"
	"marchas/internal/hook"
	"marchas/internal/hook/event"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
)

// answerEvent answers the event on stdin.
func answerEvent(env *cli.Env) error { return answerWith(env, hook.Handle) }

func answerWith(env *cli.Env, handle func(event.Event) event.Answer) error {
	if console.IsTerminal(env.Stdin) {
		env.Progress("reading one event from stdin; end it with Ctrl+D, or see %s --help", name)
	}
	ev, err := event.Read(env.Stdin, os.Getenv)
	if err != nil {
		return hint.Add(err, `an event is one JSON object, such as {"hook_event_name":"TurnStep","session_id":"s","effort":"high"}`)
	}
	answer := handle(ev)
	explain(env, ev.Shared(), answer)
	encoded, err := answer.Encode(ev)
	if err != nil || len(encoded) == 0 {
		return err
	}
	_, err = env.Stdout.Write(encoded)
	return err
}

// explain prints the reasons for an answer, if MARCHAS_DEBUG asks for them.
func explain(env *cli.Env, ev *event.Common, answer event.Answer) {
	if ev.Env.Debug {
		for _, line := range answer.Log {
			env.Progress("%s %s: %s", ev.Name, ev.SessionID, text.Line(line))
		}
	}
}
