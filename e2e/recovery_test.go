package e2e

import (
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const shortLease = "executor: {lease: 5s}"

// everyWrite is a change that makes one request of each type in writeKeys.
type everyWrite struct {
	wire.Change
	kafka *apitest.Kafka
}

var writeKeys = []kmsg.Key{kmsg.CreateTopics, kmsg.IncrementalAlterConfigs, kmsg.CreatePartitions, kmsg.DeleteTopics}

func startEveryWrite(s *apitest.Service, kafka *apitest.Kafka) everyWrite {
	p := kafka.Prefix
	kafka.Create(p+"kept", 1, 1, nil)
	kafka.Create(p+"old", 1, 1, nil)
	owned := create(p + "new")
	owned["owner"] = "shop"
	change := s.Requester.Request(owned, set(p+"kept", "retention.ms", 1000), grow(p+"kept", 2), remove(p+"old")).Change(202)
	s.Approver.ApproveOnly(change).Want(202)
	return everyWrite{change, kafka}
}

func (w everyWrite) requireDoneOnce(t *testing.T, s *apitest.Service) {
	t.Helper()
	s.Viewer.Wait(w.Change).Want(200)
	p := w.kafka.Prefix
	kept := w.kafka.Topic(p + "kept")
	apitest.Equal(t, "the updated topic", []any{kept.Partitions, kept.Overrides}, []any{2, configs{"retention.ms": "1000"}})
	apitest.Equal(t, "the deleted topic exists", w.kafka.Exists(p+"old"), false)
	apitest.Equal(t, "the new topic's owner", s.Viewer.Topic(p+"new").Owner, new("shop"))
	apitest.Equal(t, "events", s.Viewer.EventTypes(w.Change), applied("topic.created", "topic.updated", "topic.updated", "topic.deleted"))
}

// atEachWrite runs a test for each type of write, held before the broker and after it.
func atEachWrite(t *testing.T, test func(t *testing.T, hold func(*apitest.Proxy) *apitest.Trap)) {
	t.Parallel()
	for _, key := range writeKeys {
		t.Run("before "+key.Name(), func(t *testing.T) { test(t, func(p *apitest.Proxy) *apitest.Trap { return p.HoldRequest(key) }) })
		t.Run("after "+key.Name(), func(t *testing.T) { test(t, func(p *apitest.Proxy) *apitest.Trap { return p.HoldReply(key) }) })
	}
}

func TestKilledWhileApplyingItFinishesOnce(t *testing.T) {
	atEachWrite(t, func(t *testing.T, hold func(*apitest.Proxy) *apitest.Trap) {
		s, kafka, proxy := onReal(t, apitest.Options{Binary: true, Config: shortLease})
		trap := hold(proxy)
		change := startEveryWrite(s, kafka)
		trap.Wait()
		s.Program.Kill()
		trap.Drop()
		change.requireDoneOnce(t, s.Replica())
		apitest.Equal(t, "writes", proxy.Writes(), len(writeKeys))
	})
}

func TestALostRequestOrReplyIsSettledByLooking(t *testing.T) {
	atEachWrite(t, func(t *testing.T, hold func(*apitest.Proxy) *apitest.Trap) {
		s, kafka, proxy := onReal(t, apitest.Options{})
		trap := hold(proxy)
		trap.Drop()
		startEveryWrite(s, kafka).requireDoneOnce(t, s)
		trap.Wait()
		apitest.Equal(t, "writes", proxy.Writes(), len(writeKeys))
	})
}

func TestAFrozenReplicaThatWakesAddsNothing(t *testing.T) {
	frozen, kafka, proxy := onReal(t, apitest.Options{Binary: true, Config: shortLease})
	trap := proxy.HoldReply(kmsg.CreateTopics)
	change := startEveryWrite(frozen, kafka)
	trap.Wait()
	frozen.Program.Signal(syscall.SIGSTOP)
	trap.Release()
	peer := frozen.Replica()
	peer.Viewer.Wait(change.Change).Want(200)

	frozen.Program.Signal(syscall.SIGCONT)
	frozen.Stop() // it has then done all that it ever will
	change.requireDoneOnce(t, peer)
	apitest.Equal(t, "writes", proxy.Writes(), len(writeKeys))
}

func TestSIGTERMWhileApplyingHandsTheChangeOver(t *testing.T) {
	// With this lease only a change that was handed back can be taken up.
	s, kafka, proxy := onReal(t, apitest.Options{Binary: true, Config: "executor: {lease: 10m}"})
	trap := proxy.HoldReply(kmsg.CreateTopics)
	change := startEveryWrite(s, kafka)
	trap.Wait()
	s.Program.Signal(syscall.SIGTERM)
	s.Program.WaitForLog(t, `"stopping"`)
	trap.Release()
	apitest.Equal(t, "exit code", s.Program.ExitCode(), 0)
	change.requireDoneOnce(t, s.Replica())
}

func TestPostgresAwayDuringAWriteLosesNoEvent(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	url, database := testenv.ProxiedDatabase(t)
	s, _, proxy := behindProxy(t, kafka, apitest.Options{Database: url, Config: shortLease})
	trap := proxy.HoldReply(kmsg.CreateTopics)
	change := startEveryWrite(s, kafka)
	trap.Wait()
	database.Cut()
	trap.Release()
	awaitLog(t, s, "cannot hand the change back")
	database.Restore()
	awaitReady(t, s)
	change.requireDoneOnce(t, s)
}

func TestASuccessorDoesNotOverwriteAnOutsideEdit(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{Binary: true, Config: shortLease})
	trap := proxy.HoldRequest(kmsg.IncrementalAlterConfigs)
	change := startEveryWrite(s, kafka)
	trap.Wait()
	s.Program.Kill()
	trap.Drop()
	kafka.Set(kafka.Prefix+"kept", "retention.ms", "7777")

	failed := s.Replica().Viewer.Wait(change.Change).Problem(409, "change-failed", "7777", "1 of 4").Change
	apitest.Equal(t, "steps", wire.Each(failed.Steps, func(step wire.Step) string { return step.State }), []string{"applied", "failed", "skipped", "skipped"})
	apitest.Equal(t, "overrides", kafka.Topic(kafka.Prefix+"kept").Overrides, configs{"retention.ms": "7777"})
	apitest.Equal(t, "the topic to delete exists", kafka.Exists(kafka.Prefix+"old"), true)
}

func TestADeleteSparesATwinMadeWhileItWasUnderWay(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	topic := kafka.Prefix + "orders"
	kafka.Create(topic, 1, 1, nil)
	change := s.Requester.Request(remove(topic)).Change(202)
	trap := proxy.HoldRequest(kmsg.DeleteTopics)
	s.Approver.ApproveOnly(change).Want(202)
	trap.Wait()
	kafka.Delete(topic)
	kafka.Create(topic, 2, 1, nil)
	trap.Release()
	s.Viewer.Wait(change).Problem(409, "change-failed")
	apitest.Equal(t, "partitions of the twin", kafka.Topic(topic).Partitions, 2)
}
