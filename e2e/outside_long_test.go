//go:build long

package e2e

import (
	"crypto/rand"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// deny takes an operation on a topic from everybody, until the returned function is called.
func (o *outsider) deny(topic string, operation kadm.ACLOperation) (restore func()) {
	o.t.Helper()
	acl := func() *kadm.ACLBuilder {
		return kadm.NewACLs().Topics(topic).ResourcePatternType(kadm.ACLPatternLiteral)
	}
	refusal := acl().Deny("User:*").DenyHosts("*").Operations(operation)
	_, allowErr := o.Admin.CreateACLs(o.t.Context(), acl().Allow("User:*").AllowHosts("*").Operations(kadm.OpAll))
	_, denyErr := o.Admin.CreateACLs(o.t.Context(), refusal)
	if err := errors.Join(allowErr, denyErr); err != nil {
		o.t.Fatal(err)
	}
	return func() {
		if _, err := o.Admin.DeleteACLs(o.t.Context(), refusal); err != nil {
			o.t.Fatal(err)
		}
	}
}

func TestWhatHappensToBrokersIsNoOutsideChange(t *testing.T) {
	brokers := testenv.StartKafka(t, testenv.KafkaOptions{Nodes: 2, Properties: map[string]string{
		"authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer", "allow.everyone.if.no.acl.found": "true",
	}})
	kafka := apitest.Witness(t, brokers.Brokers)
	for _, name := range []string{"hidden", "sealed", "spread"} {
		kafka.Create(name, 2, 2, configs{"segment.ms": "3600000"})
	}
	kafka.Create("moved", 1, 1, configs{})
	o := startOutsider(t, kafka, apitest.Options{Cluster: `{sampling: false, policies: [{code: kept, require: "topic.retention_ms > 0"}]}`})
	s := o.replicas[0]
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}

	t.Log("a broker default moves")
	_, err := o.Admin.AlterBrokerConfigs(t.Context(), []kadm.AlterConfig{{Name: "log.retention.ms", Value: new("123456789")}})
	check(err)
	o.until("the new default", func() bool { return *s.Admin.Topic("spread").EffectiveConfigs["retention.ms"].Value == "123456789" })
	o.look()

	t.Log("ACLs are lost, and the topics are edited out of sight")
	restoreTopic, restoreConfigs := o.deny("hidden", kadm.OpDescribe), o.deny("sealed", kadm.OpDescribeConfigs)
	o.look()
	s.Admin.Get(topics+"/hidden").Problem(403, "kafka-denied")
	apitest.Equal(t, "the configs of sealed are unknown", len(s.Admin.Topic("sealed").Unknown) > 0, true)
	s.Admin.Get(apitest.Main+"/findings?fresh&code=kept&fail_on=error").Problem(503, "kafka-unavailable", "not complete")
	began := time.Now()
	_, err = o.Admin.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "segment.ms", Value: new("7200000")}}, "hidden", "sealed")
	check(err)
	o.look()
	const versions = `SELECT string_agg(name || xmin, ' ' ORDER BY name) FROM topic_baselines WHERE name <> 'marker'`
	atRest := o.sql(versions)
	o.look()
	apitest.Equal(t, "the rows of topics at rest", o.sql(versions), atRest)
	o.expect("hidden")
	o.expect("sealed")
	restoreTopic()
	restoreConfigs()
	const edit = "updated configs.segment.ms:3600000>7200000"
	o.inWindow(o.expect("hidden", edit)[0], began, began)
	o.inWindow(o.expect("sealed", edit)[0], began, began)

	t.Log("a throttled move of ours is watched, and cancelled")
	for range 8 {
		noise := make([]byte, 900_000)
		_, _ = rand.Read(noise)
		o.Write(&kgo.Record{Topic: "moved", Value: noise})
	}
	from := o.replicasOf("moved")[0]
	move := s.Requester.Request(object{"op": "update", "topic": "moved", "replication_factor": 2, "throttle": 1024}).Change(202)
	s.Approver.ApproveOnly(move)
	o.until("the move to begin", func() bool { return len(o.replicasOf("moved")) == 2 })
	o.look()
	apitest.Equal(t, "the move", s.Admin.Get(apitest.Path(move)).Change(200).State, "applying")
	s.Requester.Post(apitest.Path(move)+"/cancel", nil)
	s.Requester.Wait(move).Problem(409, "change-cancelled")
	o.look()
	o.expect("moved")

	t.Log("somebody else's slow move is one event, at its end")
	_, err = o.Admin.AlterBrokerConfigs(t.Context(), []kadm.AlterConfig{{Name: "follower.replication.throttled.rate", Value: new("1024")}}, 1, 2)
	check(err)
	o.Set("moved", "follower.replication.throttled.replicas", "*")
	began = time.Now()
	o.reassign("moved", 3-from)
	over := time.Now()
	o.look()
	o.expect("moved")
	_, err = o.Admin.AlterBrokerConfigs(t.Context(), []kadm.AlterConfig{{Name: "follower.replication.throttled.rate", Value: new("1000000000")}}, 1, 2)
	check(err)
	arrival := fmt.Sprintf("updated replicas.0:%d>%d", from, 3-from)
	o.inWindow(o.expect("moved", arrival)[0], began, over)

	t.Log("a broker restarts")
	brokers.StopBroker(2)
	o.until("the broker to be missed", func() bool {
		return len(apitest.Decode[wire.List[wire.TopicSummary]](s.Admin.Get(topics+"?unhealthy&q=spread"), 200).Items) == 1
	})
	o.Kafka = apitest.Witness(t, brokers.Brokers[:1])
	o.look()
	brokers.StartBroker(2)
	o.until("the broker to be back", func() bool { return len(s.Admin.Topics("unhealthy").Items) == 0 })
	o.look()
	o.expect("spread")
	o.expect("hidden", edit)
	o.expect("sealed", edit)
	o.expect("moved", arrival)
}
