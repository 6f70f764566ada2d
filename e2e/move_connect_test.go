package e2e

import (
	"os"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestUnderARunningWorkerOffsetsGainReplicasAndItsTopicIsNotDeleted(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	offsets, lines := kafka.Prefix+"connect-offsets", filledTopic(kafka, "lines", 0)
	worker := testenv.StartConnect(t, testenv.Kafka(t), configs{
		"config.storage.topic": kafka.Prefix + "configs", "offset.storage.topic": offsets, "status.storage.topic": kafka.Prefix + "status",
		"offset.storage.replication.factor": "1", "offset.storage.partitions": "3", "status.storage.partitions": "1",
	})
	worker.WaitReady(t)
	s, _, _ := behindProxy(t, kafka, apitest.Options{Cluster: `connect: [{name: workers, url: "` + worker.URL + `", offset_topic: ` + offsets + `}]`})
	file := apitest.WriteFile(t, "in.txt", "one\n")
	startFileSource(t, worker, "lines", configs{"file": file, "topic": lines})
	awaitCommits := func(n int64) {
		testenv.Eventually(t, "the connector to commit", func() bool { return orNull(usageOf(s.Viewer, offsets).Records) == orNull(&n) })
	}
	awaitCommits(1)

	finding := s.Viewer.AwaitFinding("replication-low", offsets)
	apitest.Equal(t, "severity", finding.Severity, "error")
	s.Fix(finding)
	requireInSync(t, kafka, offsets, 3)
	apitest.Equal(t, "findings left", len(s.Viewer.Findings("code=replication-low&topic="+offsets)), 0)
	s.Fix(s.Viewer.AwaitFinding("min-isr-low", offsets))
	mustInMove(t, os.WriteFile(file, []byte("one\ntwo\n"), 0o600))
	awaitCommits(2)
	s.Requester.Request(withReplicas(offsets, 1)).Blocked("replication-low")

	s.Requester.Request(remove(lines)).Blocked("topic-in-use", `the running connector "lines"`)
	apitest.Equal(t, "connectors at stake", dryRunOf(s, purgeAll(lines)).Steps[0].Stake.Connectors, []string{"lines"})
	worker.Kill()
	s.Requester.Request(remove(lines)).Blocked("usage-unknown")
}
