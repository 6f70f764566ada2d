package e2e

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// writeOffset writes a record that is so many minutes old. An empty value is a tombstone.
func writeOffset(kafka *apitest.Kafka, topic string, partition int32, key, value string, age int) {
	record := &kgo.Record{Topic: topic, Partition: partition, Key: []byte(key), Timestamp: time.Now().Add(-time.Duration(age) * time.Minute)}
	if value != "" {
		record.Value = []byte(value)
	}
	kafka.Write(record)
}

// splitScene is an offsets topic of three partitions with a key in each state that a growth can leave, and no worker.
type splitScene struct {
	*killable
	topic, group string
	winners      configs
}

func newSplitScene(t *testing.T) *splitScene {
	t.Parallel()
	kafka := apitest.Real(t)
	s := &splitScene{topic: kafka.Prefix + "offsets", group: kafka.Prefix + "workers"}
	kafka.Create(s.topic, 3, 2, configs{"cleanup.policy": "compact", "retention.ms": "86400000"})
	s.killable = newKillable(t, kafka, "http://"+testenv.FreeAddr(t), func(url string) string {
		return fmt.Sprintf("connect: [{name: etl, url: %q, group_id: %s, offset_topic: %s}]", url, s.group, s.topic)
	})
	s.at("sound", 0, `{"n":1}`, 9)
	s.at("alone", 1, `{"n":2}`, 9)
	s.at("split", 1, `{"n":3}`, 9)
	s.at("split", 0, `{"n":4}`, 8)
	s.at("split", 0, `{"n":9007199254740993}`, 7)
	s.at("deleted", 2, `{"n":5}`, 9)
	s.at("deleted", 0, "", 8)
	s.at("revived", 1, "", 9)
	s.at("revived", 0, `{"n":6}`, 8)
	s.winners = configs{
		offsetKey("sound"): `{"n":1}`, offsetKey("alone"): `{"n":2}`, offsetKey("split"): `{"n":9007199254740993}`, offsetKey("revived"): `{"n":6}`,
	}
	return s
}

// at writes a connector's offset so many partitions after its home.
func (s *splitScene) at(name string, fromHome int32, value string, age int) {
	key := offsetKey(name)
	writeOffset(s.kafka, s.topic, (homeOf(key, 3)+fromHome)%3, key, value, age)
}

func (s *splitScene) requireRebuilt() {
	s.t.Helper()
	apitest.Equal(s.t, "the offsets", lastOffsets(s.t, s.kafka, s.topic), s.winners)
	apitest.Equal(s.t, "the policy", s.kafka.Topic(s.topic).Overrides["cleanup.policy"], "compact")
	apitest.Equal(s.t, "asking again", dryRunOf(s.Service, rebuild(s.topic)).State, "unchanged")
}

func diffInBrief(diffs []wire.Diff) []string {
	return wire.Each(diffs, func(d wire.Diff) string { return d.Field + " " + orNull(d.Before) + " " + orNull(d.After) })
}

func TestARebuildShowsItsWinnersAndAsksAboutDoubts(t *testing.T) {
	s := newSplitScene(t)
	s.at("doubt", 0, `{"n":7}`, 9)
	s.at("doubt", 1, `{"n":8}`, 8)
	s.winners[offsetKey("doubt")] = `{"n":8}`
	s.kafka.Set(s.topic, "cleanup.policy", "compact,delete")

	s.Scoped.Request(rebuild(s.topic)).Problem(403, "forbidden", "every topic")
	s.Requester.Request(rebuild(s.topic)).Blocked("winner-in-doubt", `{"n":8} (partition`, `would win over {"n":7}`, "override=winner-in-doubt:"+s.topic)
	request := object{"operations": []object{rebuild(s.topic)}, "reason": "checked", "override": []string{"winner-in-doubt:" + s.topic}}
	c := s.Requester.Post(apitest.Main+"/changes", request).Change(202)
	apitest.Equal(t, "the plan", diffInBrief(c.Steps[1].Diff), []string{
		`offsets_in_doubt.["doubt",{"filename":"a.log"}] {"n":7} {"n":8}`,
		`offsets.["deleted",{"filename":"a.log"}] {"n":5} null`,
		`offsets.["revived",{"filename":"a.log"}] null {"n":6}`,
		`offsets.["split",{"filename":"a.log"}] {"n":3} {"n":9007199254740993}`,
	})
	apitest.Equal(t, "the digest of a repeat", s.Requester.Post(apitest.Main+"/changes?dry_run", request).Change(200).Digest, c.Digest)
	s.Admin.Approve(c).Want(200)
	s.requireRebuilt()
	apitest.Equal(t, "events", allEventTypes(s.Viewer, c), applied("topic.updated", "storage.rebuilt"))
	apitest.Equal(t, "in the topic's history", len(s.Viewer.History("type=storage.rebuilt&topic="+s.topic)), 1)
}

func TestTheBorrowedPolicyRaisesNoAlarmInTheHistory(t *testing.T) {
	s := newSplitScene(t)
	s.Viewer.AwaitFinding("offset-keys-split", s.topic)
	db := openSQLSession(t, s.Options.Database)
	db.awaitFirstSight()
	c := s.Requester.Request(rebuild(s.topic)).Change(202)
	trap := s.proxy.HoldRequest(kmsg.DeleteRecords)
	s.Approver.ApproveOnly(c).Want(202)
	trap.Wait()
	db.run("CREATE TEMPORARY TABLE held AS SELECT now() AS since")
	s.Viewer.AwaitFinding("policy-loses-data", s.topic)
	db.await("the observer to see that", "observed_at > (SELECT since FROM held) FROM clusters")
	trap.Release()
	s.Viewer.Wait(c).Want(200)

	testenv.Eventually(t, "the split keys to be resolved", func() bool { return len(s.Viewer.History("type=finding.resolved&topic="+s.topic)) > 0 })
	apitest.Lacks(t, s.Viewer.Get("/history?type=finding.*,topic.*&topic="+s.topic).Body, "policy-loses-data", "topic.updated")
}

func TestAKilledRebuildOfOffsetsResumes(t *testing.T) {
	s := newSplitScene(t)
	before := s.kafka.Topic(s.topic)
	end, writes := s.approveAndKill(s.Requester.Request(rebuild(s.topic)).Change(202))
	apitest.Equal(t, "events", allEventTypes(s.Viewer, end.Change(200)), applied("storage.rebuilt"))
	apitest.Equal(t, "writes", writes, s.writes())
	apitest.Equal(t, "the topic", s.kafka.Topic(s.topic), before)
	s.requireRebuilt()
}

func (s *splitScene) writes() []string {
	return []string{"compact,delete on " + s.topic, "append to " + s.topic, "trim " + s.topic, "compact on " + s.topic}
}

func TestAnAbandonedRebuildLosesNoWinner(t *testing.T) { testAbandonedRebuild(t, 2, true, true) }

func testAbandonedRebuild(t *testing.T, write int, arrives, cutOff bool) {
	s := newSplitScene(t)
	before := s.kafka.Topic(s.topic).Overrides
	c := s.approveAndAbandon(s.Requester.Request(rebuild(s.topic)).Change(202), s.writes()[write], arrives, cutOff)
	switch {
	case cutOff:
		apitest.Contains(t, *c.Steps[0].Error, "no worker starts", "set cleanup.policy=compact, set retention.ms=86400000, remove retention.bytes")
	case write < 3:
		apitest.Contains(t, *c.Detail, "abandoned", "No winning offset was removed", "ask for its rebuild again")
		fallthrough
	default:
		apitest.Equal(t, "the configs", s.kafka.Topic(s.topic).Overrides, before)
	}
	if again := s.Requester.Request(rebuild(s.topic)); again.Status == 202 {
		s.Approver.Approve(again.Change(202)).Want(200)
	}
	s.requireRebuilt()
}

func TestARebuildStopsAtAnySignOfAWriter(t *testing.T) {
	s := newSplitScene(t)
	stored := readRecords(t, s.kafka, s.topic)
	c := s.Requester.Request(rebuild(s.topic)).Change(202)
	s.at("sound", 0, `{"n":1}`, 0)
	s.Approver.Approve(c).Problem(409, "change-stale", "end_offset")

	// A writer that is in no group, first while the plan is made and then just before the trim.
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-done:
				return
			case <-time.After(10 * time.Millisecond):
				s.at("sound", 0, `{"n":1}`, 0)
			}
		}
	}()
	refusal := s.Requester.Request(rebuild(s.topic))
	close(done)
	<-stopped
	refusal.Problem(409, "workers-running", "is being written")

	before := s.kafka.Topic(s.topic)
	s.hook(func(write string, forward func()) bool {
		forward()
		if write == "append to "+s.topic {
			s.at("sound", 0, `{"n":100}`, 0)
		}
		return true
	})
	s.Approver.Approve(s.Requester.Request(rebuild(s.topic)).Change(202)).Problem(409, "change-failed", "something else has written", "No winning offset was removed")
	apitest.Equal(t, "the topic", s.kafka.Topic(s.topic), before)
	apitest.Equal(t, "what was trimmed", maps.Equal(logStarts(t, s.kafka, s.topic), byPartition{0: 0, 1: 0, 2: 0}), true)
	apitest.Equal(t, "its first record", readRecords(t, s.kafka, s.topic)[0], stored[0])
}

func TestARebuildThatMakesNoSenseIsRefused(t *testing.T) {
	s := newSplitScene(t)
	plain, unknown, config := filledTopic(s.kafka, "orders", 1), s.kafka.Prefix+"unknown", s.kafka.Prefix+"configs"
	s.kafka.Create(unknown, 2, 1, configs{"cleanup.policy": "delete", "retention.ms": "-1"})
	writeOffset(s.kafka, unknown, 1-homeOf(offsetKey("a"), 2), offsetKey("a"), `{"n":1}`, 0)
	s.kafka.Create(config, 2, 1, configs{"cleanup.policy": "compact"})
	writeOffset(s.kafka, config, 0, "connector-a", `{"properties":{"name":"a","connector.class":"A"}}`, 0)
	s.Viewer.AwaitKinds(configs{unknown: "connect-offsets by content", config: "connect-configs by content"})
	ofGroup := func(op object) object { return withField(op, "connect_group", s.kafka.Prefix+"others") }

	s.Requester.Request(rebuild(s.topic+"x")).Problem(404, "topic-not-found")
	s.Requester.Request(rebuild(plain)).Problem(422, "invalid-request", "of the kind application")
	s.Requester.Request(withField(rebuild(s.topic), "to", "x")).Problem(422, "invalid-request", "leave out to")
	s.Requester.Request(ofGroup(rebuild(s.topic))).Problem(422, "invalid-request", "another group")
	s.Requester.Request(rebuild(s.topic), set(s.topic, "segment.ms", "1d")).Problem(422, "invalid-request", "send the two apart")
	s.Requester.Request(rebuild(unknown)).Problem(422, "invalid-request", "give their group.id as connect_group")
	s.Requester.Request(ofGroup(rebuild(config))).Problem(422, "invalid-request", "name that in to")
	s.Requester.Request(withField(ofGroup(rebuild(config)), "to", plain)).Problem(409, "topic-exists", "only into a new topic")
	s.Requester.Request(withField(ofGroup(rebuild(config)), "to", "no good")).Problem(422, "invalid-request")
	s.Requester.Request(restoreEtl).Problem(422, "invalid-request", "config_topic")
	s.Requester.Request(object{"op": "restore_storage", "connect_cluster": "elt"}).Problem(404, "connect-cluster-not-found")

	s.kafka.Write(&kgo.Record{Topic: unknown, Value: []byte("an application's")})
	refusal := s.Requester.Request(ofGroup(rebuild(unknown)))
	refusal.Blocked("foreign-records")
	apitest.Lacks(t, refusal.Body, "an application's")
	apitest.Equal(t, "writes", s.proxy.Writes(), 0)
}

func TestAnUnfinishedCopyOfConfigsIsNotFollowed(t *testing.T) {
	s := newSplitScene(t)
	config, first, second := s.kafka.Prefix+"configs", s.kafka.Prefix+"configs-rebuilt", s.kafka.Prefix+"configs-rebuilt-2"
	s.kafka.Create(config, 2, 1, configs{"cleanup.policy": "compact"})
	s.Apply(object{"op": "update", "topic": config, "kind": "connect-configs", "connect_group": s.group, "owner": "data"})
	const settings = `{"properties":{"password":"` + rescuePassword + `"}}`
	for _, key := range []string{"connector-kept", "connector-gone"} {
		writeOffset(s.kafka, config, 0, key, settings, 9)
	}
	writeOffset(s.kafka, config, 0, "tasks-fencing-kept", `{"task-count":2}`, 9)
	writeOffset(s.kafka, config, 0, "session-key", `{"key":"AA==","algorithm":"HmacSHA256","creation-timestamp":1}`, 9)
	writeOffset(s.kafka, config, 1, "connector-gone", "", 8)
	writeOffset(s.kafka, config, 1, "target-state-kept", `{"state":"PAUSED","state.v2":"STOPPED"}`, 8)
	request := func(to string) wire.Change {
		return s.Requester.Post(apitest.Main+"/changes", object{
			"operations": []object{withField(rebuild(config), "to", to)}, "reason": "checked", "override": []string{"winner-in-doubt:" + config},
		}).Change(202)
	}
	followed := func() string {
		return apitest.Decode[wire.ConnectCluster](s.Viewer.Get(apitest.Main+"/connect-clusters/etl"), 200).StorageTopics[0].Name
	}
	s.Approver = s.Admin
	c := request(first)
	apitest.Equal(t, "the plan", diffInBrief(c.Steps[1].Diff), []string{"connectors.kept null STOPPED"})
	apitest.Contains(t, findingWith(t, c.Findings, "configs-never-ran").Message, `"gone", "kept"`)
	apitest.Contains(t, *s.approveAndAbandon(c, "append to "+first, false, false).Detail, "Point no worker at "+first)
	apitest.Equal(t, "after the first", followed(), config)

	apitest.Equal(t, "the fix's name", s.Viewer.AwaitFinding("partition-count-refused", config).Fix[0].To, second)

	// Workers may have run on a finished copy, so no other takes its place.
	rival := request(config + "-rival")
	s.Admin.Approve(request(second)).Want(200)
	s.Admin.Approve(rival).Problem(409, "change-failed", "already copied to "+second)
	s.Requester.Request(withField(rebuild(config), "to", config+"-late")).Problem(422, "invalid-request", "already copied to "+second)
	apitest.Equal(t, "after the second", followed(), second)
	apitest.Equal(t, "its owner", *s.Viewer.Topic(second).Owner, "data")
	keys := wire.Each(readRecords(t, s.kafka, second), func(record cluster.Record) string { return string(record.Key) })
	apitest.Equal(t, "its records", keys, []string{"target-state-kept", "connector-kept", "tasks-fencing-kept"})
	apitest.Lacks(t, s.Tables()+s.Log(), rescuePassword)
}
