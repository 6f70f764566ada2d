package api

import (
	"bytes"
	"io"
	"iter"
	"net/http"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

// @Summary		Find a connector's offsets
// @Description	Where they live and what they are, also when the workers are down or the connector was deleted. With limit or cursor they come in pages.
// @ID				getConnectorOffsets
// @Tags			connect
// @Produce		json,plain
// @Param			cluster			path		string			true	"The cluster's name"
// @Param			connect_cluster	path		string			true	"The Connect cluster's name"
// @Param			connector		path		string			true	"The connector's name, percent-encoded"
// @Param			options			query		api.PartsQuery	false	"-"
// @Success		200				{object}	wire.ConnectorOffsets
// @Router			/api/v1/clusters/{cluster}/connect-clusters/{connect_cluster}/connectors/{connector}/offsets [get]
func (s *Server) getConnectorOffsets(c *call) error {
	from := readCursorOrZero[service.OffsetsCursor](c.query, "offsets")
	limit := c.query.limitIfPaged()
	if err := c.query.err(); err != nil {
		return err
	}
	found, err := s.Service.FindConnectorOffsets(c.ctx, c.caller, c.path("cluster"), c.path("connect_cluster"), c.path("connector"))
	if err != nil {
		return err
	}
	page := found.Page(from, min(limit, maxLimit))
	if limit > maxLimit && page.Next != nil {
		return c.streamOffsets(found)
	}
	return reply(c, http.StatusOK, wireOffsets(found, page), text.ConnectorOffsets)
}

func wireOffsets(found service.ConnectorOffsets, page service.OffsetsPage) wire.ConnectorOffsets {
	connector := wire.FromConnector(found.Connector)
	return wire.ConnectorOffsets{
		Connector:      connector.Name,
		Type:           found.Connector.Type,
		State:          connector.State,
		StoredIn:       connector.StoredIn,
		CopiedTo:       wire.Optional(found.CopiedTo),
		Orphaned:       found.Orphaned,
		Offsets:        wire.Each(page.Offsets, wire.FromConnectOffset),
		IgnoredOffsets: wire.Each(page.Ignored, wire.FromConnectOffset),
		GroupOffsets:   wire.Each(page.Positions, wire.FromPosition),
		NextCursor:     encodeCursor("offsets", page.Next),
		Lag:            cluster.TotalLag(found.Positions).Ptr(),
		ConnectSource:  wireConnectSource(found.Origin, found.Unknown),
	}
}

// streamOffsets answers with all offsets, which can be hundreds of megabytes.
func (c *call) streamOffsets(found service.ConnectorOffsets) error {
	frame := wireOffsets(found, service.OffsetsPage{Positions: found.Positions})
	offsets, ignored := wireEach(found.EachOffset("")), wireEach(found.EachIgnored(""))
	if c.asText {
		return c.stream(http.StatusOK, plainText, func(to io.Writer) error { return text.WriteConnectorOffsets(to, frame, offsets, ignored) })
	}
	data, err := marshal(frame)
	if err != nil {
		return err
	}
	return c.stream(http.StatusOK, "application/json", func(to io.Writer) error {
		rest, err := fillArray(to, data, "offsets", offsets)
		if err != nil {
			return err
		}
		rest, err = fillArray(to, rest, "ignored_offsets", ignored)
		if err != nil {
			return err
		}
		_, err = to.Write(append(rest, '\n'))
		return err
	})
}

// fillArray writes JSON up to the inside of its first empty array of this name, and then the items. It returns the rest of the JSON.
func fillArray[T any](to io.Writer, frame []byte, name string, items iter.Seq[T]) (rest []byte, err error) {
	opening := `"` + name + `":[`
	end := bytes.Index(frame, []byte(opening+"]")) + len(opening)
	if _, err := to.Write(frame[:end]); err != nil {
		return nil, err
	}
	var buffer bytes.Buffer
	for item := range items {
		if err := encodeJSON(&buffer, item); err != nil {
			return nil, err
		}
		if _, err := to.Write(bytes.TrimSpace(buffer.Bytes())); err != nil {
			return nil, err
		}
		buffer.Reset()
		buffer.WriteByte(',')
	}
	return frame[end:], nil
}

func wireEach(offsets iter.Seq[cluster.ConnectorOffset]) iter.Seq[wire.ConnectOffset] {
	return func(yield func(wire.ConnectOffset) bool) {
		for offset := range offsets {
			if !yield(wire.FromConnectOffset(offset)) {
				return
			}
		}
	}
}
