package secured

import (
	"net/http"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// The topics of a Connect cluster that has never had a worker. Only the user "rescuer" may write to them.
const storagePrefix, storageConfigs, storageOffsets = "etl-", "etl-configs", "etl-offsets"

func testWriteOnConnectsTopics(t *testing.T, b *broker) {
	const known = "connect: [{name: etl, group_id: etl, config_topic: " + storageConfigs + ", offset_topic: " + storageOffsets + "}]\n"
	for _, topic := range []string{storageConfigs, storageOffsets} {
		b.witness.Create(topic, 1, 1, apitest.Configs{"cleanup.policy": "compact"})
	}
	records := []object{{"key": `["logs",{"file":"a"}]`, "value": `{"at":8}`}}
	importing := object{"op": "import_offsets", "connect_cluster": "etl", "connector": "logs", "records": records}
	removing := object{"op": "reset_connector_offsets", "connect_cluster": "etl", "connector": "logs", "to": "earliest"}

	// That the rescuer has no Write on the topic * is no warning.
	wantSummary(t, check(t, b.login, b.as("rescuer")+known), "0 faults, 0 warnings")
	wantSummary(t, check(t, b.login, b.as("reader")+known+"read_only: true"), "0 faults, 0 warnings")
	report := check(t, b.login, b.as("writer")+known)
	wantSummary(t, report, "0 faults, 1 warning")
	apitest.Contains(t, report.String(), "Connect etl: lacks the ACL Write on etl-configs, etl-offsets")

	writer, rescuer := b.serve(t, b.as("writer")+known), b.serve(t, b.as("rescuer")+known)
	writer.Requester.Request(importing).Problem(http.StatusForbidden, "kafka-denied", "lacks the ACL Write on the topic "+storageOffsets)
	rescuer.Apply(importing)
	writer.Requester.Request(removing).Problem(http.StatusForbidden, "kafka-denied", "lacks the ACL Write on the topic "+storageOffsets)
	rescuer.Apply(removing)
}

func testRebuildsTakeTheirACLs(t *testing.T, b *broker) {
	const configs, offsets = storagePrefix + "grown-configs", storagePrefix + "grown-offsets"
	const known = "connect: [{name: grown, group_id: grown, config_topic: " + configs + ", offset_topic: " + offsets + "}]\n"
	for _, topic := range []string{configs, offsets} {
		b.witness.Create(topic, 2, 1, apitest.Configs{"cleanup.policy": "compact"})
	}
	b.witness.Write(&kgo.Record{Topic: configs, Key: []byte("connector-logs"), Value: []byte(`{"properties":{}}`)})
	for partition := range int32(2) {
		b.witness.Write(&kgo.Record{Topic: offsets, Partition: partition, Key: []byte(`["logs",{"file":"a"}]`), Value: []byte(`{"at":8}`)})
	}
	inPlace := object{"op": "rebuild_storage", "topic": offsets}
	copyTo := func(name string) object { return object{"op": "rebuild_storage", "topic": configs, "to": name} }

	writer, rescuer := b.serve(t, b.as("writer")+known), b.serve(t, b.as("rescuer")+known)
	writer.Requester.Request(inPlace).Problem(http.StatusForbidden, "kafka-denied", "lacks the ACL Write on the topic "+offsets)
	b.serve(t, b.as("no_topic_Delete")+known).Requester.Request(inPlace).Problem(http.StatusForbidden, "kafka-denied", "ACL Delete and Write")
	b.serve(t, b.as("no_group_Describe")+known).Requester.Request(copyTo(configs+"-2")).Problem(http.StatusForbidden, "kafka-denied", "ACL")
	rescuer.Requester.Request(copyTo("elsewhere")).Problem(http.StatusForbidden, "kafka-denied", "lacks the ACL Write on the topic elsewhere")
	rescuer.Apply(inPlace, copyTo(configs+"-2"))
}
