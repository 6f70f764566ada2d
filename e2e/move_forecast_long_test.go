//go:build long

package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// writeSteadily writes to a topic's first partition at that many KiB a second, until the test ends. It counts the KiB.
func writeSteadily(t *testing.T, kafka *apitest.Kafka, topic string, rate int) *atomic.Int64 {
	written := new(atomic.Int64)
	var producer sync.WaitGroup
	t.Cleanup(producer.Wait)
	producer.Go(func() {
		tick := time.NewTicker(time.Second / 10)
		defer tick.Stop()
		for ; t.Context().Err() == nil; <-tick.C {
			record := &kgo.Record{Topic: topic, Value: make([]byte, rate<<10/10)}
			rand.Read(record.Value)
			kafka.Client.Produce(context.Background(), record, func(*kgo.Record, error) { written.Add(int64(rate / 10)) })
		}
	})
	return written
}

func TestAForecastsTimeAndWarningHoldOnRealBrokers(t *testing.T) {
	t.Parallel()
	f := startFleet(t, nil)
	s := apitest.Start(t, apitest.Options{Brokers: f.kafka.Brokers})

	// A busy machine can only make a move slower, so only the lower bound is asserted.
	f.topic("idle", 160, slices.Repeat([][]int32{{4}}, 8)...)
	c := s.Requester.Request(withField(drain(4), "throttle", "2MiB")).Change(202)
	apitest.Equal(t, "seconds for 80 MiB and their batches' headers", *c.Forecast.Seconds, 41)
	began := time.Now()
	s.Approver.Approve(c).Change(200)
	took := time.Since(began).Seconds()
	t.Logf("the drain took %.0f s, and its plan showed %d s", took, *c.Forecast.Seconds)
	if took < float64(*c.Forecast.Seconds)/2 {
		t.Errorf("it took %.0f s, so the throttle has not held", took)
	}

	// The writes are 60% of the throttle, but the leader sends them to two followers before the new one gets its turn.
	f.topic("busy", 160, []int32{2, 3, 4})
	written := writeSteadily(t, f.kafka, "busy", 600)
	awaitMore := func(kibibytes int64) {
		least := written.Load() + kibibytes
		testenv.Eventually(t, "more records", func() bool { return written.Load() >= least })
	}
	awaitMore(600)
	op := moveTo("busy", []int32{2, 3, 1})
	ample := dryRun(s.Requester, withField(op, "throttle", "20MiB")).Change(200)
	apitest.Equal(t, "findings with an ample throttle", findingsInBrief(ample.Findings), nil)
	c = s.Requester.Request(withField(op, "throttle", "1000KiB")).Change(202)
	leader := leadersOf(t, f.kafka, "busy")[0] // Kafka chose it at random, and it stays if it is among the replicas
	apitest.Contains(t, findingWith(t, c.Findings, "throttle-outrun").Message, "the writes to busy", fmt.Sprint("at broker ", leader))
	apitest.Equal(t, "the time", c.Forecast.Seconds, nil)
	s.Approver.ApproveOnly(c).Want(202)
	behind := func() int64 {
		p := awaitChange(t, s, c, "the move to begin", func(c wire.Change) bool { return c.Progress != nil }).Progress
		return *p.BytesTotal - *p.BytesDone
	}
	awaitMore(8 << 10) // past the burst that an idle quota allows
	earlier := behind()
	awaitMore(12 << 10)
	later := behind()
	t.Logf("the new replica was %d KiB behind, and 12 MiB of writes later %d KiB", earlier>>10, later>>10)
	if later <= earlier {
		t.Error("it is catching up, so the warning was wrong")
	}
	s.Requester.Post(apitest.Path(c)+"/cancel", nil).Want(202)
	s.Viewer.Wait(c).Problem(409, "change-cancelled")
	s.Apply(withField(op, "throttle", "20MiB"))
	f.requireNoThrottle(1, 2, 3, 4)
}
