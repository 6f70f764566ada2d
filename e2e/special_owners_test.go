package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func unset(topic, key string) object {
	return object{"op": "update", "topic": topic, "remove_configs": []string{key}}
}

// briefly shows findings as "code:topic severity".
func briefly(findings []wire.Finding) []string {
	return wire.Each(findings, func(f wire.Finding) string {
		if f.Topic == nil {
			return f.Code + " " + f.Severity
		}
		return f.Code + ":" + *f.Topic + " " + f.Severity
	})
}

// noAlarm requires that the topics have no error or critical finding, in the list or read live.
func noAlarm(t *testing.T, s *apitest.Service, names ...string) {
	t.Helper()
	s.Viewer.Topics("fresh&limit=1")
	for _, name := range names {
		found := append(s.Viewer.Findings("topic="+name), s.Viewer.Topic(name).Findings...)
		apitest.Equal(t, "alarms", briefly(slices.DeleteFunc(found, func(f wire.Finding) bool { return f.Severity == "info" || f.Severity == "warning" })), nil)
	}
}

func TestARealStreamsApplicationIsRecognised(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	ordinary := kafka.Prefix + "release-notes-changelog"
	kafka.Create(ordinary, 1, 1, nil)
	for _, protocol := range []string{"classic", "streams"} {
		t.Run(protocol, func(t *testing.T) {
			app := testenv.StartStreams(t, testenv.Kafka(t), testenv.StreamsOptions{Protocol: protocol})
			viewer, requester := s.Viewer.In(t), s.Requester.In(t)
			want := configs{app.Input: "application by none", ordinary: "application by none"}
			for _, name := range app.Changelogs {
				want[name] = "streams-changelog by name"
			}
			for _, name := range app.Repartitions {
				want[name] = "streams-repartition by name"
			}
			viewer.AwaitKinds(want)
			testenv.Eventually(t, "records to show that delete is right", func() bool { return len(viewer.Findings("fresh&topic="+app.DuplicatesChangelog)) == 0 })
			internal := slices.Sorted(slices.Values(slices.Concat(app.Changelogs, app.Repartitions)))
			apitest.Equal(t, "the application's topics", names(viewer.Topics("application="+app.ApplicationID).Items), internal)
			for _, name := range append(internal, ordinary) {
				apitest.Equal(t, "findings", briefly(viewer.Findings("topic="+name)), nil)
			}

			growth := requester.Patch(topics+"/"+app.Input+"?dry_run", object{"partitions": 4}).Change(200)
			apitest.Equal(t, "growing the input", briefly(growth.Findings), []string{"streams-input-grown:" + app.Input + " warning"})
			requester.Request(grow(app.Changelogs[0], 4)).Blocked("special-topic-grown")
			requester.Request(set(app.Repartitions[0], "cleanup.policy", "compact")).Blocked("compaction-forbidden")
			requester.Request(set(app.WindowChangelog, "retention.ms", "1m")).Blocked("discards-more")

			for _, name := range []string{app.JoinChangelog, app.DuplicatesChangelog} {
				apitest.Equal(t, "the policy of "+name, kafka.Topic(name).Overrides["cleanup.policy"], "delete")
				requester.Request(set(name, "retention.ms", "1m")).Blocked("discards-more")
			}
			requester.Request(set(app.Changelogs[0], "cleanup.policy", "delete")).Blocked("policy-loses-data")
			requester.Request(set(app.WindowChangelog, "cleanup.policy", "delete")).Blocked("policy-loses-data")

			testenv.Eventually(t, "a commit on the input", func() bool {
				commits, err := kafka.Admin.FetchOffsets(t.Context(), app.ApplicationID)
				return err == nil && len(commits[app.Input]) > 0
			})
			app.Stop()
			growth = requester.Patch(topics+"/"+app.Input+"?dry_run", object{"partitions": 4}).Change(200)
			apitest.Equal(t, "growing it while the application is stopped", briefly(growth.Findings), []string{"streams-input-grown:" + app.Input + " warning"})
			requester.Request(remove(app.Changelogs[0])).Blocked("special-topic-deleted", app.ApplicationID)
		})
	}
}

func TestAMirrorMakersNameLiftsNoGuard(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{})
	const name, checkpoints = "prod.progress", "prod.checkpoints.internal"
	kafka.Create(name, 1, 1, configs{"cleanup.policy": "compact"})
	kafka.Write(&kgo.Record{Topic: name, Key: []byte(`["a",{"filename":"x"}]`), Value: []byte(`{"position":1}`)})
	alias, damage := withField(create(checkpoints), "configs", configs{"cleanup.policy": "compact"}), set(name, "cleanup.policy", "delete")
	s.Requester.Request(alias, damage).Blocked("policy-loses-data", name)
	s.Apply(alias)
	s.Viewer.Topics("fresh&limit=1")
	s.Requester.Request(damage).Blocked("policy-loses-data", name)
	s.Requester.Request(create("prod.connect-offsets")).Blocked("policy-loses-data")
}

// One broker is as many replicas as this cluster allows. Everyone may do anything that no ACL names.
func TestAClusterThatMirrorMakerSetUp(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartKafka(t, testenv.KafkaOptions{Properties: configs{
		"authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer", "allow.everyone.if.no.acl.found": "true",
	}})
	kafka := apitest.Witness(t, cluster.Brokers)
	kafka.Create("orders", 1, 1, nil)
	kafka.Produce("orders", 0, 3)
	mirror := testenv.StartMirrorMaker(t, cluster, cluster, testenv.MirrorOptions{Topics: "orders", Properties: configs{
		"offset.storage.partitions": "2", "status.storage.partitions": "1",
	}})
	s := apitest.Start(t, apitest.Options{Brokers: cluster.Brokers})

	s.Viewer.AwaitKinds(configs{
		mirror.Configs: "connect-configs by content", mirror.Offsets: "connect-offsets by content", mirror.Status: "connect-status by content",
		mirror.Heartbeats: "mm2-heartbeats by content", mirror.OffsetSyncs: "mm2-offset-syncs by content", mirror.Checkpoints: "mm2-checkpoints by name",
		"orders": "application by none", "east.orders": "application by none", "__consumer_offsets": "consumer-offsets by broker",
	})
	mirror.Kill()
	s.Viewer.Get(apitest.Main + "/findings?fresh&fail_on=warning").Want(200)
	apitest.Equal(t, "one replica of one", briefly(s.Viewer.Findings("topic="+mirror.Offsets)), []string{"replication-low:" + mirror.Offsets + " info"})

	t.Run("the quorum", func(t *testing.T) {
		quorum := apitest.Decode[wire.Cluster](s.Viewer.In(t).Get(apitest.Main), 200).Quorum
		apitest.Equal(t, "leader, voters and lag", []int64{int64(quorum.Leader), int64(len(quorum.Voters)), *quorum.Lag}, []int64{1, 1, 0})
		s.Viewer.In(t).Get(topics+"/__cluster_metadata").Problem(404, "topic-not-found", "quorum", apitest.Prefix+apitest.Main)
	})

	t.Run("no override reaches the brokers' topics", func(t *testing.T) {
		const offsets = "__consumer_offsets"
		for _, c := range []struct {
			code string
			op   object
		}{
			{"special-topic-deleted", remove(offsets)}, {"special-topic-grown", grow(offsets, 60)},
			{"policy-loses-data", set(offsets, "cleanup.policy", "delete")}, {"policy-loses-data", unset(offsets, "cleanup.policy")},
			{"reserved-name", create("__transaction_state")}, {"reserved-name", create("__remote.log.metadata")}, {"reserved-name", create("__cluster_metadata")},
		} {
			override := c.code + ":" + c.op["topic"].(string)
			s.Admin.In(t).Post(apitest.Main+"/changes?reason=sure&override="+override, object{"operations": []object{c.op}}).Blocked(c.code, "No override")
		}
		s.Apply(set(offsets, "min.cleanable.dirty.ratio", 0.1))
	})

	t.Run("a low limit on records refuses commits", func(t *testing.T) {
		const offsets = "__consumer_offsets"
		s.Requester.In(t).Request(set(offsets, "max.message.bytes", 1024)).Blocked("record-limit-low", "1.0 KiB")
		commit := kadm.Offsets{"orders": {0: {Topic: "orders", LeaderEpoch: -1, Metadata: strings.Repeat("x", 2000)}}}
		commits := func() bool { return kafka.Admin.CommitAllOffsets(t.Context(), "wordy", commit) == nil }
		testenv.Eventually(t, "a commit to pass", commits)
		kafka.Set(offsets, "max.message.bytes", "1024")
		testenv.Eventually(t, "the same to be refused", func() bool { return !commits() })
		s.Apply(unset(offsets, "max.message.bytes"))
		testenv.Eventually(t, "it to pass again", commits)
	})

	t.Run("a special name needs its settings", func(t *testing.T) {
		s.Requester.In(t).Request(create("_schemas")).Blocked("policy-loses-data")
		schemas := object{"op": "create", "topic": "_schemas", "partitions": 3, "configs": configs{"cleanup.policy": "compact"}}
		s.Requester.In(t).Request(schemas).Blocked("partition-count-refused")
		schemas["partitions"] = 1
		s.Apply(schemas)
	})

	t.Run("a topic that may not be read", func(t *testing.T) {
		const name = "team-connect-offsets"
		kafka.Create(name, 1, 1, configs{"cleanup.policy": "compact"})
		kafka.Write(&kgo.Record{Topic: name, Key: []byte(`["a",{"filename":"x"}]`), Value: []byte(`{"position":1}`)})
		acl := kadm.NewACLs().Topics(name).ResourcePatternType(kadm.ACLPatternLiteral).Allow("User:ANONYMOUS").AllowHosts("*").
			Operations(kadm.OpDescribe, kadm.OpDescribeConfigs)
		if _, err := kafka.Admin.CreateACLs(t.Context(), acl); err != nil {
			t.Fatal(err)
		}
		testenv.Eventually(t, "the ACL to hold", func() bool {
			found, err := kafka.Admin.DescribeACLs(t.Context(), acl)
			return err == nil && len(found) == 2 && len(found[0].Described) > 0 && len(found[1].Described) > 0
		})
		topic := s.Viewer.In(t).Topic(name)
		apitest.Equal(t, "kind", []string{topic.Kind, topic.Evidence}, []string{"connect-offsets", "name"})
		apitest.Equal(t, "unknown", wire.Each(topic.Unknown, func(u wire.Unknown) string { return u.Field }), []string{"kind"})
		apitest.Contains(t, topic.Unknown[0].Reason, "TOPIC_AUTHORIZATION_FAILED")
	})
}
