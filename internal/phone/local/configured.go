package local

import (
	"errors"
	"io/fs"

	"marchas/internal/sys/hint"
)

// The names of the channels.
const (
	NtfyName = "ntfy"
	HwipName = "hwip"
)

// ErrNoChannel means that the user has set up neither channel.
var ErrNoChannel = errors.New("no two-way channel to your phone is set up")

// Configured names the channel to use: hwip if it has a hook id, else ntfy.
// Its error, [ErrNoChannel] or a fault in the settings, carries the fix as a hint.
//
// A broken hwip file is an error even where ntfy is set up, or a typing mistake
// would move encrypted questions to a channel that is not.
func Configured() (string, error) {
	hwip, err := LoadHwip()
	if err != nil || hwip.HookID != "" {
		return HwipName, err
	}
	_, err = LoadNtfy()
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return NtfyName, err
	case hwip.Ignored != nil:
		return HwipName, hwip.Ignored
	}
	return "", hint.Add(ErrNoChannel, "run hwip-auto setup ntfy, which needs no account, or give hwip a hookId in %s", HwipFile())
}
