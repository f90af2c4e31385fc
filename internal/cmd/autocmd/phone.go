package autocmd

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"marchas/internal/cmd/cli"
	"marchas/internal/git/checkout"
	"marchas/internal/phone"
	"marchas/internal/phone/dial"
	"marchas/internal/phone/local"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
)

func phoneCommands() []cli.Command {
	return []cli.Command{setupCommand(), channelCommand(), askCommand(), notifyCommand(), muteCommand(), unmuteCommand()}
}

// thisProject is the directory by which hwip's tools, started here, would know the project.
func thisProject() (string, error) {
	cwd, err := os.Getwd()
	return local.ProjectDir(cwd), err
}

// openPhone opens the channel outside any run.
func openPhone() (phone.Channel, error) {
	project, err := thisProject()
	if err != nil {
		return nil, err
	}
	return dial.Open(dial.Options{Project: project})
}

func notifyCommand() cli.Command {
	return cli.Command{
		Name:       "notify",
		Args:       "--title T [--body B] [--priority P]",
		Summary:    "send a notice to your phone",
		Details:    "While the project is muted, the notice is dropped and the command succeeds.",
		Example:    `make test; hwip-auto notify --title "Tests finished" --body "exit status $?"`,
		FlagValues: map[string][]string{"priority": {"low", "normal", "high", "urgent"}},
		Setup: func(flags *flag.FlagSet) cli.Runner {
			title := flags.String("title", "", "the notice's `title`")
			body := flags.String("body", "", "the `text` under the title")
			priority := flags.String("priority", string(phone.Normal), "how loud, as a `word`: low, normal, high or urgent")
			return func(env *cli.Env) error {
				return sendNotice(env, phone.Notice{Title: *title, Body: *body, Priority: phone.Priority(strings.ToLower(*priority))})
			}
		},
	}
}

func sendNotice(env *cli.Env, n phone.Notice) error {
	if err := env.Operands(0, 0); err != nil {
		return err
	}
	if strings.TrimSpace(n.Title+n.Body) == "" {
		return cli.Usagef("--title is missing")
	}
	if !slices.Contains(phone.Priorities(), n.Priority) {
		return cli.Usagef("--priority must be low, normal, high or urgent, not %q", text.Cut(string(n.Priority), 40))
	}
	channel, err := openPhone()
	if err != nil {
		return err
	}
	warnIfCut(env, channel, n.Body)
	ctx, stop := proc.Interruptible()
	defer stop()
	switch err := channel.Notify(ctx, n); {
	case errors.Is(err, phone.ErrMuted):
		env.Progress("not sent: %v; hwip-auto unmute turns them on", err)
	case err != nil:
		return hint.Add(fmt.Errorf("the notice was not sent: %w", err), checkTheChannel)
	}
	return nil
}

const checkTheChannel = "hwip-auto channel checks the server and the settings"

func warnIfCut(env *cli.Env, channel phone.Channel, body string) {
	if len(body) > channel.MaxText() {
		env.Warn("the body has %d bytes, and is cut to the %d that %s shows", len(body), channel.MaxText(), channel.Name())
	}
}

func muteCommand() cli.Command {
	return cli.Command{
		Name:    "mute",
		Summary: "send nothing to your phone from this project",
		Details: "The project is $CLAUDE_PROJECT_DIR, else the current directory. hwip's own tools\nshare the mark. No run starts while it is set.",
		Example: "hwip-auto mute",
		Setup:   func(*flag.FlagSet) cli.Runner { return switchMute(local.Mute, "Muted") },
	}
}

func unmuteCommand() cli.Command {
	return cli.Command{
		Name:    "unmute",
		Summary: "let this project reach your phone again",
		Example: "hwip-auto unmute",
		Setup:   func(*flag.FlagSet) cli.Runner { return switchMute(local.Unmute, "Unmuted") },
	}
}

func switchMute(set func(project string) error, done string) cli.Runner {
	return func(env *cli.Env) error {
		if err := env.Operands(0, 0); err != nil {
			return err
		}
		project, err := thisProject()
		if err == nil {
			err = set(project)
		}
		if err != nil {
			return err
		}
		env.Printf("%s notifications for %s\n", done, text.Plain(project))
		if checkout, ok := checkout.Find(project); ok && !paths.Same(checkout.Root, project) {
			env.Warn("this is for sessions that start here; for those that start in %s, run it there", checkout.Root)
		}
		return nil
	}
}
