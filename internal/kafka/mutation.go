package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	recordsPerRequest = 9000 // the controller refuses a request that takes over 10,000
	topicsPerRequest  = 1000
)

const controllerChanged = "the controller changed, and the first try may have been written"

type mode bool

const (
	validate mode = false
	apply    mode = true
)

// mutation describes a controller request that takes a list of items, one for each topic.
type mutation[T any] struct {
	topic   func(T) string
	records func(T) int   // the metadata records that the item takes, or an estimate
	most    int           // optional: the records in a request, in place of recordsPerRequest; a larger item goes alone
	check   func(T) error // optional: refuses what cannot be put on the wire
	request func(items []T, validateOnly bool) kmsg.Request
	// results maps each topic that the response mentions to its error, or to nil.
	results func(items []T, response kmsg.Response) map[string]error
}

// run submits the items in chunks, and returns the errors by topic.
func (m mutation[T]) run(ctx context.Context, c *Client, items []T, mode mode) map[string]error {
	s := &submission[T]{mutation: m, client: c, mode: mode, failed: map[string]error{}, redirected: map[string]bool{}}
	if mode == apply && c.options.ReadOnly {
		s.fail(items, errReadOnly)
		return s.failed
	}
	var sound []T
	for _, item := range items {
		if m.check != nil {
			if err := m.check(item); err != nil {
				s.failed[m.topic(item)] = err
				continue
			}
		}
		sound = append(sound, item)
	}
	for _, chunk := range m.chunks(sound) {
		s.submit(ctx, chunk)
	}
	return s.failed
}

func (m mutation[T]) chunks(items []T) [][]T {
	var chunks [][]T
	start, records := 0, 0
	for i, item := range items {
		cost := max(1, m.records(item))
		if i > start && (records+cost > cmp.Or(m.most, recordsPerRequest) || i-start == topicsPerRequest) {
			chunks = append(chunks, items[start:i])
			start, records = i, 0
		}
		records += cost
	}
	if start < len(items) {
		chunks = append(chunks, items[start:])
	}
	return chunks
}

// submission is one run of a mutation.
type submission[T any] struct {
	mutation[T]
	client     *Client
	mode       mode
	failed     map[string]error
	redirected map[string]bool // the topics that met NOT_CONTROLLER
	away       error           // why Kafka could not be reached; later chunks do not wait to learn it again
}

// submit sends one chunk, and then those of its items that Kafka asks to be sent again soon.
func (s *submission[T]) submit(ctx context.Context, items []T) {
	for retry := newPatience(ctx, s.client.timing.settle); ; {
		response, err := s.send(ctx, items)
		if err != nil {
			s.fail(items, asVerdict(err))
			return
		}
		results := s.results(items, response)
		if len(items) > 1 && !slices.ContainsFunc(items, func(item T) bool { return !tooLarge(results[s.topic(item)]) }) {
			s.submit(ctx, items[:len(items)/2])
			s.submit(ctx, items[len(items)/2:])
			return
		}
		wait := throttleOf(response)
		items = s.record(items, results, wait)
		if len(items) == 0 || !retry.wait(ctx, wait) {
			return
		}
	}
}

func (s *submission[T]) send(ctx context.Context, items []T) (kmsg.Response, error) {
	if s.away != nil {
		return nil, s.away
	}
	response, err := s.client.askController(ctx, &call{request: s.request(items, s.mode == validate), write: s.mode == apply})
	if errors.Is(err, cluster.ErrNotSent) {
		s.away = err
	}
	return response, err
}

// record keeps the results, and returns the items that may be sent again.
func (s *submission[T]) record(items []T, results map[string]error, wait time.Duration) (again []T) {
	for _, item := range items {
		topic := s.topic(item)
		err, answered := results[topic]
		switch {
		case !answered:
			err = errNoAnswer
		case err == nil:
			delete(s.failed, topic)
			continue
		case errors.Is(err, kerr.NotController):
			s.redirected[topic] = true
			again = append(again, item)
		case errors.Is(err, kerr.ThrottlingQuotaExceeded):
			s.client.probed.noteOverQuota()
			s.failed[topic] = overQuota(wait)
			// A validation has learnt all that it can, and another would be charged to the quota like a write.
			if s.mode == apply {
				again = append(again, item)
			}
			continue
		case s.mode == apply && s.redirected[topic] && isAny(err, kerr.TopicAlreadyExists, kerr.InvalidPartitions, kerr.UnknownTopicID):
			// A deposed controller also says NOT_CONTROLLER of writes that its successor goes on to commit.
			s.failed[topic] = leftOpen(controllerChanged, err)
			continue
		}
		s.failed[topic] = asVerdict(err)
	}
	return again
}

// fail gives the items the error of a whole request. It cannot say that nothing was written where an earlier try may have been.
func (s *submission[T]) fail(items []T, err error) {
	for _, item := range items {
		topic := s.topic(item)
		s.failed[topic] = err
		if s.mode == apply && s.redirected[topic] {
			s.failed[topic] = leftOpen(controllerChanged, err)
		}
	}
}

// tooLarge recognises the controller's refusal of a whole request for its size, which has no code of its own.
func tooLarge(err error) bool {
	return errors.Is(err, kerr.PolicyViolation) && strings.Contains(strings.ToLower(err.Error()), "excessively large")
}
