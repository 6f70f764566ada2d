package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func runPostgresTool(t *testing.T, name string, args ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", name, err, output)
	}
}

func TestARestoredBackupVerifiesAndCarriesOn(t *testing.T) {
	if _, err := exec.LookPath("pg_dump"); err != nil {
		t.Skip("needs PostgreSQL's pg_dump and pg_restore on the PATH")
	}
	s, kafka, proxy := onReal(t, apitest.Options{Config: shortLease, Cluster: "{refresh: 2s, approvals: {high: 2}}"})
	p := kafka.Prefix
	openSQLSession(t, s.Options.Database).awaitFirstSight()
	s.Apply(object{"op": "create", "topic": p + "orders", "partitions": 1, "replication_factor": 1, "owner": "shop"}, create(p+"old"), create(p+"audit"))
	keyed := func(s *apitest.Service) apitest.Client { return s.Requester.With("Idempotency-Key", "grow-orders") }
	pending := keyed(s).Request(grow(p+"orders", 2)).Change(202)
	halfApproved := s.Requester.Request(remove(p + "old")).Change(202)
	s.Approver.ApproveOnly(halfApproved).Want(202)
	overtaken := s.Requester.Request(grow(p+"audit", 3)).Change(202)
	underWay, trap := s.Requester.Request(create(p+"new")).Change(202), proxy.HoldReply(kmsg.CreateTopics)
	s.Approver.ApproveOnly(underWay).Want(202)
	trap.Wait()

	verify := func(s *apitest.Service, earlier wire.Verification) wire.Verification {
		return apitest.Decode[wire.Verification](s.Admin.Get(fmt.Sprintf("/history/verify?position=%d&hash=%s", earlier.Position, earlier.Hash)), 200)
	}
	before := apitest.Decode[wire.Verification](s.Admin.Get("/history/verify"), 200)
	backup := filepath.Join(t.TempDir(), "topicgate.dump")
	runPostgresTool(t, "pg_dump", "--format=custom", "--file", backup, s.Options.Database)

	// What happens from here on is lost with the database.
	trap.Release()
	s.Viewer.Wait(underWay).Want(200)
	s.Approver.Approve(overtaken).Want(200)
	lost := verify(s, before)
	s.Stop()
	writes := proxy.Writes()

	s.Options.Database = testenv.Database(t)
	runPostgresTool(t, "pg_restore", "--no-owner", "--exit-on-error", "--single-transaction", "--dbname", s.Options.Database, backup)
	s = s.Replica()
	apitest.Equal(t, "extends the head from before the backup, and one from after it", []bool{verify(s, before).OK, verify(s, lost).OK}, []bool{true, false})
	apitest.Equal(t, "owner", s.Viewer.Topic(p+"orders").Owner, new("shop"))
	apitest.Equal(t, "the change of a used key", keyed(s).Request(grow(p+"orders", 2)).Change(202).ID, pending.ID)

	s.Viewer.Wait(underWay).Want(200)
	apitest.Equal(t, "events", s.Viewer.EventTypes(underWay), applied("topic.created"))
	s.Approver.Approve(overtaken).Problem(409, "change-stale", "partitions is 3")
	apitest.Equal(t, "writes repeated", proxy.Writes()-writes, 0)

	s.Approver.Approve(pending).Want(200)
	apitest.Equal(t, "approvals", len(s.Admin.Approve(halfApproved).Change(200).Approvals), 2)
	apitest.Equal(t, "partitions", []int{kafka.Topic(p + "orders").Partitions, kafka.Topic(p + "old").Partitions}, []int{2, 0})
	testenv.Eventually(t, "the lost change to be recorded as an outside one", func() bool {
		events := s.Viewer.History("type=topic.updated&topic=" + p + "audit")
		return len(events) == 1 && events[0].Origin == "outside"
	})
	apitest.Equal(t, "the chain holds", verify(s, before).OK, true)
}

func TestAChangeThatWasOpenIsNotAppliedAfterAReadOnlyStart(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{})
	open := s.Requester.Request(create("restored")).Change(202)
	s.Stop()
	s.Options.Cluster = "read_only: true"
	s.Replica().Approver.Approve(open).Problem(409, "change-stale", "read-only")
	apitest.Equal(t, "the topic exists", kafka.Exists("restored"), false)
}
