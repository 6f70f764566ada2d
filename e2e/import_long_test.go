//go:build long

package e2e

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestMovingOffAStandaloneWorkerOutlastsRestarts(t *testing.T) {
	for _, support := range []string{"disabled", "enabled"} {
		t.Run("exactly once "+support, func(t *testing.T) {
			testMoveOffStandalone(t, configs{"exactly.once.source.support": support}, 3)
		})
	}
}

func TestAnAbandonedImportSaysWhatIsLeftToDo(t *testing.T) {
	c := newCrashScene(t, apitest.Options{Config: shortLease})
	change, hold := c.runUpTo(importCrash, afterWrite)
	c.proxy.Cut()
	hold.Drop()
	c.Admin.Post(apitest.Path(change)+"/abandon", object{"comment": "Kafka is away"}).Want(202)
	failed := c.Viewer.Wait(change).Problem(409, "change-failed", "abandoned").Change
	apitest.Contains(t, *failed.Steps[0].Error, "may have been written", "repeat the request")

	c.proxy.Restore()
	testenv.Eventually(t, "Kafka to answer", func() bool { return c.Requester.Request(importCrash.op(c)).Status == 200 })
	applyUndo(c.Service, *failed)
	apitest.Equal(t, "the topic", c.sourceValues(), []string{positionBefore, positionImported, positionBefore})
}

// The commit that an open transaction holds would be read after the import, and so replace it.
func TestAnImportWaitsForATransactionInTheOffsetsTopic(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	provisionStorage(s, kafka)
	task, err := kgo.NewClient(kgo.SeedBrokers(kafka.Brokers...), kgo.TransactionalID(kafka.Prefix+"task"))
	mustInMove(t, err)
	defer task.Close()
	commit := &kgo.Record{Topic: kafka.Prefix + "offsets", Key: []byte(offsetKey("logs")), Value: []byte(positionBefore)}
	mustInMove(t, task.BeginTransaction(), task.ProduceSync(t.Context(), commit).FirstErr())

	op := importPosition(kafka.Prefix, "logs", 4)
	s.Requester.Request(op).Problem(503, "kafka-unavailable", "an open transaction")
	mustInMove(t, task.EndTransaction(t.Context(), kgo.TryCommit))
	apitest.Equal(t, "the plan", offsetMoves(s.Apply(op).Steps[0].Diff), positionBefore+" to "+positionImported)
}
