package hookcmd

import (
	"marchas/internal/cmd/cli"
	"marchas/internal/hook"
	"marchas/internal/hook/event"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
)

// answerEvent answers the event on stdin.
func answerEvent(env *cli.Env) error {
	return answerWith(env, func(ev *event.Event) *event.Answer { return hook.Handle(ev, env.Stderr) })
}

func answerWith(env *cli.Env, handle func(*event.Event) *event.Answer) error {
	if console.IsTerminal(env.Stdin) {
		env.Progress("reading one event from stdin; end it with Ctrl+D, or see %s --help", name)
	}
	ev, err := event.Read(env.Stdin)
	if err != nil {
		return hint.Add(err, `an event is one JSON object, such as {"hook_event_name":"TurnStep","session_id":"s","effort":"high"}`)
	}
	encoded, err := handle(ev).Encode(ev.Name)
	if err != nil || len(encoded) == 0 {
		return err
	}
	_, err = env.Stdout.Write(append(encoded, '\n'))
	return err
}
