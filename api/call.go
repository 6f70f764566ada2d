package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-chi/chi/v5"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/strictjson"
	"github.com/topicgate/topicgate/internal/text/textfile"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

// call is one request with its reply.
type call struct {
	ctx    context.Context
	w      http.ResponseWriter
	r      *http.Request
	trace  *trace
	query  *query
	caller access.Caller
	asText bool
	asCSV  bool
	keep   func(answer any) // for CSV and the console: takes the answer in place of the client
	shown  *service.Shown   // for the console: the plan that its form has shown

	addresses Addresses
	limits    *limits
	leaveSlot func()
	waiting   bool // it has a place among its subject's waiters
}

func (s *Server) newCall(w http.ResponseWriter, r *http.Request) *call {
	c := &call{
		ctx:       r.Context(),
		w:         w,
		r:         r,
		trace:     traceOf(r),
		query:     parseQuery(r.URL.RawQuery),
		addresses: s.Addresses.seenBy(r),
		limits:    s.limits,
		leaveSlot: func() {},
	}
	c.readFormat()
	return c
}

// enter gives the call its caller, and counts it against their rate.
func (c *call) enter(caller access.Caller) error {
	c.caller = caller
	c.trace.subject = caller.Subject
	// A plan or a wait can take long. send sets the deadline again.
	_ = http.NewResponseController(c.w).SetWriteDeadline(time.Now().Add(2 * maxWait))
	return c.checkRate()
}

// path returns a parameter of the route, decoded.
func (c *call) path(name string) string {
	value := chi.URLParam(c.r, name)
	if c.r.URL.RawPath == "" { // chi then matched the decoded path
		return value
	}
	decoded, _ := url.PathUnescape(value)
	return decoded
}

func (c *call) checkPath() error {
	if !isText(c.r.URL.Path) {
		return problem.BadRequest.New("the path holds a NUL or bytes that are not UTF-8; percent-encode names as UTF-8")
	}
	return nil
}

// isText reports whether Postgres can hold the string.
func isText(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }

// rawBody reads the body, whatever its content type says.
func (c *call) rawBody() ([]byte, error) {
	tooLarge := problem.TooLarge.New("the body is larger than %d MiB; split the request", maxBody>>20)
	if c.r.ContentLength > maxBody {
		return nil, tooLarge
	}
	body, control := http.MaxBytesReader(c.w, c.r.Body, maxBody), http.NewResponseController(c.w)
	var data bytes.Buffer
	_, err := data.ReadFrom(io.LimitReader(body, largeBody))
	if err == nil && data.Len() == largeBody {
		if err := c.takeSlot(); err != nil {
			return nil, err
		}
		_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
		data.Grow(max(0, int(c.r.ContentLength)))
		_, err = data.ReadFrom(body)
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge
	} else if err != nil {
		return nil, problem.BadRequest.New("the body was cut off or came too slowly; send it again").Because(err)
	}
	_ = control.SetReadDeadline(time.Time{})
	return data.Bytes(), nil
}

// body reads the body as text, however it was saved.
func (c *call) body() (string, error) {
	data, err := c.rawBody()
	if err != nil {
		return "", err
	}
	content, err := textfile.Decode(data)
	if err != nil {
		return "", problem.BadRequest.New("the body cannot be read: %s", err)
	}
	return content, nil
}

// decode reads a JSON body. An empty one leaves target as it is.
func (c *call) decode(target any) error {
	content, err := c.body()
	if err != nil || strings.TrimSpace(content) == "" {
		return err
	}
	if faults := strictjson.Decode(content, target); len(faults) > 0 {
		return refuseBody(faults)
	}
	return nil
}

var bodyFaults = map[strictjson.Kind]problem.Kind{
	strictjson.NotJSON:      problem.InvalidJSON,
	strictjson.UnknownField: problem.UnknownField,
	strictjson.BadValue:     problem.BadRequest,
	strictjson.TooMany:      problem.Invalid,
}

func refuseBody(faults []strictjson.Fault) error {
	refusal := problem.Of(wire.Each(faults, func(f strictjson.Fault) problem.Fault {
		return problem.Fault{Kind: bodyFaults[f.Kind], Pointer: f.Pointer, Line: f.Line, Detail: f.Detail}
	}))
	if faults[0].Kind == strictjson.NotJSON {
		refusal.Detail = faults[0].Detail // it names its own line
	}
	return refusal
}

// links returns the text views that print commands for the cluster in the path.
func (c *call) links() text.Links { return c.linksFor(c.path("cluster")) }

func (c *call) linksFor(cluster string) text.Links {
	return text.Links{Changes: c.addresses.PublicURL + prefix + "/clusters/" + cluster + "/changes"}
}
