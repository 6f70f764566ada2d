package api

import (
	"bytes"
	"compress/flate"
	"io"
	"net/http"
	"time"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
)

// largeChange is the number of steps, operations and findings above which a change's reply takes its turn.
const largeChange = 500

// replyChange answers a call that made or moved a change, after waiting for its end if asked to.
func (s *Server) replyChange(c *call, current change.Change, patience *time.Duration) (err error) {
	c.leaveSlot()
	if patience != nil {
		c.setLocation(current) // a problem has it too
		current, err = s.Service.Wait(c.ctx, c.caller, current, *patience)
		if err != nil {
			return err
		}
	}
	return c.showChange(current, text.Change)
}

// showChange answers a call that made or moved a change, with 202 while the change is open.
func (c *call) showChange(current change.Change, view func(wire.Change) string) error {
	c.setLocation(current)
	status := http.StatusOK
	if current.State.Open() {
		status = http.StatusAccepted
	}
	return replyAbout(c, status, "application/json", current, func(out wire.Change) wire.Change { return out }, view)
}

func (c *call) setLocation(current change.Change) {
	if current.ID != "" {
		c.w.Header().Set("Location", c.changeURL(current.ID))
	}
}

// replyAbout answers with a body that holds a change. Making that of a large change takes many times its size
// in memory, so those take turns. The body then waits for its client compressed, and a slow client holds no turn.
func replyAbout[T any](c *call, status int, jsonType string, in change.Change, bodyOf func(wire.Change) T, view func(T) string) error {
	contentType := jsonType
	if c.asText {
		contentType = plainText
	}
	isLarge := len(in.Steps)+len(in.Plan.Operations)+len(in.Findings) > largeChange
	if c.keep != nil {
		keep := func() error {
			c.keep(bodyOf(c.wireChange(in)))
			return nil
		}
		if !isLarge {
			return keep()
		}
		return c.inTurn(keep)
	}
	write := func(to io.Writer) error {
		body := bodyOf(c.wireChange(in))
		if !c.asText {
			return encodeJSON(to, body)
		}
		_, err := io.WriteString(to, view(body))
		return err
	}
	if !isLarge {
		return withBuffer(func(body *bytes.Buffer) error {
			if err := write(body); err != nil {
				return err
			}
			return c.send(status, contentType, body.Bytes())
		})
	}
	packed := new(bytes.Buffer)
	if err := c.inTurn(func() error { return pack(packed, write) }); err != nil {
		return err
	}
	return c.stream(status, contentType, func(to io.Writer) error {
		_, err := io.Copy(to, flate.NewReader(packed))
		return err
	})
}

// inTurn does the work for a large change when that has its turn.
func (c *call) inTurn(work func() error) error {
	select {
	case c.limits.largeReplies <- struct{}{}:
		defer func() { <-c.limits.largeReplies }()
		return work()
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
}

func pack(into io.Writer, write func(io.Writer) error) error {
	packer, err := flate.NewWriter(into, flate.BestSpeed)
	if err != nil {
		return err
	}
	if err := write(packer); err != nil {
		return err
	}
	return packer.Close()
}

// pageOfChange cuts each of a change's four lists to the limit items that follow the first skip.
func pageOfChange(out wire.Change, skip, limit int) wire.Change {
	longest := max(len(out.Steps), len(out.Operations), len(out.Undo), len(out.Findings))
	if longest-limit > skip {
		out.NextCursor = encodeCursor(changeList(*out.ID), new(uint32(skip+limit)))
	}
	out.Steps = part(out.Steps, skip, limit)
	out.Operations = part(out.Operations, skip, limit)
	out.Undo = part(out.Undo, skip, limit)
	out.Findings = part(out.Findings, skip, limit)
	return out
}

// changeList names a change in a cursor, so that the cursor is refused for another change.
func changeList(id string) string { return "change " + id }

func part[T any](items []T, skip, limit int) []T {
	rest := items[min(skip, len(items)):]
	return rest[:min(limit, len(rest))]
}
