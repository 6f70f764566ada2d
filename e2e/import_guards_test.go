package e2e

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestARemovalOfValuesThatAreNoOffsetsCanBeUndone(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	provisionStorage(s, kafka)
	topic := kafka.Prefix + "offsets"
	commitPosition(kafka, topic, "logs", 8)
	for i, value := range []string{"", "null", "hunter2\x00", "{\"position\":\"\xff\"}"} {
		key := fmt.Sprintf(`["logs",{"filename":"%d.log"}]`, i)
		kafka.Write(&kgo.Record{Topic: topic, Partition: homeOf(key, 5), Key: []byte(key), Value: []byte(value)})
	}

	done := s.Apply(removeOffsets(kafka.Prefix, "logs"))
	applyUndo(s, done)
	apitest.Equal(t, "the offset", valuesUnder(t, kafka, topic, offsetKey("logs")), []string{positionBefore, "null", positionBefore})
	apitest.Lacks(t, s.Log()+s.Tables(), "hunter2")
}

// sourceConfig is the record in which workers store a source. Without an offsets topic of its own it uses theirs.
func sourceConfig(configTopic, name, ownTopic string) *kgo.Record {
	return &kgo.Record{
		Topic: configTopic,
		Key:   []byte("connector-" + name),
		Value: fmt.Appendf(nil, `{"properties":{"connector.class":"FileStreamSource","offsets.storage.topic":%q}}`, ownTopic),
	}
}

func TestOffsetsThatAnotherConnectClusterReadsAreLeftAlone(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	p := kafka.Prefix
	for _, topic := range []string{"blue-configs", "green-configs", "offsets", "own"} {
		kafka.Create(p+topic, 1, 1, configs{"cleanup.policy": "compact"})
	}
	for name, ownTopic := range map[string]string{"shares-all": "", "shares-own": p + "own", "gone": ""} {
		kafka.Write(sourceConfig(p+"blue-configs", name, ownTopic), &kgo.Record{Topic: p + "blue-configs", Key: []byte("connector-" + name)})
		commitPosition(kafka, p+"offsets", name, 8)
	}
	commitPosition(kafka, p+"own", "shares-own", 8)
	kafka.Write(sourceConfig(p+"green-configs", "shares-all", p+"offsets"), sourceConfig(p+"green-configs", "shares-own", p+"own"))
	const known = "connect: [{name: blue, config_topic: %[1]sblue-configs, offset_topic: %[1]soffsets}, " +
		"{name: green, config_topic: %[1]sgreen-configs, offset_topic: %[1]sgreen-offsets}]"
	s := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers, Cluster: fmt.Sprintf(known, p)})
	testenv.Eventually(t, "the connectors' configs to be read", func() bool {
		return apitest.Decode[wire.Topic](s.Viewer.Get(apitest.Main+"/topics/"+p+"own"), 200).Evidence == "configured"
	})

	for _, name := range []string{"shares-all", "shares-own"} {
		s.Requester.Request(removeOffsets("blue", name)).Problem(422, "invalid-request", "green has a connector")
		s.Requester.Request(importPosition("blue", name, 4)).Problem(422, "invalid-request", "green has a connector")
	}
	s.Apply(removeOffsets("blue", "gone"))
}

func TestAConfigTopicThatHasLostRecordsProvesNoConnectorDeleted(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	p := kafka.Prefix
	kafka.Create(p+"configs", 1, 1, configs{"cleanup.policy": "compact,delete"})
	kafka.Create(p+"offsets", 1, 1, configs{"cleanup.policy": "compact"})
	kafka.Write(sourceConfig(p+"configs", "logs", ""))
	commitPosition(kafka, p+"offsets", "logs", 8)
	var expired kadm.Offsets
	expired.AddOffset(p+"configs", 0, 1, -1)
	deleted, err := kafka.Admin.DeleteRecords(t.Context(), expired)
	mustInMove(t, err, deleted.Error())
	const known = "connect: [{name: etl, config_topic: %[1]sconfigs, offset_topic: %[1]soffsets%[2]s}]"

	unseen := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers, Cluster: fmt.Sprintf(known, p, "")})
	unseen.Requester.Request(removeOffsets("etl", "logs")).Problem(422, "invalid-request", "may still run it")
	unseen.Requester.Request(importPosition("etl", "logs", 4)).Problem(422, "invalid-request", "may still run it")

	down := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers, Cluster: fmt.Sprintf(known, p, ", group_id: "+p+"workers")})
	apitest.Equal(t, "the warning", down.Apply(removeOffsets("etl", "logs")).Findings[0].Code, "workers-taken-for-down")
}
