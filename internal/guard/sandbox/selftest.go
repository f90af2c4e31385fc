//go:build darwin || (linux && (amd64 || arm64))

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"marchas/internal/sys/paths"
	"marchas/internal/sys/scratch"
	"marchas/internal/sys/text"
)

// selfTest checks the job's own profile against a file and a port that it sets up for the purpose.
func (s seatbelt) selfTest(j job) error {
	outside, err := scratch.New()
	if err != nil {
		return err
	}
	defer outside.Remove()
	allowed, forbidden := filepath.Join(j.temp, "self-test"), filepath.Join(outside.Path, "self-test")
	if err := os.WriteFile(forbidden, nil, 0o600); err != nil {
		return err
	}
	listener, port, err := listenOnLoopback()
	if err != nil {
		return err
	}
	defer func() { _ = syscall.Close(listener) }()

	const started, connected = "self-test started", "self-test connected"
	output := s.output(j, fmt.Sprintf("/usr/bin/true && echo %s; echo x >%s; echo x >%s; (exec 3<>/dev/tcp/127.0.0.1/%d) && echo %s",
		started, quote(allowed), quote(forbidden), port, connected))
	defer func() { _ = os.Remove(allowed) }()
	written, err := os.ReadFile(forbidden)
	switch {
	case !strings.Contains(output, started):
		return fmt.Errorf("no program starts in it (%s)", text.Cut(text.Line(output), 200))
	case paths.Missing(allowed):
		return errors.New("its temporary folder cannot be written")
	case err != nil || len(written) > 0:
		return errors.New("a write outside its temporary folder went through")
	case j.Isolated && strings.Contains(output, connected):
		return errors.New("a port on this machine could be reached")
	}
	return nil
}

// listenOnLoopback does without package net, which would slow the start of every hook.
func listenOnLoopback() (socket, port int, err error) {
	if socket, err = syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0); err != nil {
		return 0, 0, os.NewSyscallError("opening a port", err)
	}
	syscall.CloseOnExec(socket)
	err = syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}})
	if err == nil {
		err = syscall.Listen(socket, 1)
	}
	name, _ := syscall.Getsockname(socket)
	address, ok := name.(*syscall.SockaddrInet4)
	if err != nil || !ok {
		_ = syscall.Close(socket)
		return 0, 0, fmt.Errorf("opening a port: %w", err)
	}
	return socket, address.Port, nil
}
