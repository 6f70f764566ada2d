package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func startFileSource(t *testing.T, worker *testenv.Worker, name string, settings configs) {
	t.Helper()
	settings["connector.class"] = "org.apache.kafka.connect.file.FileStreamSourceConnector"
	body, _ := json.Marshal(settings)
	testenv.Eventually(t, "Connect to take the connector", func() bool {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPut, worker.URL+"/connectors/"+name+"/config", bytes.NewReader(body))
		request.Header.Set("Content-Type", "application/json")
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			return false
		}
		defer reply.Body.Close()
		return reply.StatusCode < 300
	})
}

// countThatMoves returns a partition count under which Java's producer sends the key elsewhere than to partition 0.
func countThatMoves(key string) int {
	partitions := 2
	for kgo.StickyKeyPartitioner(nil).ForTopic("").Partition(&kgo.Record{Key: []byte(key)}, partitions) == 0 {
		partitions++
	}
	return partitions
}

func TestARealConnectClusterFromBirthToRetirement(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	const password = "correct-horse-battery"
	config, offsets, status := kafka.Prefix+"red", kafka.Prefix+"green", kafka.Prefix+"blue"
	worker := testenv.StartConnect(t, testenv.Kafka(t), configs{
		"config.storage.topic": config, "offset.storage.topic": offsets, "status.storage.topic": status,
		"offset.storage.partitions": "1", "status.storage.partitions": "2", "session.timeout.ms": "6000", "heartbeat.interval.ms": "1000",
	})
	worker.WaitReady(t)
	file := apitest.WriteFile(t, "in.txt", "one\n")
	kafka.Create(kafka.Prefix+"lines", 1, 1, nil)
	startFileSource(t, worker, "lines", configs{"file": file, "topic": kafka.Prefix + "lines", "database.password": password})

	s.Viewer.AwaitKinds(configs{
		config: "connect-configs by content", offsets: "connect-offsets by content", status: "connect-status by content",
		kafka.Prefix + "lines": "application by none",
	})
	noAlarm(t, s, config, offsets, status)

	// Guards.
	s.Requester.Request(remove(config)).Blocked("special-topic-deleted")
	s.Requester.Request(grow(config, 2)).Blocked("partition-count-refused")
	s.Requester.Request(grow(offsets, 2)).Blocked("special-topic-grown")
	s.Requester.Request(set(offsets, "cleanup.policy", "compact,delete")).Blocked("policy-loses-data")
	s.Requester.Request(unset(status, "cleanup.policy")).Blocked("policy-loses-data")

	// Damage from outside. A service that never saw the topic healthy knows it too.
	kafka.Set(offsets, "cleanup.policy", "compact,delete")
	finding := s.Viewer.AwaitFinding("policy-loses-data", offsets)
	apitest.Equal(t, "severity", finding.Severity, "critical")
	apitest.Contains(t, finding.Message, "refuse", "7 days")
	newcomer := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers})
	apitest.Equal(t, "the kind to a newcomer", newcomer.Viewer.Topic(offsets).Kind, "connect-offsets")
	newcomer.Stop()
	worker.Kill()
	worker.Start()
	worker.WaitForLog(t, "is required to have 'cleanup.policy=compact'")
	worker.Kill()
	s.Fix(finding)
	noAlarm(t, s, offsets)

	// The repaired worker starts, and after a growth writes its offset to a second partition.
	kafka.Grow(offsets, countThatMoves(fmt.Sprintf(`["lines",{"filename":%q}]`, file)))
	if err := os.WriteFile(file, []byte("one\ntwo\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	worker.Start()
	worker.WaitReady(t)
	var split wire.Finding
	testenv.Eventually(t, "the key to be split", func() bool {
		split = s.Viewer.AwaitFinding("offset-keys-split", offsets)
		return split.Severity == "error"
	})
	apitest.Equal(t, "the fix", split.Fix[0].Op, "rebuild_storage")
	worker.Kill()

	shown := ""
	for _, path := range []string{topics + "?limit=1000", topics + "/" + config + "?fresh", apitest.Main + "/findings?", apitest.Main + "?", "/history?", "/changes?"} {
		shown += s.Admin.Get(path).Want(200).Body + s.Admin.Get(path+"&format=text").Want(200).Body
	}

	tables := s.Tables()
	apitest.Contains(t, tables, "connect-configs")
	retirement := object{"reason": "retired", "operations": []object{remove(config), remove(offsets), remove(status)}, "override": []string{
		"special-topic-deleted:" + config, "special-topic-deleted:" + offsets, "special-topic-deleted:" + status,
	}}
	shown += s.Admin.Approve(s.Requester.Post(apitest.Main+"/changes", retirement).Change(202)).Want(200).Body
	apitest.Equal(t, "what is left", []bool{kafka.Exists(config), kafka.Exists(offsets), kafka.Exists(status)}, []bool{false, false, false})

	apitest.Lacks(t, shown+s.Log()+tables+s.Tables(), password, fmt.Sprintf("%x", password), file)
}
