package autocmd

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"marchas/internal/cmd/autocmd/qr"
	"marchas/internal/cmd/cli"
	"marchas/internal/phone"
	"marchas/internal/phone/local"
	"marchas/internal/phone/ntfy"
	"marchas/internal/phone/wire"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

// testTapWait leaves time to install the app.
const testTapWait = 10 * time.Minute

type setupFlags struct {
	server, topic, token string
	noTest               bool
}

func setupCommand() cli.Command {
	return cli.Command{
		Name:    "setup",
		Args:    "ntfy [--server URL] [--topic T] [--token TOKEN] [--no-test]",
		Summary: "link your phone through ntfy, which needs no account",
		Details: `Shows a QR code to subscribe with, and saves the channel once you have tapped
a test button. Questions and notices go to the topic T, taps come back on
T-tap, and typed words on T-say or on T. hwip needs no setup here.`,
		Example:  "hwip-auto setup ntfy\nhwip-auto setup ntfy --server https://ntfy.example.com --topic ana-laptop --token -",
		Complete: func(given []string) []string { return []string{local.NtfyName}[min(len(given), 1):] },
		Setup: func(flags *flag.FlagSet) cli.Runner {
			var f setupFlags
			flags.StringVar(&f.server, "server", "https://ntfy.sh", "the server's `url`, which the phone must reach too")
			flags.StringVar(&f.topic, "topic", "", "the topic's `name`, instead of a random one")
			flags.StringVar(&f.token, "token", "", "an access `token`; - reads it from stdin")
			flags.BoolVar(&f.noTest, "no-test", false, "save without waiting for a test tap")
			return f.run
		},
	}
}

func (f *setupFlags) run(env *cli.Env) error {
	settings, server, err := f.settings(env)
	if err != nil {
		return err
	}
	ctx, stop := proc.Interruptible()
	defer stop()
	channel := ntfy.New(settings, phone.Run{})
	health := channel.Check(ctx)
	if !health.OK && !f.noTest {
		return hint.Add(healthProblem(health), "nothing was saved; --no-test saves the channel unchecked")
	}
	if !health.OK {
		env.Warn("%s; %s", health.Problem, health.Hint)
	}
	if err := showSubscription(env, settings); err != nil {
		return err
	}
	f.warn(env, server, health)
	if !f.noTest {
		if err := testTap(ctx, env, channel); err != nil {
			return hint.Add(err, "nothing was saved; add --topic %s to keep this subscription when you try again", settings.Topic)
		}
	}

	err = settings.Save()
	if store.IsDamaged(err) {
		env.Warn("%v", err)
		err = settings.Save()
	}
	if err != nil {
		return err
	}
	env.Printf("Saved the channel in %s\n", text.Plain(local.NtfyFile()))
	showForgery(env, health)
	if name, err := local.Configured(); err != nil {
		env.Warn("ntfy will not be used until this is mended: %v", err)
	} else if name == local.HwipName {
		env.Warn("hwip is set up too and comes first; to use ntfy, unset HWIP_HOOK_ID and remove hookId from %s", local.HwipFile())
	}
	return nil
}

func (f *setupFlags) settings(env *cli.Env) (local.Ntfy, *url.URL, error) {
	if len(env.Args) != 1 || !strings.EqualFold(env.Args[0], local.NtfyName) {
		return local.Ntfy{}, nil, cli.Usagef("the channel to set up must be ntfy; hwip is used by itself once %s has a hookId", local.HwipFile())
	}
	address := f.server
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	server, err := wire.BaseURL(address)
	if err != nil {
		return local.Ntfy{}, nil, cli.Usagef("--server cannot be used: %v", err)
	}
	token := f.token
	if token == "-" {
		if token, err = readToken(env); err != nil {
			return local.Ntfy{}, nil, err
		}
	}
	settings := local.NewNtfy(server.String(), cmp.Or(f.topic, ntfy.NewTopic()), strings.TrimSpace(token))
	if err := settings.Validate(); err != nil {
		return local.Ntfy{}, nil, cli.Usagef("%v", err)
	}
	return settings, server, nil
}

// readToken keeps the token out of the shell's history, the process list and the screen.
func readToken(env *cli.Env) (string, error) {
	var line []byte
	if file, ok := env.Stdin.(*os.File); ok && console.IsTerminal(file) {
		env.Progress("paste the token, which is not shown, and press Enter")
		line, _ = term.ReadPassword(int(file.Fd()))
	} else {
		line, _ = bufio.NewReader(io.LimitReader(env.Stdin, 1024)).ReadBytes('\n')
	}
	if token := strings.TrimSpace(text.Decode(line)); token != "" {
		return token, nil
	}
	return "", errors.New("--token - found no token on stdin")
}

func showSubscription(env *cli.Env, settings local.Ntfy) error {
	address := settings.Server + "/" + settings.Topic
	code, err := qr.Lines(address)
	if err != nil {
		return err
	}
	env.Printf("Scan this to open the topic on your phone, or subscribe to it in the ntfy app.\n\n")
	for _, line := range code {
		env.Printf("%s\n", console.Paint(env.Stdout, qr.Colours, line))
	}
	env.Printf("\nSubscribe  %s\nReply at   %s/%s\n\n", address, settings.Server, settings.SayTopic)
	return nil
}

// warn names what would make this channel fail or leak later.
func (f *setupFlags) warn(env *cli.Env, server *url.URL, health phone.Health) {
	const guessable = 16
	switch {
	case server.Hostname() == "localhost" || net.ParseIP(server.Hostname()).IsLoopback():
		env.Warn("a phone cannot reach %s to send its taps", server.Host)
	case server.Scheme == "http":
		env.Warn("without https, anyone on the way can read the questions and answer them")
	}
	if f.topic != "" && len(f.topic) < guessable && health.Forgeable != "no" {
		env.Warn("on an open server, whoever guesses the topic %q can answer; leave out --topic for a random one", f.topic)
	}
}

func testTap(ctx context.Context, env *cli.Env, channel phone.Channel) error {
	env.Progress("tap \"It works\" on the phone (on iOS, hold the notification first)")
	for {
		answer, err := channel.Ask(ctx, phone.Question{
			Title:   "hwip-auto: test",
			Body:    "Tap the button to finish linking this phone.",
			Actions: []phone.Action{{ID: "ok", Label: "It works", Style: phone.Primary}},
			Timeout: testTapWait,
		})
		switch {
		case err != nil:
			return errors.New("interrupted before the test tap")
		case answer.Outcome == phone.Tapped:
			env.Printf("%s\n", console.Paint(env.Stdout, console.Green, "The tap arrived: your phone is linked."))
			return nil
		case answer.Outcome == phone.Typed:
			env.Progress("your words arrived; approvals take a tap, so the test is sent again")
		case answer.Outcome == phone.Outage:
			return fmt.Errorf("the test failed: %s", answer.Reason)
		default:
			return fmt.Errorf("no tap came in %s", inSeconds(testTapWait))
		}
	}
}
