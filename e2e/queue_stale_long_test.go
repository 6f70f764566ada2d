//go:build long

package e2e

import (
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestChangesStayPendingWhileABrokerIsDown(t *testing.T) {
	brokers := testenv.StartKafka(t, testenv.KafkaOptions{Nodes: 3})
	kafka := apitest.Witness(t, brokers.Brokers[:1])
	s := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers, Cluster: "sampling: false"})
	leaderless, moved := filledTopic(kafka, "leaderless", 4), filledTopic(kafka, "moved", 0)
	shrunk, edited := filledTopic(kafka, "shrunk", 0), filledTopic(kafka, "edited", 0)
	place(t, kafka, leaderless, []int32{3})
	place(t, kafka, moved, []int32{1})
	place(t, kafka, shrunk, []int32{1, 3})
	place(t, kafka, edited, []int32{1, 3})
	var waiting []wire.Change
	for _, operation := range []object{purgeAll(leaderless), moveTo(moved, []int32{3}), withReplicas(shrunk, 3)} {
		waiting = append(waiting, s.Requester.Request(operation).Change(202))
	}
	overtaken := s.Requester.Request(set(edited, "retention.ms", "1h")).Change(202)

	brokers.TerminateBroker(3)
	testenv.Eventually(t, "a partition without a leader", func() bool {
		return slices.Contains(findingsInBrief(s.Viewer.Findings("fresh=true&topic="+leaderless)), "partitions-offline:error")
	})
	kafka.Set(edited, "retention.ms", "5000")
	refreshUntilStale(t, s, overtaken, "retention.ms")
	for _, c := range waiting {
		apitest.Equal(t, c.Summary, stateNow(s, c), "pending")
	}

	brokers.StartBroker(3)
	testenv.Eventually(t, "the broker to catch up", func() bool {
		return len(s.Viewer.Findings("fresh=true&code=broker-down,partitions-offline,under-replicated")) == 0
	})
	for _, c := range waiting {
		s.Approver.Approve(c).Want(200)
	}
}

func TestAChangeStaysPendingWhileItsWorkerRestarts(t *testing.T) {
	restart := func(t *testing.T, r *resetRig) {
		r.startFailedSink()
		pause := r.Requester.Request(r.op("pause")).Change(202)
		r.worker.Kill()
		r.Viewer.Findings(failedConnectors)
		requirePendingAfterAPass(t, r.Service, r.kafka, pause)

		r.worker.Start()
		testenv.Eventually(t, "the worker to show the connector again", func() bool {
			r.Viewer.Findings(failedConnectors)
			dryRun := r.Admin.Post(apitest.Main+"/changes?dry_run", object{"operations": []object{r.op("pause")}})
			return dryRun.Status == 200
		})
		apitest.Equal(t, "the pause", stateNow(r.Service, pause), "pending")
	}
	runOnOneWorker(t, []lifecycleCase{{name: "restart", test: restart}})
}
