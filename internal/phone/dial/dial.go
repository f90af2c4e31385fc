// Package dial opens the phone channel that the user has set up.
package dial

import (
	"context"
	"fmt"
	"time"

	"marchas/internal/phone"
	"marchas/internal/phone/hwip"
	"marchas/internal/phone/local"
	"marchas/internal/phone/ntfy"
	"marchas/internal/phone/wire"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/store"
)

// Options say whom a channel serves.
type Options struct {
	// Project is the directory whose mute mark counts; see [local.ProjectDir].
	Project string
	// Run is the id of the run, the same in all its processes, or empty outside one.
	Run string
}

// Open returns the channel. It makes no request, and its errors carry the fix as a hint.
func Open(o Options) (phone.Channel, error) {
	name, err := local.Configured()
	if err != nil {
		return nil, err
	}
	var run phone.Run
	if o.Run != "" {
		if err := store.CheckID(o.Run); err != nil {
			return nil, err
		}
		run = phone.Run{ID: o.Run, Memo: newMemo(name, o.Run)}
	}
	var channel phone.Channel
	if name == local.HwipName {
		channel, err = openHwip(run)
	} else {
		channel, err = openNtfy(run)
	}
	if err != nil {
		return nil, err
	}
	return mutable{polite{channel}, o.Project}, nil
}

func openHwip(run phone.Run) (phone.Channel, error) {
	settings, err := local.LoadHwip()
	if err != nil {
		return nil, err
	}
	return hwip.New(settings, run)
}

func openNtfy(run phone.Run) (phone.Channel, error) {
	settings, err := local.LoadNtfy()
	if err != nil {
		return nil, err
	}
	server, err := wire.BaseURL(settings.Server)
	if err != nil {
		return nil, hint.Add(fmt.Errorf("the server in %s cannot be used: %w", local.NtfyFile(), err), "run hwip-auto setup ntfy again")
	}
	settings.Server = server.String()
	return ntfy.New(settings, run), nil
}

// mutable sends nothing while the project is muted, which can change during a run.
// It goes on listening, so that Stop still works.
type mutable struct {
	phone.Channel
	project string
}

func (m mutable) Ask(ctx context.Context, q phone.Question) (phone.Answer, error) {
	if local.Muted(m.project) {
		return phone.Unreachable(phone.ErrMuted), nil
	}
	return m.Channel.Ask(ctx, q)
}

func (m mutable) Notify(ctx context.Context, n phone.Notice) error {
	if local.Muted(m.project) {
		return phone.ErrMuted
	}
	return m.Channel.Notify(ctx, n)
}

// Arm cancels the alarm while muted: left as it was, it would ring for a run that lives.
func (m mutable) Arm(ctx context.Context, after time.Duration, n phone.Notice) error {
	if local.Muted(m.project) {
		return m.Disarm(ctx)
	}
	return m.Channel.Arm(ctx, after, n)
}

func (m mutable) Check(ctx context.Context) phone.Health {
	health := m.Channel.Check(ctx)
	health.Muted = local.Muted(m.project)
	return health
}
