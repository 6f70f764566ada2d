package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
)

// longestReply is how much of a reply is read. Reading one to its end lets the connection be used again.
const longestReply = 64 << 10

// failure is why an endpoint did not take an event. It holds neither the secret nor the URL's path, which can be a credential.
type failure struct {
	cause      string
	retryAfter time.Duration
}

// newClient follows no redirect: it could lead to plain HTTP, and would turn the POST into a GET.
func newClient() *http.Client {
	return &http.Client{
		Transport:     http.DefaultTransport.(*http.Transport).Clone(),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func (s *Sender) body(ctx context.Context, event change.Event) ([]byte, error) {
	if !s.hook.Slack {
		return json.Marshal(wire.Notification{Type: string(event.Type), Timestamp: event.At.UTC(), Data: wire.FromEvent(event)})
	}
	var requested *change.Change
	if event.Type == change.ChangeRequested {
		c, found, err := s.store.Change(ctx, event.ChangeID)
		if err != nil {
			return nil, err
		} else if found {
			requested = &c
		}
	}
	return json.Marshal(slackMessage(event, requested, s.links))
}

func (s *Sender) send(ctx context.Context, deadline time.Time, event change.Event, body []byte) *failure {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.hook.URL.Reveal(), bytes.NewReader(body))
	if err != nil {
		return s.failureOf(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "topicgate")
	if err := s.sign(request.Header, event, body); err != nil {
		return s.failureOf(err)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return s.failureOf(err)
	}
	defer response.Body.Close()
	reply := readReply(response.Body)
	if response.StatusCode/100 == 2 {
		return nil
	}
	cause := strings.TrimSpace(fmt.Sprintf("the endpoint answered %d %s", response.StatusCode, http.StatusText(response.StatusCode)))
	if response.StatusCode/100 == 3 {
		cause += "; redirects are not followed, so put the final URL in the config"
	} else if shown := excerpt(s.mask, reply); shown != "" {
		cause += ": " + shown
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
	return &failure{cause: cause, retryAfter: time.Duration(seconds) * time.Second}
}

// readReply returns the start of a reply. If more was to come, it leaves out the last word, which could be half a secret.
func readReply(body io.Reader) string {
	reply, err := io.ReadAll(io.LimitReader(body, longestReply))
	if err != nil || len(reply) == longestReply {
		reply = reply[:bytes.LastIndexAny(reply, " \n\"<>")+1]
	}
	return string(reply)
}

// sign sets the headers of Standard Webhooks. The id is the same on every try, and its hash
// keeps it apart from an event at the same position of a database that was restored.
func (s *Sender) sign(header http.Header, event change.Event, body []byte) error {
	if s.hook.Secret == "" {
		return nil
	}
	signer, err := standardwebhooks.NewWebhookRaw(s.hook.Key())
	if err != nil {
		return err
	}
	id, now := fmt.Sprintf("evt_%d_%.12s", event.Position, strings.TrimPrefix(event.Hash, "sha256:")), time.Now()
	signature, err := signer.Sign(id, now, body)
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return err
}

func (s *Sender) failureOf(err error) *failure {
	if errors.Is(err, context.DeadlineExceeded) {
		return &failure{cause: "the endpoint did not answer in time"}
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	// The error can repeat bytes from the other side.
	return &failure{cause: "the endpoint cannot be reached: " + excerpt(s.mask, err.Error())}
}
