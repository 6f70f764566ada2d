package kafka

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	maxFrame      = 256 << 20
	maxFirstFrame = 1 << 20 // the list of API versions takes a few hundred bytes
	frameBuffer   = 1 << 20 // the most that is allocated before the bytes have arrived
)

var (
	errBadFrame = errors.New("malformed reply")
	errNotKafka = errors.New("it does not speak Kafka's plaintext protocol; check the port, and whether the listener needs TLS")
)

// readFrame reads the reply with this correlation id into response, whose version must be set.
func readFrame(r io.Reader, correlation int32, response kmsg.Response) error {
	var head [8]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return err
	}
	size := int64(binary.BigEndian.Uint32(head[:4])) - 4
	if size < 0 || size > maxFrame {
		return fmt.Errorf("%w: it claims %d bytes", errBadFrame, size)
	}
	if got := int32(binary.BigEndian.Uint32(head[4:])); got != correlation {
		return fmt.Errorf("%w: it answers request %d, not %d", errBadFrame, got, correlation)
	}
	body := bytes.NewBuffer(make([]byte, 0, min(size, frameBuffer)+bytes.MinRead))
	if _, err := io.CopyN(body, r, size); err != nil {
		return err
	}
	rest := kbin.Reader{Src: body.Bytes()}
	// ApiVersions keeps the old header in every version, so that any client can read it.
	if response.IsFlexible() && response.Key() != kmsg.ApiVersions.Int16() {
		for tags := rest.Uvarint(); tags > 0 && rest.Ok(); tags-- {
			rest.Uvarint()
			rest.Span(int(rest.Uvarint()))
		}
		if !rest.Ok() {
			return fmt.Errorf("%w: its header is cut short", errBadFrame)
		}
	}
	if err := response.ReadFrom(rest.Src); err != nil {
		return fmt.Errorf("%w: %w", errBadFrame, err)
	}
	return nil
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		// Closing then discards unsent bytes, so the kernel cannot deliver an abandoned write later.
		if err := tcp.SetLinger(0); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return &screenedConn{Conn: conn}, nil
}

// screenedConn checks the size of the first reply, which kafka-go reads itself: it would take
// the greeting of an HTTP or SSH server for lengths, and allocate gigabytes.
type screenedConn struct {
	net.Conn
	size []byte
}

func (c *screenedConn) Read(p []byte) (int, error) {
	if c.foreign() { // kafka-go reads on after an error
		return 0, errNotKafka
	}
	n, err := c.Conn.Read(p)
	c.size = append(c.size, p[:min(n, 4-len(c.size))]...)
	if c.foreign() {
		return 0, errNotKafka
	}
	return n, err
}

func (c *screenedConn) foreign() bool {
	return len(c.size) == 4 && binary.BigEndian.Uint32(c.size) > maxFirstFrame
}
