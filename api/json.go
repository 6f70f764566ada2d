package api

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"sync"

	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service/inventory"
)

// largestKeptBuffer holds a page of 1,000, but not the rare reply that is far larger.
const largestKeptBuffer = 2 << 20

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// withBuffer lends an empty buffer until use returns.
func withBuffer(use func(*bytes.Buffer) error) error {
	buffer := buffers.Get().(*bytes.Buffer)
	err := use(buffer)
	if buffer.Reset(); buffer.Cap() <= largestKeptBuffer {
		buffers.Put(buffer)
	}
	return err
}

func encodeJSON(into io.Writer, value any) error {
	encoder := json.NewEncoder(into)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func (c *call) sendJSON(status int, contentType string, value any) error {
	return withBuffer(func(body *bytes.Buffer) error {
		if err := encodeJSON(body, value); err != nil {
			return err
		}
		return c.send(status, contentType, body.Bytes())
	})
}

// commonJSON is all but a topic's name, id and sizes. In that, many topics of a team are the same.
var commonJSON = inventory.Common{MiddleFrom: `"kind":`, MiddleTo: `"size_bytes":`, EndFrom: `"under_replicated":`}

// replyListed answers with a list whose items come from a snapshot, which keeps their JSON. That is
// spliced in: as json.RawMessage it would be parsed again, which costs as much as encoding it.
func replyListed[S, T any](c *call, list wire.List[T], items []S, publish func(S) T, kept func(S) *inventory.Encoding, view func(wire.List[T]) string) error {
	if c.asText || c.keep != nil {
		list.Items = wire.Each(items, publish)
		return reply(c, http.StatusOK, list, view)
	}
	list.Items = []T{}
	frame, err := marshal(list)
	if err != nil {
		return err
	}
	end := bytes.IndexByte(frame, ']') // of items, the first field
	return withBuffer(func(body *bytes.Buffer) error {
		body.Write(frame[:end])
		for i, item := range items {
			parts, err := kept(item).Parts(commonJSON, func() ([]byte, error) { return marshal(publish(item)) })
			if err != nil {
				return err
			}
			if i > 0 {
				body.WriteByte(',')
			}
			for _, part := range parts {
				body.WriteString(part)
			}
		}
		body.Write(append(frame[end:], '\n'))
		return c.send(http.StatusOK, "application/json", body.Bytes())
	})
}

func marshal(value any) (data []byte, err error) {
	err = withBuffer(func(buffer *bytes.Buffer) error {
		err := encodeJSON(buffer, value)
		data = bytes.Clone(bytes.TrimSpace(buffer.Bytes()))
		return err
	})
	return data, err
}
