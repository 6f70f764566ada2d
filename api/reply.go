package api

import (
	"context"
	"errors"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/wire"
)

const (
	plainText          = "text/plain; charset=utf-8"
	problemJSON        = "application/problem+json"
	statusClientClosed = 499
)

// prefersText is true when text/plain is wanted more than JSON. Browsers' HTTP clients list both equally.
func prefersText(accept string) bool {
	return weightOf(accept, "text/plain") > weightOf(accept, "json")
}

// prefersCSV is true when text/csv is wanted more than both other forms.
func prefersCSV(accept string) bool {
	return weightOf(accept, csvType) > max(weightOf(accept, "json"), weightOf(accept, "text/plain"))
}

// weightOf is the highest weight that Accept gives to a media type with this ending.
func weightOf(accept, ending string) float64 {
	var highest float64
	for part := range strings.SplitSeq(accept, ",") {
		mediaType, params, err := mime.ParseMediaType(part)
		if err != nil {
			continue
		}
		weight, err := strconv.ParseFloat(params["q"], 64)
		if err != nil {
			weight = 1
		}
		if strings.HasSuffix(mediaType, ending) {
			highest = max(highest, weight)
		}
	}
	return highest
}

// reply answers with the value as JSON, or with its view for people.
func reply[T any](c *call, status int, value T, view func(T) string) error {
	if c.keep != nil {
		c.keep(value)
		return nil
	}
	if c.asText {
		return c.send(status, plainText, []byte(view(value)))
	}
	return c.sendJSON(status, "application/json", value)
}

func (c *call) send(status int, contentType string, body []byte) error {
	c.leaveSlot()
	_ = http.NewResponseController(c.w).SetWriteDeadline(time.Now().Add(replyTimeout))
	c.w.Header().Set("Content-Type", contentType)
	c.w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	c.w.WriteHeader(status)
	_, _ = c.w.Write(body) // a caller who has left cannot be told
	return nil
}

// explain notes an error for the log, and returns what the caller is told. One that is no problem is shown only in the log.
func (c *call) explain(err error) *problem.Problem {
	c.trace.err = err
	if p := problem.As(err); p != nil {
		return p
	}
	if errors.Is(c.ctx.Err(), context.Canceled) {
		return problem.Kind{Status: statusClientClosed}.New("the request was broken off")
	}
	return problem.Internal.New("something went wrong in the service; its log has the cause under this request_id")
}

// fail is the one place where an error becomes a reply of the API.
func (c *call) fail(err error) {
	p := c.explain(err)
	switch p.Status {
	case statusClientClosed:
		c.w.WriteHeader(statusClientClosed)
		return
	case http.StatusUnauthorized:
		c.w.Header().Set("WWW-Authenticate", `Bearer realm="topicgate"`)
	case http.StatusServiceUnavailable:
		c.w.Header().Set("Retry-After", "5")
	}
	body := wire.Problem{
		Type:      "urn:topicgate:problem:" + p.Code,
		Title:     http.StatusText(p.Status),
		Status:    p.Status,
		Code:      p.Code,
		Detail:    p.Detail,
		RequestID: c.trace.id,
		Findings:  wire.FromFindings(p.Findings),
	}
	for _, f := range p.Faults {
		body.Errors = append(body.Errors, wire.Fault{Code: f.Kind.Code, Detail: f.Detail, Pointer: f.Pointer, Parameter: f.Parameter, Line: f.Line})
	}
	if p.Change != nil {
		withChange := func(out wire.Change) wire.Problem {
			whole := body
			whole.Change = &out
			return whole
		}
		if replyAbout(c, p.Status, problemJSON, *p.Change, withChange, text.Problem) != nil {
			c.w.WriteHeader(statusClientClosed) // the caller left before the reply's turn
		}
		return
	}
	if c.asText {
		_ = c.send(p.Status, plainText, []byte(text.Problem(body)))
		return
	}
	_ = c.sendJSON(p.Status, problemJSON, body)
}
