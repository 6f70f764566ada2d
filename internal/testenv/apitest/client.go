package apitest

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/wire"
)

// Paths. All but Prefix are relative to it, as a Client takes them.
const (
	Prefix = "/api/v1"
	Main   = "/clusters/main"
	Topics = Main + "/topics"
)

// patience only turns a hang into a failure.
const patience = 2 * time.Minute

var httpClient = &http.Client{
	Timeout:       patience + 30*time.Second,
	Transport:     &http.Transport{DisableKeepAlives: true, ExpectContinueTimeout: patience},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Client calls the API as one user. Calls that return a Reply may be made from any goroutine.
type Client struct {
	t      testing.TB
	base   string
	header http.Header
}

// NewClient returns a client for the service at url. With an empty token it sends none.
func NewClient(t testing.TB, url, token string) Client {
	c := Client{t: t, base: url + Prefix, header: http.Header{}}
	if token != "" {
		c.header.Set("Authorization", "Bearer "+token)
	}
	return c
}

// With returns a client that also sends this header.
func (c Client) With(name, value string) Client {
	c.header = c.header.Clone()
	c.header.Set(name, value)
	return c
}

// In returns a client that reports to a subtest.
func (c Client) In(t testing.TB) Client {
	c.t = t
	return c
}

// AtRoot returns a client whose paths start at the server's root, such as /healthz.
func (c Client) AtRoot() Client {
	c.base = strings.TrimSuffix(c.base, Prefix)
	return c
}

// Do sends a request. A string body goes as it is, under curl's default content type; any other but nil as JSON.
func (c Client) Do(method, path string, body any) Reply {
	c.t.Helper()
	reply := Reply{t: c.t, call: method + " " + path}
	if err := c.exchange(method, path, body, &reply); err != nil {
		c.t.Errorf("%s: %v", reply.call, err)
	}
	return reply
}

func (c Client) exchange(method, path string, body any, reply *Reply) error {
	text, raw := body.(string)
	contentType := "application/x-www-form-urlencoded"
	if !raw && body != nil {
		data, err := json.Marshal(body)
		if err != nil {
			return err
		}
		text, contentType = string(data), "application/json"
	}
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.base+path, strings.NewReader(text))
	if err != nil {
		return err
	}
	request.Header = c.header.Clone()
	if body != nil && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", contentType)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	reply.Status, reply.Header, reply.Body = response.StatusCode, response.Header, string(data)
	return checkReply(request, *reply)
}

// Get sends a GET.
func (c Client) Get(path string) Reply {
	c.t.Helper()
	return c.Do(http.MethodGet, path, nil)
}

// Post sends a POST.
func (c Client) Post(path string, body any) Reply {
	c.t.Helper()
	return c.Do(http.MethodPost, path, body)
}

// Patch sends a PATCH.
func (c Client) Patch(path string, body any) Reply {
	c.t.Helper()
	return c.Do(http.MethodPatch, path, body)
}

// Delete sends a DELETE.
func (c Client) Delete(path string) Reply {
	c.t.Helper()
	return c.Do(http.MethodDelete, path, nil)
}

// Request asks for the operations on the cluster "main".
func (c Client) Request(operations ...Object) Reply {
	c.t.Helper()
	return c.Post(Main+"/changes", Object{"operations": operations})
}

// Approve approves a change and waits for its end.
func (c Client) Approve(change wire.Change) Reply {
	c.t.Helper()
	return c.Post(Path(change)+"/approve", Object{"digest": change.Digest, "wait": patience.String()})
}

// ApproveOnly approves a change without waiting.
func (c Client) ApproveOnly(change wire.Change) Reply {
	c.t.Helper()
	return c.Post(Path(change)+"/approve", Object{"digest": change.Digest})
}

// Wait waits for the end of a change.
func (c Client) Wait(change wire.Change) Reply {
	c.t.Helper()
	return c.Get(Path(change) + "/wait?wait=" + patience.String())
}

// Topic reads a topic of "main", live.
func (c Client) Topic(name string) wire.Topic {
	c.t.Helper()
	return Decode[wire.Topic](c.Get(Topics+"/"+name), http.StatusOK)
}

// Topics reads a page of the topics of "main".
func (c Client) Topics(query string) wire.List[wire.TopicSummary] {
	c.t.Helper()
	return Decode[wire.List[wire.TopicSummary]](c.Get(Topics+"?"+query), http.StatusOK)
}

// Changes reads every page of the changes that match.
func (c Client) Changes(query string) []wire.ChangeSummary {
	c.t.Helper()
	return All[wire.ChangeSummary](c, "/changes?"+query)
}

// History reads every page of the events that match.
func (c Client) History(query string) []wire.Event {
	c.t.Helper()
	return All[wire.Event](c, "/history?"+query)
}

// EventTypes returns the types of a change's events, oldest first.
func (c Client) EventTypes(change wire.Change) []string {
	c.t.Helper()
	return wire.Each(c.History("after=0&type=change.*,topic.*&change_id="+*change.ID), func(e wire.Event) string { return e.Type })
}

// Path returns the path of a stored change.
func Path(change wire.Change) string { return "/changes/" + *change.ID }
