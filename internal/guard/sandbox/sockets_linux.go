//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An isolated command may connect to its own servers, and to nothing else.
// A network namespace sees to that for ports, but not for sockets that are files.
// Without one, the supervisor also notes where the command listens. The kernel lets
// nobody listen where another does, so such an address is no running service's.

const loopback = "lo"

// socket returns a copy of the descriptor that is the call's first argument.
func (c *call) socket() (int, error) {
	pidfd, err := unix.PidfdOpen(int(c.thread), unix.PIDFD_THREAD)
	if err != nil {
		return 0, err
	}
	defer func() { _ = unix.Close(pidfd) }()
	return unix.PidfdGetfd(pidfd, int(int32(c.args[0])), 0)
}

func (s *supervisor) listen(c *call) error {
	socket, err := c.socket()
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	if family, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN); family != unix.AF_UNIX {
		if err := keepToItself(socket); err != nil {
			return err
		}
	}
	if err := unix.Listen(socket, int(int32(c.args[1]))); err != nil {
		return err
	}
	for _, address := range addressesOf(socket) {
		s.listening.Store(address, true)
	}
	return nil
}

// keepToItself keeps a port from other machines, and from being shared with a running service.
func keepToItself(socket int) error {
	if device, _ := unix.GetsockoptString(socket, unix.SOL_SOCKET, unix.SO_BINDTODEVICE); device != loopback {
		if err := unix.BindToDevice(socket, loopback); err != nil {
			return err
		}
	}
	return unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_REUSEPORT, 0)
}

// addressesOf lists where a socket listens: a string for a Unix socket, and otherwise a [netip.AddrPort].
func addressesOf(socket int) []any {
	switch name, _ := unix.Getsockname(socket); name := name.(type) {
	case *unix.SockaddrUnix:
		return []any{name.Name}
	case *unix.SockaddrInet4:
		return []any{netip.AddrPortFrom(netip.AddrFrom4(name.Addr), uint16(name.Port))}
	case *unix.SockaddrInet6:
		ip, port := netip.AddrFrom16(name.Addr).Unmap(), uint16(name.Port)
		onlyV6, _ := unix.GetsockoptInt(socket, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY)
		if ip == netip.IPv6Unspecified() && onlyV6 == 0 {
			return []any{netip.AddrPortFrom(ip, port), netip.AddrPortFrom(netip.IPv4Unspecified(), port)}
		}
		return []any{netip.AddrPortFrom(ip, port)}
	}
	return nil
}

func (s *supervisor) connect(c *call) error {
	const familySize, largestAddress = 2, 128
	size := int(int32(c.args[2]))
	if size < familySize || size > largestAddress {
		return unix.EINVAL
	}
	address := c.read(c.args[1], size)
	if len(address) != size {
		return unix.EFAULT
	}
	socket, err := c.socket()
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()

	family, rest := binary.NativeEndian.Uint16(address), address[familySize:]
	if path, _, _ := bytes.Cut(rest, []byte{0}); family == unix.AF_UNIX && len(path) > 0 {
		return s.connectToFile(socket, c.resolve(unix.AT_FDCWD, string(path)))
	}
	if s.overlay == nil {
		if err := s.checkAddress(family, rest); err != nil {
			return err
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&address[0])), uintptr(size)); errno != 0 {
		return errno
	}
	return nil
}

// connectToFile connects to a socket in a private place. A service's socket that shows
// through the overlay is only its name there, and refuses the connection.
func (s *supervisor) connectToFile(socket int, path string) error {
	file, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(file) }()
	if !s.isPrivate(file) {
		return unix.EACCES
	}
	return unix.Connect(socket, &unix.SockaddrUnix{Name: descriptorPath(file)})
}

// checkAddress gives the errors that a network namespace would. The address comes without its family.
func (s *supervisor) checkAddress(family uint16, address []byte) error {
	var ip netip.Addr
	switch {
	case family == unix.AF_UNIX && len(address) > 0: // an abstract name, which x/sys spells with an @
		return s.listensOnAny("@" + string(address[1:]))
	case family == unix.AF_INET && len(address) >= 6:
		ip = netip.AddrFrom4([4]byte(address[2:]))
	case family == unix.AF_INET6 && len(address) >= 22:
		ip = netip.AddrFrom16([16]byte(address[6:])).Unmap()
	default:
		return unix.EAFNOSUPPORT
	}
	own, anyIP := netip.IPv6Loopback(), netip.IPv6Unspecified()
	if ip.Is4() {
		own, anyIP = netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv4Unspecified()
	}
	if ip == anyIP { // the kernel takes it for this machine
		ip = own
	}
	if !ip.IsLoopback() {
		return unix.ENETUNREACH
	}
	port := binary.BigEndian.Uint16(address)
	return s.listensOnAny(netip.AddrPortFrom(ip, port), netip.AddrPortFrom(anyIP, port))
}

func (s *supervisor) listensOnAny(addresses ...any) error {
	for _, address := range addresses {
		if _, ok := s.listening.Load(address); ok {
			return nil
		}
	}
	return unix.ECONNREFUSED
}
