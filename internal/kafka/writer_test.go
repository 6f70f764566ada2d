package kafka

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// loseNext closes the connection on the next request of a kind, after the broker has received it.
func (f *fake) loseNext(key kmsg.Key) {
	f.ControlKey(key.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) { return nil, errors.New("lost"), true })
}

func (f *fake) failCreate(topic string, code *kerr.Error, times int) {
	f.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.CreateTopics}, Topic: topic, Err: code, Count: times})
}

func TestLostReply(t *testing.T) {
	f := startFake(t)
	c := f.connect(t)
	creates := f.count(kmsg.CreateTopics)
	succeeded(t, c.Writer().Create(t.Context(), newTopics("warm")))

	f.loseNext(kmsg.CreateTopics)
	ambiguous(t, c.Writer().Create(t.Context(), newTopics("a"))["a"])
	equal(t, "requests, with the write not sent again", creates.Load(), 2)

	f.loseNext(kmsg.CreateTopics)
	succeeded(t, c.ValidateCreate(t.Context(), newTopics("a")))
}

func TestOpenOutcomesAreNotRetried(t *testing.T) {
	for _, code := range []*kerr.Error{kerr.RequestTimedOut, kerr.UnknownServerError, kerr.NetworkException, {Code: 9999}} {
		f := startFake(t)
		creates := f.count(kmsg.CreateTopics)
		f.failCreate("a", code, 1)
		ambiguous(t, f.connect(t).Writer().Create(t.Context(), newTopics("a"))["a"])
		equal(t, "requests", creates.Load(), 1)
	}
}

func TestOnlyUnacceptedTopicsAreSentAgain(t *testing.T) {
	for _, code := range []*kerr.Error{kerr.ThrottlingQuotaExceeded, kerr.NotController} {
		f := startFake(t)
		f.failCreate("b", code, 2)
		// Sending a again would fail, since it exists by then.
		succeeded(t, f.connect(t).Writer().Create(t.Context(), newTopics("a", "b")))
		equal(t, "b exists", f.TopicInfo("b") != nil, true)
	}
}

func TestExistingAfterAnElectionIsOpen(t *testing.T) {
	f := startFake(t, kfake.SeedTopics(1, "a"))
	f.failCreate("a", kerr.NotController, 1)
	ambiguous(t, f.connect(t).Writer().Create(t.Context(), newTopics("a"))["a"])
}

func TestAnOutageAfterAnElectionIsOpen(t *testing.T) {
	f := startFake(t)
	f.failCreate("a", kerr.NotController, 1)
	goAway := func(api string, _ time.Duration, _ error) {
		if api == kmsg.CreateTopics.Name() {
			for _, gate := range f.gates {
				gate.set(gateCut)
			}
		}
	}
	c := connect(t, Options{Brokers: f.ListenAddrs(), Observe: goAway})
	ambiguous(t, c.Writer().Create(t.Context(), newTopics("a"))["a"])
}

func TestThrottleLongerThanTheDeadline(t *testing.T) {
	f := startFake(t)
	f.ControlKey(kmsg.CreateTopics.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		response := r.ResponseKind().(*kmsg.CreateTopicsResponse)
		response.ThrottleMillis = int32(time.Hour.Milliseconds())
		response.Topics = []kmsg.CreateTopicsResponseTopic{{Topic: "a", ErrorCode: kerr.ThrottlingQuotaExceeded.Code}}
		return response, nil, true
	})
	failed := f.connect(t).Writer().Create(t.Context(), newTopics("a", "unmentioned"))
	refused(t, failed["a"], "THROTTLING_QUOTA_EXCEEDED")
	ambiguous(t, failed["unmentioned"])
}

func TestWriteOnAConnectionClosedWhileIdle(t *testing.T) {
	f := startFake(t)
	c := f.connect(t)
	succeeded(t, c.Writer().Create(t.Context(), newTopics("a")))
	c.prefer(c.endpointOf(0)) // so that no lookup finds the controller's dead connection first
	f.gates[2].set(gateCut)
	f.gates[2].set(gateOpen)
	succeeded(t, c.Writer().Create(t.Context(), newTopics("b")))
}

func TestNothingIsSentAfterTheContextEnds(t *testing.T) {
	f := startFake(t)
	c := f.connect(t)
	must(c.Metadata(t.Context(), 2, nil))(t)
	creates := f.count(kmsg.CreateTopics)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// The context ends during the greeting that comes just before the write.
	f.ControlKey(kmsg.ApiVersions.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		cancel()
		return nil, nil, false
	})
	err := c.Writer().Create(ctx, newTopics("late"))["late"]
	if !errors.Is(err, cluster.ErrNotSent) || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want ErrNotSent and context.Canceled", err)
	}
	succeeded(t, c.Writer().Create(t.Context(), newTopics("next")))
	equal(t, "requests", creates.Load(), 1)
}

func TestBrokerGivesUpBeforeTheCaller(t *testing.T) {
	f := startFake(t)
	timeouts := make(chan int32, 1)
	f.ControlKey(kmsg.CreateTopics.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		timeouts <- r.(*kmsg.CreateTopicsRequest).TimeoutMillis
		return nil, nil, false
	})
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	succeeded(t, f.connect(t).Writer().Create(ctx, newTopics("a")))
	if timeout := <-timeouts; timeout <= 0 || timeout > 16_000 {
		t.Errorf("timeout_ms = %d, want at most four fifths of 20 s", timeout)
	}
}

func TestReadOnly(t *testing.T) {
	f := startFake(t, kfake.SeedTopics(1, "a"))
	c := connect(t, Options{Brokers: f.ListenAddrs(), ReadOnly: true})
	creates := f.count(kmsg.CreateTopics)
	id := must(c.Metadata(t.Context(), AnyBroker, nil))(t).Topics[0].ID
	w := c.Writer()
	refused(t, w.Create(t.Context(), newTopics("b"))["b"], "READ_ONLY")
	refused(t, w.EditConfigs(t.Context(), []cluster.ConfigEdit{{Topic: "a"}})["a"], "READ_ONLY")
	refused(t, w.Grow(t.Context(), []cluster.Growth{{Topic: "a", Partitions: 2}})["a"], "READ_ONLY")
	refused(t, w.Delete(t.Context(), []cluster.Removal{{Topic: "a", ID: id}})["a"], "READ_ONLY")
	must(c.Defaults(t.Context(), "probe"))(t)
	equal(t, "creates, probes included", creates.Load(), 0)
}
