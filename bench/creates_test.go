//go:build bench && linux

package bench

import (
	"fmt"
	"net/http"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
	"github.com/topicgate/topicgate/store"
)

// creator does what is not timed, and returns the work that creates the topics.
type creator func(names []string) (work func())

func creates(r *rig) {
	made := 0
	newNames := func(n int) (names []string) {
		for range n {
			made++
			names = append(names, fmt.Sprintf("new-%05d", made))
		}
		return names
	}
	race := func(topics, rounds int, sides ...creator) (middle []time.Duration) {
		times := make([][]time.Duration, len(sides))
		for turn := range rounds * len(sides) {
			names, side := newNames(topics), turn%len(sides)
			times[side] = append(times[side], timed(sides[side](names)))
			r.bare.awaitLeaders(names)
			if topics > 1 {
				r.bare.remove(names) // or the broker would pass 20,000 open files
			}
		}
		for _, each := range times {
			middle = append(middle, quantile(each, 0.5))
		}
		return middle
	}
	times := race(1, 21, r.byChange, r.byRequest)
	tool := medians(3, func() { r.kafkaTopics("--create", "--topic", newNames(1)[0], "--partitions", "2") })[0]
	r.rows.Compare("One create, from approval to applied", times[0], "kafka-topics --create", tool, benchtable.Faster(10), "bare create "+benchtable.Millis(times[1]))

	times = race(1000, 5, r.byChange, r.byRequest, r.byPromises())
	r.rows.Compare("1,000 creates, from approval to applied", times[0], "bare", times[1], benchtable.Within(2),
		fmt.Sprintf("bare, with its checks and events %s, or %.2f×", benchtable.Millis(times[2]), float64(times[2])/float64(times[1])))
}

func (r *rig) byChange(names []string) func() {
	c := r.service.Requester.Post(apply, manifestOf(names, noConfigs)).Change(202)
	return func() {
		call(r.t, r.service, apitest.Approver, http.MethodPost, apitest.Path(c)+"/approve?wait=2m", `{"digest": "`+c.Digest+`"}`, `"state":"applied"`)
	}
}

func (r *rig) byRequest(names []string) func() {
	return func() { r.bare.create(names, noConfigs) }
}

// byPromises is the least that any change must do: see that the names are free, create the topics, read them back,
// and put an event for each in the history. It reads no plan, takes no lock, and saves no intent, step or baseline.
func (r *rig) byPromises() creator {
	db, err := store.Open(testenv.Database(r.t))
	must(r.t, err)
	r.t.Cleanup(db.Close)
	must(r.t, db.Migrate(r.t.Context()))
	return func(names []string) func() {
		diff := []change.Diff{{Field: change.FieldPartitions, After: new("2")}, {Field: change.FieldReplicationFactor, After: new("1")}}
		record := func(tx *store.Tx) error {
			for _, name := range names {
				tx.Record(change.Event{Type: change.TopicCreated, Cluster: "main", Topics: []string{name}, Diff: diff})
			}
			return nil
		}
		return func() {
			r.bare.metadata(names)
			r.bare.create(names, noConfigs)
			together(func() { r.bare.metadata(names) }, func() { r.bare.configs(names) })
			must(r.t, db.Transact(r.t.Context(), record))
		}
	}
}

// remove deletes topics, and lets the broker finish with their logs.
func (b *bare) remove(names []string) {
	request := kmsg.NewPtrDeleteTopicsRequest()
	request.TimeoutMillis = 60_000
	for i := range names {
		request.Topics = append(request.Topics, kmsg.DeleteTopicsRequestTopic{Topic: &names[i]})
	}
	for _, topic := range send[*kmsg.DeleteTopicsResponse](b, 0, request).Topics {
		b.check(topic.ErrorCode)
	}
	testenv.Eventually(b.t, "the topics to go", func() bool { return len(b.metadata(names)) == 0 })
	time.Sleep(3 * time.Second)
}
