package testenv

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"testing"
)

// These ports lie below the ephemeral ranges of Linux and macOS, so the kernel gives
// none to an outgoing connection while a server is starting or is down on purpose.
const firstPort, lastPort = 12000, 32000

// reservations holds a UDP socket for each TCP port handed out. It leaves the TCP port
// free, and keeps every other test process from choosing that number.
var reservations struct {
	sync.Mutex
	sockets []net.PacketConn
}

// FreeAddr returns a loopback host:port that nothing listens on and no other test is given.
func FreeAddr(t testing.TB) string {
	t.Helper()
	addr, err := reserveAddr()
	must(t, err)
	return addr
}

func reserveAddr() (string, error) {
	var lastErr error
	for range 1000 {
		addr := fmt.Sprintf("127.0.0.1:%d", firstPort+rand.IntN(lastPort-firstPort))
		socket, err := net.ListenPacket("udp", addr)
		if err != nil {
			lastErr = err
			continue
		}
		listener, err := net.Listen("tcp", addr)
		if err != nil {
			lastErr = errors.Join(err, socket.Close())
			continue
		}
		reservations.Lock()
		reservations.sockets = append(reservations.sockets, socket)
		reservations.Unlock()
		return addr, listener.Close()
	}
	return "", fmt.Errorf("no free loopback port: %w", lastErr)
}
