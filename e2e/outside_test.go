package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// outsider edits Kafka with other tools, and reads what the replicas make of it.
type outsider struct {
	*apitest.Kafka
	t        *testing.T
	replicas []*apitest.Service
	marks    int
}

// startOutsider returns once the service has had its first sight of the cluster.
func startOutsider(t *testing.T, kafka *apitest.Kafka, o apitest.Options) *outsider {
	t.Helper()
	kafka.Create(kafka.Prefix+"marker", 1, 1, configs{})
	if o.Brokers == nil {
		o.Brokers = kafka.Brokers
	}
	out := &outsider{Kafka: kafka, t: t, replicas: []*apitest.Service{apitest.Start(t, o)}}
	out.until("the first sight", func() bool { return out.sql(`SELECT baseline_of FROM clusters`) != "" })
	return out
}

func (o *outsider) sql(query string, args ...any) (text string) {
	o.t.Helper()
	conn, err := pgx.Connect(o.t.Context(), o.replicas[0].Options.Database)
	if err == nil {
		err = errors.Join(conn.QueryRow(o.t.Context(), query, args...).Scan(&text), conn.Close(o.t.Context()))
	}
	if err != nil {
		o.t.Fatal(err)
	}
	return text
}

func (o *outsider) until(what string, holds func() bool) {
	o.t.Helper()
	testenv.Eventually(o.t, what, func() bool {
		if holds() {
			return true
		}
		atOnce(len(o.replicas), func(i int) apitest.Reply { return o.replicas[i].Admin.Get(topics + "?fresh&limit=1") })
		return holds()
	})
}

func (o *outsider) events(topic string) []wire.Event {
	o.t.Helper()
	return slices.DeleteFunc(o.replicas[0].Admin.History("after=0&type=topic.*&topic="+topic), func(e wire.Event) bool { return e.Origin != "outside" })
}

// look returns once a whole read that began after the call has been recorded, which an edit of the marker shows.
func (o *outsider) look() {
	o.t.Helper()
	for range 2 { // the first may be confirmed on the strength of an earlier read
		o.marks++
		o.Set(o.Prefix+"marker", "retention.ms", strconv.Itoa(1_000_000+o.marks))
		o.until("the marker's edit", func() bool { return len(o.events(o.Prefix+"marker")) == o.marks })
	}
}

// expect waits for as many outside events on the topic, and requires that they are these, as "TYPE FIELD:BEFORE>AFTER ...".
func (o *outsider) expect(topic string, want ...string) (events []wire.Event) {
	o.t.Helper()
	o.until(fmt.Sprint(want), func() bool { events = o.events(topic); return len(events) >= len(want) })
	apitest.Equal(o.t, "outside events on "+topic, wire.Each(events, func(e wire.Event) string {
		if e.Actor != nil || e.ChangeID != nil || e.Window == nil || e.Window.From == nil {
			o.t.Fatalf("an outside event has a window, and no actor or change: %+v", e)
		}
		text := strings.TrimPrefix(e.Type, "topic.")
		for _, diff := range e.Diff {
			before, after := "", ""
			if diff.Before != nil {
				before = *diff.Before
			}
			if diff.After != nil {
				after = *diff.After
			}
			text += " " + diff.Field + ":" + before + ">" + after
		}
		return text
	}), want)
	return events
}

// inWindow requires that the event's window holds a moment before the edit was over, and one after it began.
func (o *outsider) inWindow(e wire.Event, began, over time.Time) {
	o.t.Helper()
	if e.Window.From.After(over) || e.Window.To.Before(began) {
		o.t.Errorf("%s happened from %v to %v, outside its window %v to %v", e.Summary, began, over, e.Window.From, e.Window.To)
	}
}

func (o *outsider) replicasOf(topic string) []int32 {
	o.t.Helper()
	return o.replicas[0].Admin.Topic(topic).PartitionDetails[0].Replicas
}

func (o *outsider) reassign(topic string, replicas ...int32) {
	o.t.Helper()
	var request kadm.AlterPartitionAssignmentsReq
	request.Assign(topic, 0, replicas)
	results, err := o.Admin.AlterPartitionAssignments(o.t.Context(), request)
	if err = errors.Join(err, results.Error()); err != nil {
		o.t.Fatal(err)
	}
}

func TestOutsideEditsAreRecordedOnceByTwoReplicas(t *testing.T) {
	t.Parallel()
	o := startOutsider(t, apitest.Real(t), apitest.Options{Cluster: "sampling: false"})
	o.replicas = append(o.replicas, o.replicas[0].Replica())
	name := o.Prefix + "orders"
	var want []string
	last := time.Time{}
	step := func(edit func(), events ...string) {
		t.Helper()
		began := time.Now()
		edit()
		over := time.Now()
		want = append(want, events...)
		event := o.expect(name, want...)[len(want)-1]
		if o.inWindow(event, began, over); event.Window.From.Before(last) {
			t.Errorf("the window of %s starts before that of the event before it", event.Summary)
		}
		last = *event.Window.From
	}
	step(func() { o.Create(name, 1, 1, configs{"retention.ms": "1000"}) }, "created partitions:>1 replication_factor:>1 configs.retention.ms:>1000")
	step(func() { o.Set(name, "retention.ms", "2000") }, "updated configs.retention.ms:1000>2000")
	from := o.replicasOf(name)[0]
	o.Produce(name, 0, 10)
	step(func() { o.reassign(name, from%3+1) }, fmt.Sprintf("updated replicas.0:%d>%d", from, from%3+1))
	step(func() { o.Grow(name, 2) }, "updated partitions:1>2")
	step(func() { o.Delete(name) }, "deleted partitions:2> replication_factor:1> configs.retention.ms:2000>")
	o.look()
	o.expect(name, want...)

	rows := func() string {
		return o.sql(`SELECT string_agg(name || xmin, ' ' ORDER BY name) FROM topic_baselines WHERE name = $1`, o.Prefix+"marker")
	}
	before, observed := rows(), o.sql(`SELECT observed_at::text FROM clusters`)
	o.until("another look", func() bool { return o.sql(`SELECT observed_at::text FROM clusters`) != observed })
	apitest.Equal(t, "the row of a topic at rest", rows(), before)
}

func TestOutsideEditsWhileTheServiceWasDownAreRecorded(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	altered, recreated, deleted, created, untouched := kafka.Prefix+"a", kafka.Prefix+"r", kafka.Prefix+"d", kafka.Prefix+"c", kafka.Prefix+"u"
	for _, name := range []string{altered, recreated, deleted, untouched} {
		kafka.Create(name, 1, 1, configs{})
	}
	o := startOutsider(t, kafka, apitest.Options{Cluster: "sampling: false"})
	o.replicas[0].Apply(object{"op": "update", "topic": recreated, "owner": "shop"})
	o.replicas[0].Stop()

	began := time.Now()
	o.Set(altered, "retention.ms", "1")
	o.Set(altered, "retention.ms", "2")
	o.Grow(altered, 3)
	o.Delete(recreated)
	o.Create(recreated, 1, 1, configs{})
	o.Delete(deleted)
	o.Create(created, 2, 3, configs{})
	o.replicas[0] = o.replicas[0].Replica()
	o.look()

	const gone = "deleted partitions:1> replication_factor:1>"
	for _, event := range slices.Concat(
		o.expect(altered, "updated partitions:1>3 configs.retention.ms:>2"), o.expect(deleted, gone), o.expect(untouched),
		o.expect(recreated, gone, "created partitions:>1 replication_factor:>1"), o.expect(created, "created partitions:>2 replication_factor:>3"),
	) {
		o.inWindow(event, began, began)
	}
	apitest.Equal(t, "topics that kept the owner", names(o.replicas[0].Admin.Topics("owner=shop").Items), nil)
}

func TestOurOwnChangesAreNeverOutsideOnes(t *testing.T) {
	t.Parallel()
	// Both replicas look all the time, so that they meet every change half way.
	o := startOutsider(t, apitest.Real(t), apitest.Options{Cluster: "{sampling: false, refresh: 100ms}"})
	o.replicas = append(o.replicas, o.replicas[0].Replica())
	name := o.Prefix + "orders"
	for i, operation := range []object{
		{"op": "create", "topic": name, "partitions": 1, "replication_factor": 1, "configs": object{"cleanup.policy": "delete,compact", "segment.ms": "1h"}},
		{"op": "update", "topic": name, "partitions": 2, "configs": object{"retention.ms": "30d"}, "remove_configs": []string{"segment.ms"}, "owner": "shop"},
		{"op": "update", "topic": name, "replication_factor": 2},
		remove(name),
		create(name),
	} {
		o.replicas[i%2].Apply(operation)
	}
	o.Set(name, "leader.replication.throttled.replicas", "0:1")
	o.look()
	o.expect(name)
}

func TestOurOwnWriteDoesNotHideAnOutsideEdit(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	name, fresh := kafka.Prefix+"orders", kafka.Prefix+"fresh"
	kafka.Create(name, 1, 1, configs{})
	o := startOutsider(t, kafka, apitest.Options{Cluster: "sampling: false"})
	o.Set(name, "retention.ms", "1000")
	o.Create(fresh, 1, 1, configs{})
	o.replicas[0].Apply(set(name, "retention.ms", "2000"), remove(fresh))
	o.look()
	for topic, want := range map[string]string{name: "updated configs.retention.ms:>1000", fresh: "created partitions:>1 replication_factor:>1"} {
		o.expect(topic, want)
		origins := wire.Each(o.replicas[0].Admin.History("after=0&type=topic.*&topic="+topic), func(e wire.Event) string { return e.Origin })
		apitest.Equal(t, "the order of events", origins, []string{"outside", "change"})
	}
}

func TestTheFirstSightOfAClusterIsSilent(t *testing.T) {
	t.Parallel()
	kafka := apitest.Simulated(t)
	kafka.Create("busy", 1, 1, configs{})
	o := startOutsider(t, kafka, apitest.Options{})
	o.replicas[0].Requester.Request(grow("busy", 2)).Change(202)
	seeAgain := func(earlierCluster string) {
		o.sql(`WITH dropped AS (DELETE FROM topic_baselines) UPDATE clusters SET baseline_of = $1, observed_at = observed_at + '1 microsecond' RETURNING name`, earlierCluster)
		o.until("the first sight", func() bool { return o.sql(`SELECT baseline_of FROM clusters`) != earlierCluster })
	}
	for _, earlierCluster := range []string{"", "another"} {
		// Another replica has claimed the change, and ends without a write.
		o.sql(`UPDATE changes SET state = 'approved', lease_until = now() + '1 hour' RETURNING id`)
		seeAgain(earlierCluster)
		o.sql(`UPDATE changes SET state = 'stale' RETURNING id`)
		o.look()
		o.expect("busy")
	}
}
