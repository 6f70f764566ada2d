package kafka

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const sideBySideCalls = 20

func atOnce(call func(i int) map[string]error) []map[string]error {
	answers := make([]map[string]error, sideBySideCalls)
	var calls sync.WaitGroup
	for i := range answers {
		calls.Go(func() { answers[i] = call(i) })
	}
	calls.Wait()
	return answers
}

func TestSmallCallsShareRequestsButNeverWithAValidation(t *testing.T) {
	f := startFake(t)
	c := f.connect(t)
	succeeded(t, c.Writer().Create(t.Context(), newTopics("warm")))
	var requests atomic.Int64
	f.ControlKey(kmsg.CreateTopics.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		f.KeepControl()
		time.Sleep(25 * time.Millisecond) // as a controller lingers
		requests.Add(1)
		return nil, nil, false
	})
	var names []string
	for i := range sideBySideCalls {
		names = append(names, fmt.Sprintf("t%02d", i))
	}
	for _, failed := range atOnce(func(i int) map[string]error {
		if i%2 == 0 {
			return c.ValidateCreate(t.Context(), newTopics(names[i]))
		}
		return c.Writer().Create(t.Context(), newTopics(names[i]))
	}) {
		succeeded(t, failed)
	}
	view := must(c.Metadata(t.Context(), AnyBroker, names))(t)
	for i, name := range names {
		_, exists := view.Topic(name)
		equal(t, name+" exists", exists, i%2 == 1)
	}
	if requests.Load() >= sideBySideCalls {
		t.Errorf("%d calls took %d requests", sideBySideCalls, requests.Load())
	}
}

// testSharedRequests shows that Kafka's refusal of one topic does not touch the others in its request.
func testSharedRequests(t *testing.T, k live) {
	name := func(i int) string { return fmt.Sprint(k.name, "-", i) }
	requireVerdicts := func(answers []map[string]error, topic func(int) string, code string) {
		t.Helper()
		for i, failed := range answers {
			if i%4 != 3 {
				succeeded(t, failed)
				continue
			}
			equal(t, "failures", len(failed), 1)
			refused(t, failed[topic(i)], code)
		}
	}
	policyOf := func(i int) map[string]string {
		return map[string]string{"cleanup.policy": []string{"delete", "compact", "compact,delete", "shred"}[i%4]}
	}
	creates := atOnce(func(i int) map[string]error {
		return k.Writer().Create(t.Context(), []cluster.NewTopic{{Name: name(i), Partitions: 1, ReplicationFactor: 1, Configs: policyOf(i)}})
	})
	requireVerdicts(creates, name, "INVALID_CONFIG")

	// Every topic that exists is asked about, and some of them twice.
	existing := func(i int) string { return name(i - i%4/3) }
	for i := range sideBySideCalls {
		k.await(t, existing(i), func(cluster.Topic) bool { return true })
	}
	checks := atOnce(func(i int) map[string]error {
		return k.ValidateConfigs(t.Context(), []cluster.ConfigEdit{{Topic: existing(i), Set: policyOf(i)}})
	})
	requireVerdicts(checks, existing, "INVALID_CONFIG")

	// This has fewer characters than the controller allows, but more bytes than a broker reads.
	tooLong := map[string]string{"cleanup.policy": strings.Repeat("€", 11_000)}
	edits := []cluster.ConfigEdit{{Topic: name(0), Set: policyOf(0)}, {Topic: name(1), Set: tooLong}}
	failed := k.ValidateConfigs(t.Context(), edits)
	equal(t, "failures", len(failed), 1)
	refused(t, failed[name(1)], "INVALID_CONFIG")
	unchecked := configEditing
	unchecked.check = nil
	equal(t, "failures if it is sent", len(unchecked.run(t.Context(), k.Client, edits, validate)), 2)
}
