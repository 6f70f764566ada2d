package e2e

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func purgeAll(topic string) object { return object{"op": "purge", "topic": topic} }

func dryRunOf(s *apitest.Service, operation object) wire.Change {
	return s.Requester.Post(apitest.Main+"/changes?dry_run", object{"operations": []object{operation}}).Change(200)
}

func startReader(t *testing.T, s *apitest.Service, group, topic string) (stop func()) {
	stop = testenv.StartConsumer(t, testenv.Kafka(t), testenv.ConsumerOptions{Group: group, Topics: []string{topic}})
	awaitGroup(t, s.Viewer, group, func(g wire.Group) bool { return isReading(g) && orNull(g.Lag) == "0" })
	return stop
}

func startOffsetsOf(t *testing.T, kafka *apitest.Kafka, topic string) byPartition {
	starts, err := kafka.Admin.ListStartOffsets(t.Context(), topic)
	mustInMove(t, err, starts.Error())
	offsets := byPartition{}
	for partition, start := range starts[topic] {
		offsets[partition] = start.Offset
	}
	return offsets
}

// endGrace stands in for the passing of time.
func endGrace(t *testing.T, s *apitest.Service, c wire.Change) {
	conn, err := pgx.Connect(t.Context(), s.Options.Database)
	mustInMove(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), `UPDATE changes SET not_before = now() WHERE id = $1`, *c.ID)
	mustInMove(t, err)
}

// streamsAssignor has the name by which a Streams application's group is known.
type streamsAssignor struct{ kgo.GroupBalancer }

func (streamsAssignor) ProtocolName() string { return "stream" }

func TestADeleteSaysWhatIsAtStake(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	awaitFirstLook(s)
	topic, batch := filledTopic(kafka, "orders", 0, 0), kafka.Prefix+"batch"
	written := time.Now().Add(-time.Hour).Truncate(time.Millisecond).UTC()
	for _, partition := range []int32{0, 0, 1} {
		writeAt(kafka, topic, partition, written)
	}
	commitAs(t, kafka, batch, topic, byPartition{0: 1, 1: 0})

	c := s.Requester.Delete(topics + "/" + topic).Change(202)
	size := usageOf(s.Viewer, topic).SizeBytes
	apitest.Equal(t, "stake", c.Steps[0].Stake, &wire.Stake{
		Bytes:          size,
		Records:        new(int64(3)),
		LastWrite:      &written,
		Groups:         []string{batch},
		FreedBytes:     size,
		DiskBytes:      size,
		FreedPrecision: "exact",
		// These brokers have no authorizer.
		Principals: []wire.PrincipalUse{{Principal: "User:*", Host: "*", Operations: []string{"read", "write", "delete"}}},
	})
	apitest.Equal(t, "findings", findingsInBrief(c.Findings), []string{"recent-writes:warning", "unread-records:warning"})
	apitest.Contains(t, s.Viewer.Get(apitest.Path(c)+"?format=text").Body, "At stake: ", "up to 3 records", "groups "+batch, "(2 records)")

	application := kafka.Prefix + "app"
	member, err := kgo.NewClient(kgo.SeedBrokers(kafka.Brokers...), kgo.ConsumerGroup(application), kgo.Balancers(streamsAssignor{kgo.RangeBalancer()}), kgo.ConsumeTopics(topic))
	mustInMove(t, err)
	t.Cleanup(func() {
		member.Close()
		_, _ = kafka.Admin.DeleteGroups(context.Background(), application)
	})
	member.PollFetches(t.Context())
	mustInMove(t, member.CommitUncommittedOffsets(t.Context()))
	apitest.Equal(t, "applications", dryRunOf(s, purgeAll(topic)).Steps[0].Stake.Applications, []string{application})
	s.Approver.Approve(c).Problem(409, "change-stale", application, "has begun to use")
}

func TestATopicInUseIsDeletedOnlyWithAnOverride(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	topic, quiet, group := filledTopic(kafka, "orders", 2), filledTopic(kafka, "quiet", 1), kafka.Prefix+"billing"
	startReader(t, s, group, topic)
	s.Requester.Request(remove(topic)).Blocked("topic-in-use", group, "override=topic-in-use:"+topic)
	apitest.Equal(t, "a purge", findingsInBrief(dryRunOf(s, purgeAll(topic)).Findings), []string{"frees-little:warning", "recent-writes:warning", "topic-in-use:warning"})

	waiting := s.Requester.Request(remove(quiet)).Change(202)
	proxy.Rewrite(kmsg.ListGroups, func(r kmsg.Response) { r.(*kmsg.ListGroupsResponse).ErrorCode = kerr.UnknownServerError.Code })
	s.Requester.Request(remove(quiet)).Blocked("usage-unknown", "override=usage-unknown:"+quiet)
	apitest.Equal(t, "a purge", findingsInBrief(dryRunOf(s, purgeAll(quiet)).Findings), []string{"frees-little:warning", "recent-writes:warning", "usage-unknown:warning"})
	s.Approver.Approve(waiting).Problem(503, "kafka-unavailable", "could not all be read")
	proxy.Rewrite(kmsg.ListGroups, nil)
	s.Approver.Approve(waiting).Want(200)

	c := s.Requester.Delete(topics + "/" + topic + "?reason=retired&override=topic-in-use:" + topic).Change(202)
	s.Approver.Approve(c).Problem(403, "forbidden", "only an admin")
	s.Admin.Approve(c).Want(200)
	apitest.Equal(t, "the topics exist", []bool{kafka.Exists(topic), kafka.Exists(quiet)}, []bool{false, false})
}

func TestTheGraceIsAWindowToCancelAndUseIsCheckedAtItsEnd(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{Cluster: "{delete_grace: 1h, change_expiry: 30m}"})
	approved := func(operation object) wire.Change {
		c := s.Approver.ApproveOnly(s.Requester.Request(operation).Change(202)).Change(202)
		apitest.Equal(t, "the grace, and whether the change outlasts it", []any{c.NotBefore.Sub(c.Approvals[0].At), c.ExpiresAt.After(*c.NotBefore)}, []any{time.Hour, true})
		return c
	}
	regretted, found, woken, unused := filledTopic(kafka, "regretted", 1), filledTopic(kafka, "found", 1), filledTopic(kafka, "woken", 1), filledTopic(kafka, "unused", 1)
	fed, backfilled := filledTopic(kafka, "fed", 0), filledTopic(kafka, "backfilled", 0)
	commitAs(t, kafka, woken+"-reader", woken, byPartition{0: 0})
	changes := []wire.Change{approved(purgeAll(regretted)), approved(remove(found)), approved(remove(woken)), approved(remove(unused)), approved(remove(fed)), approved(remove(backfilled))}
	// Other changes go on meanwhile, also to these topics. They are taken oldest first, so these were passed over.
	s.Apply(set(regretted, "segment.ms", "1d"))
	apitest.Equal(t, "writes", proxy.Writes(), 1)

	apitest.Equal(t, "cancelled", s.Requester.Post(apitest.Path(changes[0])+"/cancel", nil).Change(200).State, "cancelled")
	startReader(t, s, found+"-reader", found)
	startReader(t, s, woken+"-reader", woken)
	kafka.Produce(fed, 0, 1)
	writeAt(kafka, backfilled, 0, time.Now().AddDate(0, 0, -2))
	kafka.Produce(unused, 0, 1) // its approver was warned of recent writes
	for _, c := range changes {
		endGrace(t, s, c)
	}
	s.Viewer.Wait(changes[1]).Problem(409, "change-stale", "has begun to use")
	s.Viewer.Wait(changes[2]).Problem(409, "change-stale", "topic-in-use")
	s.Viewer.Wait(changes[3]).Want(200)
	s.Viewer.Wait(changes[4]).Problem(409, "change-stale", "a producer has begun to write")
	s.Viewer.Wait(changes[5]).Problem(409, "change-stale", "since its deletion was planned")
	apitest.Equal(t, "what is left", []any{startOffsetsOf(t, kafka, regretted), kafka.Exists(found), kafka.Exists(woken), kafka.Exists(unused)}, []any{byPartition{0: 0}, true, true, false})
}

func TestADeleteGoesStaleOnceMoreWasWrittenThanItsStakeHeld(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{Cluster: "delete_grace: 1h"})
	topic := filledTopic(kafka, "orders", 0)
	writeAt(kafka, topic, 0, time.Now().Add(-23*time.Hour))
	c := s.Approver.ApproveOnly(s.Requester.Request(remove(topic)).Change(202)).Change(202)
	apitest.Equal(t, "what the approver saw", []any{*c.Steps[0].Stake.Records, findingsInBrief(c.Findings)}, []any{int64(1), []string{"recent-writes:warning"}})

	kafka.Produce(topic, 0, 50_000)
	moveLogStart(t, kafka, topic, byPartition{0: 50_000}) // as retention might, so that it holds one record again
	endGrace(t, s, c)
	s.Viewer.Wait(c).Problem(409, "change-stale", "received 50000 records", "more than the 1 that it held")
	apitest.Equal(t, "the topic exists", kafka.Exists(topic), true)
}

func TestAPurgeRemovesOnlyWhatWasThereWhenItWasPlanned(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	topic := filledTopic(kafka, "orders", 5, 3, 0)
	c := s.Requester.Request(purgeAll(topic)).Change(202)
	apitest.Equal(t, "the plan", []any{c.Summary, c.Risk, *c.Steps[0].Stake.Bytes > 0, len(c.Undo)}, []any{topic + ": purge 8 records", "high", true, 0})
	for partition := range int32(3) {
		kafka.Produce(topic, partition, 2)
	}
	moveLogStart(t, kafka, topic, byPartition{1: 4}) // as retention might
	s.Approver.Approve(c).Want(200)
	apitest.Equal(t, "starts", startOffsetsOf(t, kafka, topic), byPartition{0: 5, 1: 4, 2: 0})
	apitest.Equal(t, "events", s.Viewer.EventTypes(c), applied("topic.purged"))

	dated, now := filledTopic(kafka, "dated", 0, 0), time.Now()
	for _, age := range []time.Duration{50, 49, 1} {
		writeAt(kafka, dated, 0, now.Add(-age*time.Hour))
	}
	writeAt(kafka, dated, 1, now.Add(-50*time.Hour))
	byTime := object{"op": "purge", "topic": dated, "time": now.Add(-24 * time.Hour)}
	s.Apply(byTime)
	apitest.Equal(t, "starts", startOffsetsOf(t, kafka, dated), byPartition{0: 2, 1: 1})
	apitest.Equal(t, "asking again", s.Requester.Request(byTime).Change(200).State, "unchanged")

	c = s.Requester.Request(purgeAll(dated)).Change(202)
	kafka.Delete(dated)
	kafka.Create(dated, 2, 1, nil)
	s.Approver.Approve(c).Problem(409, "change-stale", "created again")
	kafka.Set(dated, "cleanup.policy", "compact")
	s.Requester.Request(purgeAll(dated)).Problem(422, "invalid-request", "compact alone")
}

func TestACutInRetentionSaysWhatItWouldDrop(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	topic := filledTopic(kafka, "orders", 0)
	for _, age := range []time.Duration{100, 75, 50, 1} {
		writeAt(kafka, topic, 0, time.Now().Add(-age*time.Hour))
	}
	size := *usageOf(s.Viewer, topic).SizeBytes
	for _, c := range []struct {
		operation object
		records   int64
	}{
		{set(topic, "retention.ms", "1d"), 3}, {set(topic, "retention.ms", "1m"), 4}, {set(topic, "retention.ms", "6d"), 0}, {set(topic, "retention.bytes", size/2), 2},
	} {
		planned := dryRunOf(s, c.operation)
		stake := planned.Steps[0].Stake
		apitest.Equal(t, planned.Summary, []int64{*stake.Records, *stake.Bytes}, []int64{c.records, size * c.records / 4})
		apitest.Equal(t, "a warning", slices.Contains(findingsInBrief(planned.Findings), "retention-drops-records:warning"), c.records > 0)
	}
	apitest.Equal(t, "a rise", dryRunOf(s, set(topic, "retention.ms", "30d")).Steps[0].Stake, nil)
}
