package kafka

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	maxFrame    = 256 << 20
	frameBuffer = 1 << 20 // the most that is allocated before the bytes have arrived
)

var errBadFrame = errors.New("malformed reply")

// buffers holds *[]byte, for requests and for replies to DescribeConfigs, which are most of what a refresh reads.
// Other replies cannot borrow one, since kmsg leaves their byte fields pointing into it.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func borrowBuffer() *[]byte {
	buffer, _ := buffers.Get().(*[]byte)
	return buffer
}

// returnBuffer drops a large one, which would be held far more often than it is needed.
func returnBuffer(buffer *[]byte) {
	if cap(*buffer) <= frameBuffer {
		buffers.Put(buffer)
	}
}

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
	_, isConfigs := response.(*kmsg.DescribeConfigsResponse)
	body := new([]byte)
	if isConfigs {
		body = borrowBuffer()
		defer returnBuffer(body)
	}
	var err error
	if *body, err = readBody(r, int(size), *body); err != nil {
		return err
	}
	rest := kbin.Reader{Src: *body}
	// ApiVersions keeps the old header in every version, so that any client can read it.
	if response.IsFlexible() && response.Key() != kmsg.ApiVersions.Int16() {
		skipTags(&rest)
		if !rest.Ok() {
			return fmt.Errorf("%w: its header is cut short", errBadFrame)
		}
	}
	if err := decodeReply(response, rest.Src); err != nil {
		return fmt.Errorf("%w: %w", errBadFrame, err)
	}
	return nil
}

// decodeReply leaves all to kmsg but the two replies that repeat themselves for every topic.
func decodeReply(response kmsg.Response, src []byte) error {
	switch reply := response.(type) {
	case *kmsg.DescribeConfigsResponse:
		return decodeConfigs(reply, src)
	case *kmsg.MetadataResponse:
		if reply.Version >= firstWithTopicIDs && reply.Version <= lastKnownMetadata {
			return decodeMetadata(reply, src)
		}
	}
	return response.ReadFrom(src)
}

// readBody reads so many bytes, into spare if they fit. Otherwise its buffer grows as they arrive.
func readBody(r io.Reader, size int, spare []byte) ([]byte, error) {
	const growth = 8
	body := spare[:0]
	for len(body) < size {
		arrived := len(body)
		next := min(size, max(frameBuffer, growth*arrived))
		body = slices.Grow(body, next-arrived)[:next]
		if _, err := io.ReadFull(r, body[arrived:]); errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, io.EOF // a broker that hangs up looks the same wherever in its reply
		} else if err != nil {
			return nil, err
		}
	}
	return body, nil
}

func skipTags(r *kbin.Reader) {
	for tags := r.Uvarint(); tags > 0 && r.Ok(); tags-- {
		r.Uvarint()
		r.Span(int(r.Uvarint()))
	}
}
