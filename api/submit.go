package api

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

const (
	maxWait           = 10 * time.Minute
	maxRemark         = 4096
	maxIdempotencyKey = 255
)

// submit is the end of every route that makes a change. content is the body less its options.
func (s *Server) submit(c *call, request service.Request, inBody wire.ChangeOptions, content any) error {
	q := c.query
	options := wire.ChangeOptions{Reason: q.remark("reason", q.either("reason", inBody.Reason)), DryRun: q.flag("dry_run") || inBody.DryRun}
	options.Override = q.overrides(inBody.Override, options.Reason)
	options.Source = q.remark("source", q.either("source", inBody.Source))
	options.BreakGlass = q.flag("break_glass") || inBody.BreakGlass
	if slices.Contains(strings.Split(c.r.URL.RawQuery, "&"), "break_glass=") { // as an unset variable leaves it
		q.fault("break_glass", "break_glass has an empty value; write break_glass=true, or leave it out")
	}
	if options.BreakGlass && options.Reason == "" {
		q.fault("reason", "break_glass takes a reason; say what cannot wait for an approval")
	}
	patience := q.wait(inBody.Wait)
	request.Key = c.idempotencyKey()
	if err := q.err(); err != nil {
		return err
	}
	if err := c.reserveWait(patience); err != nil {
		return err
	}
	request.Cluster = c.path("cluster")
	request.Reason = options.Reason
	request.DryRun = options.DryRun
	request.Overrides = options.Override
	request.Source = options.Source
	request.BreakGlass = options.BreakGlass
	request.Shown = c.shown
	if c.shown != nil {
		// A form's key is made from its operations. It stays the same request from its dry run on, whatever reason is typed.
		request.Fingerprint = request.Key
	} else if request.Key != "" {
		hash := sha256.New()
		if err := json.NewEncoder(hash).Encode([]any{c.r.Method, c.r.URL.Path, options, content}); err != nil {
			return err
		}
		request.Fingerprint = hex.EncodeToString(hash.Sum(nil))
	}
	c.leaveSlot()
	filed, err := s.Service.Submit(c.ctx, c.caller, request)
	if err != nil {
		return err
	}
	return s.replyChange(c, filed, patience)
}

// idempotencyKey takes the header bare or, as the IETF draft writes it, in quotes.
func (c *call) idempotencyKey() string {
	const header = "Idempotency-Key"
	key := strings.Trim(c.r.Header.Get(header), `"`)
	if len(key) > maxIdempotencyKey || !utf8.ValidString(key) || strings.ContainsFunc(key, unicode.IsControl) {
		c.query.fault(header, "the %s must be plain text of at most %d bytes; a UUID does well", header, maxIdempotencyKey)
	}
	return key
}

// either reads an option that may be in the query or in the body.
func (q *query) either(name, inBody string) string {
	inQuery := q.text(name)
	if inQuery == "" {
		return inBody
	}
	if inBody != "" && inBody != inQuery {
		q.fault(name, "%s is in both the query and the body, with different values; keep one", name)
	}
	return inQuery
}

func (q *query) remark(name, text string) string {
	if n := utf8.RuneCountInString(text); n > maxRemark {
		q.fault(name, "%s has %d characters; shorten it to %d", name, n, maxRemark)
	}
	return strings.TrimSpace(text)
}

// wait is nil if the caller does not want to wait.
func (q *query) wait(inBody string) *time.Duration {
	value := q.either("wait", inBody)
	if value == "" && !q.values.Has("wait") {
		return nil
	}
	patience, err := units.ParseDuration(value)
	if err != nil || patience > maxWait {
		q.fault("wait", "wait cannot be %s; give a duration such as 30s, of at most 10m", problem.Quote(value))
	}
	return &patience
}

func (q *query) overrides(inBody []string, reason string) []string {
	overrides := slices.Compact(slices.Sorted(slices.Values(slices.Concat(q.all("override"), inBody))))
	for _, override := range overrides {
		if code, topic, _ := strings.Cut(override, ":"); code == "" || topic == "" {
			q.fault("override", "override cannot be %s; write it as code:topic, from the finding that blocks the change", problem.Quote(override))
			break
		}
	}
	if len(overrides) > 0 && reason == "" {
		q.fault("reason", "an override takes a reason; say why the guard does not apply")
	}
	return overrides
}
