package kafka

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	maxFrame    = 256 << 20
	frameBuffer = 1 << 20 // the most that is allocated before the bytes have arrived
)

var errBadFrame = errors.New("malformed reply")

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
	decode := response.ReadFrom
	if configs, ok := response.(*kmsg.DescribeConfigsResponse); ok {
		decode = configs.UnsafeReadFrom // its many strings point into the frame, which is never used again
	}
	if err := decode(rest.Src); err != nil {
		return fmt.Errorf("%w: %w", errBadFrame, err)
	}
	return nil
}
