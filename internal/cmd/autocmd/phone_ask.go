package autocmd

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"marchas/internal/cmd/cli"
	"marchas/internal/phone"
	"marchas/internal/phone/wire"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
)

func askCommand() cli.Command {
	return cli.Command{
		Name:    "ask",
		Args:    "--title T [--body B] --action ID:LABEL... [--timeout S] [--fallback ID]",
		Summary: "ask a question on your phone and print the answer",
		Details: `The answer is one line of JSON:
  {"actionId":"yes","timedOut":false}   a tap
  {"value":"later","timedOut":false}    typed words
  {"actionId":"no","timedOut":true}     silence, with the fallback if any
An outage prints "outage":true and no actionId, and the command fails.`,
		Example: `hwip-auto ask --title Deploy --action yes:Go --action no:Wait --fallback no`,
		Setup: func(flags *flag.FlagSet) cli.Runner {
			var q phone.Question
			flags.StringVar(&q.Title, "title", "", "the question's `title`")
			flags.StringVar(&q.Body, "body", "", "the `text` under the title")
			flags.StringVar(&q.Placeholder, "placeholder", "", "a `hint` at what to type")
			flags.Func("action", "a button, as `id:label`; repeat it, the best choice first", func(spec string) error {
				q.Actions = append(q.Actions, parseAction(spec))
				return nil
			})
			timeout := flags.String("timeout", "180", "how many `seconds` to wait, 600 at most")
			fallback := flags.String("fallback", "", "the `id` of the action to take on silence")
			return func(env *cli.Env) (err error) {
				// The synopsis lets one --action have several buttons after it.
				for len(q.Actions) > 0 && len(env.Args) > 0 && strings.Contains(env.Args[0], ":") {
					q.Actions, env.Args = append(q.Actions, parseAction(env.Args[0])), env.Args[1:]
				}
				if q.Timeout, err = parseTimeout(env, *timeout); err != nil {
					return err
				}
				return askPhone(env, q, *fallback)
			}
		},
	}
}

// parseAction splits at the first colon only. Without one, the id is the label too.
func parseAction(spec string) phone.Action {
	id, label, _ := strings.Cut(spec, ":")
	return phone.Action{ID: strings.TrimSpace(id), Label: strings.TrimSpace(label)}
}

// parseTimeout reads seconds, or a duration such as 5m.
func parseTimeout(env *cli.Env, given string) (time.Duration, error) {
	seconds, err := strconv.ParseFloat(given, 64)
	if d, durationErr := time.ParseDuration(given); durationErr == nil {
		seconds, err = d.Seconds(), nil
	}
	switch {
	case err == nil && seconds > phone.MaxTimeout.Seconds():
		env.Warn("a question waits %.0f seconds at most", phone.MaxTimeout.Seconds())
		return phone.MaxTimeout, nil
	case err == nil && seconds >= 1:
		return time.Duration(seconds * float64(time.Second)), nil
	}
	return 0, cli.Usagef("--timeout must be a number of seconds from 1 to 600, not %q", text.Cut(given, 40))
}

func askPhone(env *cli.Env, q phone.Question, fallback string) error {
	if err := env.Operands(0, 0); err != nil {
		return err
	}
	if strings.TrimSpace(q.Title) == "" {
		return cli.Usagef("--title is missing")
	}
	if err := q.Validate(); err != nil {
		return cli.Usagef("%v", err)
	}
	silence, err := onSilence(q, fallback)
	if err != nil {
		return err
	}
	channel, err := openPhone()
	if err != nil {
		return err
	}
	// After a body that gets cut, it would be lost.
	if len(q.Body)+len(silence)+2 > channel.MaxText() {
		q.Body = silence + "\n\n" + q.Body
	} else {
		q.Body += "\n\n" + silence
	}
	warnIfCut(env, channel, q.Body)

	ctx, stop := proc.Interruptible()
	defer stop()
	if console.IsTerminal(env.Stderr) {
		env.Progress("waiting up to %s for an answer from %s", inSeconds(q.Timeout), channel.Name())
	}
	answer, err := channel.Ask(ctx, q)
	if ctx.Err() != nil {
		return errors.New("interrupted; the question is withdrawn")
	}
	if err != nil {
		return err
	}
	env.Printf("%s\n", wire.JSON(answer.Result(fallback)))
	switch {
	case answer.Outcome != phone.Outage:
		return nil
	case answer.Reason == phone.ErrMuted.Error():
		return hint.Add(phone.ErrMuted, "run hwip-auto unmute")
	}
	return hint.Add(errors.New(answer.Reason), checkTheChannel)
}

// onSilence tells the person what happens if they do not answer.
func onSilence(q phone.Question, fallback string) (string, error) {
	opening := "With no answer in " + inSeconds(q.Timeout)
	if fallback == "" {
		return opening + ", the question lapses.", nil
	}
	for _, a := range q.Actions {
		if a.ID == fallback && a.Label != "" {
			return opening + ": " + text.Cut(text.Line(a.Label), 60), nil
		}
	}
	// hwip's own tool takes these three without a button.
	if !q.Offers(fallback) && !slices.Contains([]string{"done", "stop", "exit"}, fallback) {
		return "", cli.Usagef("--fallback %q is not the id of an --action", text.Cut(fallback, 70))
	}
	return opening + ": " + fallback, nil
}

func inSeconds(d time.Duration) string {
	if d%time.Minute == 0 {
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return fmt.Sprintf("%.0f s", d.Seconds())
}
