//go:build long

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// waitingWrite selects the session whose commit holds the history's head while it waits for the standby.
const waitingWrite = `FROM pg_stat_activity JOIN pg_locks USING (pid)
	WHERE wait_event = 'SyncRep' AND relation = 'history_head'::regclass AND mode = 'RowExclusiveLock'`

// lostWrite is a call whose commit never reaches the standby.
type lostWrite struct {
	send func() apitest.Reply
	// look reads what the call changes. Before the call, the reply has the status 200 and the phrase in it.
	look   func(*apitest.Service) apitest.Reply
	phrase string
	// repeated is the status of the call on the promoted standby.
	repeated int
}

var lostWrites = map[string]func(*testing.T, *apitest.Service) lostWrite{
	"cancel": func(_ *testing.T, s *apitest.Service) lostWrite {
		s.Apply(create("invoices"))
		c := s.Approver.ApproveOnly(s.Requester.Request(remove("invoices")).Change(202)).Change(202)
		return lostWrite{
			send:     func() apitest.Reply { return s.Requester.Post(apitest.Path(c)+"/cancel", nil) },
			look:     func(replica *apitest.Service) apitest.Reply { return replica.Viewer.Get(apitest.Path(c)) },
			phrase:   `"state":"approved"`,
			repeated: 200,
		}
	},
	"request": func(_ *testing.T, s *apitest.Service) lostWrite {
		s.Apply(create("invoices"))
		return lostWrite{
			send:     func() apitest.Reply { return s.Requester.With("Idempotency-Key", "once").Request(create("receipts")) },
			look:     func(replica *apitest.Service) apitest.Reply { return replica.Viewer.Get("/changes?topic=receipts") },
			phrase:   `"items":[]`,
			repeated: 202,
		}
	},
	"revocation": func(t *testing.T, s *apitest.Service) lostWrite {
		token := mintToken(s.Requester, nil)
		return lostWrite{
			send:     func() apitest.Reply { return s.Requester.Delete("/tokens/" + token.ID) },
			look:     func(replica *apitest.Service) apitest.Reply { return bearing(t, replica, token.Token).Get("/me") },
			phrase:   apitest.Requester,
			repeated: 200,
		}
	},
}

// Each of these makes the primary show a commit that its standby lacks.
var interruptions = map[string]func(primary *testenv.PostgresNode){
	"cancelled":  func(primary *testenv.PostgresNode) { primary.Exec("SELECT pg_cancel_backend(pid) " + waitingWrite) },
	"terminated": func(primary *testenv.PostgresNode) { primary.Exec("SELECT pg_terminate_backend(pid) " + waitingWrite) },
	"restarted": func(primary *testenv.PostgresNode) {
		primary.Crash()
		primary.Start()
	},
}

func TestNothingIsShownThatAFailoverTakesBack(t *testing.T) {
	for _, c := range []struct{ write, wait string }{
		{"cancel", "undisturbed"}, {"cancel", "cancelled"}, {"cancel", "restarted"},
		{"request", "undisturbed"}, {"request", "restarted"},
		{"revocation", "undisturbed"}, {"revocation", "terminated"},
	} {
		t.Run(c.write+" "+c.wait, func(t *testing.T) {
			t.Parallel()
			primary, standby := testenv.PostgresPair(t)
			hook := newReceiver(t, 200)
			s := apitest.Start(t, apitest.Options{
				Brokers:  apitest.Simulated(t).Brokers,
				Database: testenv.PostgresURL(primary, standby),
				Cluster:  "delete_grace: 1h",
				Config:   "webhooks:" + hook.entry("name: all"),
			})
			primary.Await("EXISTS (SELECT FROM clusters WHERE observed_at IS NOT NULL)")
			// The observer writes after each applied change. With its lease out of reach, only the test's own call writes when the standby goes.
			primary.Exec("UPDATE clusters SET observer = 'nobody', observer_until = now() + interval '1 day'")
			peer := s.Replica()
			write := lostWrites[c.write](t, s)
			primary.Await("(SELECT w.position = h.position AND holder = '' FROM webhooks w, history_head h)")
			history := peer.Admin.History("after=0")
			announced := len(hook.events(t))
			grown := fmt.Sprint("position > ", history[len(history)-1].Position, " FROM history_head")

			standby.Crash()
			answer := make(chan apitest.Reply, 1)
			go func() { answer <- write.send() }()
			primary.Await("EXISTS (SELECT " + waitingWrite + ")")
			interrupt, shown := interruptions[c.wait]
			if shown {
				interrupt(primary)
				primary.Await(grown)
			}
			(<-answer).Problem(503, "database-unavailable", "standby", "not known yet")

			for _, replica := range []*apitest.Service{s, peer} {
				testenv.Eventually(t, "readiness to name the standby", func() bool { return notReadyBecause(replica, "synchronous standby") })
				if shown {
					write.look(replica).Problem(503, "database-unavailable", "standby")
				} else {
					apitest.Contains(t, write.look(replica).Want(200).Body, write.phrase)
				}
			}
			// More repeats than the pool has connections.
			for _, reply := range atOnce(30, func(int) apitest.Reply { return write.send() }) {
				reply.Problem(503, "database-unavailable", "standby", "not known yet")
			}
			apitest.Equal(t, "the primary shows the write", primary.Holds(grown), shown)
			apitest.Equal(t, "commits that wait are few", primary.Holds("count(*) <= 6 FROM pg_stat_activity WHERE wait_event = 'SyncRep'"), true)

			primary.Crash()
			standby.Start()
			standby.Promote()
			for _, replica := range []*apitest.Service{s, peer} {
				testenv.Eventually(t, "the promoted standby to serve", func() bool { return write.look(replica).Status == 200 })
				apitest.Contains(t, write.look(replica).Want(200).Body, write.phrase)
				awaitReady(t, replica)
			}
			apitest.Equal(t, "the history", s.Admin.History("after=0"), history)
			apitest.Equal(t, "events announced", len(hook.events(t)), announced)
			write.send().Want(write.repeated)
			apitest.Lacks(t, write.look(peer).Body, write.phrase)
			apitest.Contains(t, s.Admin.Get("/history/verify").Want(200).Body, `"ok":true`)
		})
	}
}

func TestAnUnconfirmedApprovalRunsOnlyOnceTheStandbyHasIt(t *testing.T) {
	primary, standby := testenv.PostgresPair(t)
	s, kafka, _ := onSimulated(t, apitest.Options{Database: testenv.PostgresURL(primary), Config: shortLease})
	primary.Await("EXISTS (SELECT FROM clusters WHERE observed_at IS NOT NULL)")
	c := s.Requester.Request(create("invoices")).Change(202)

	standby.Crash()
	answer := make(chan apitest.Reply, 1)
	go func() { answer <- s.Approver.ApproveOnly(c) }()
	primary.Await("EXISTS (SELECT " + waitingWrite + ")")
	interruptions["terminated"](primary)
	(<-answer).Problem(503, "database-unavailable", "not known yet")
	primary.Await("state = 'approved' FROM changes")
	awaitLog(t, s, "cannot look for changes to run")
	apitest.Equal(t, "the topic exists", kafka.Exists("invoices"), false)

	standby.Start()
	awaitReady(t, s)
	s.Viewer.Wait(c).Want(200)
	apitest.Equal(t, "events", s.Viewer.EventTypes(c), applied("topic.created"))
}

func TestAURLWithTwoHostsFollowsThePrimary(t *testing.T) {
	primary, standby := testenv.PostgresPair(t)
	url := testenv.PostgresURL(standby, primary)
	s, _, _ := onSimulated(t, apitest.Options{Database: url})
	s.Apply(create("first"))

	standby.Await("EXISTS (SELECT FROM history WHERE type = 'change.applied')")
	runVerify(t, []string{"DATABASE_URL=" + testenv.PostgresURL(standby)}, 0, "is intact")

	primary.Crash()
	testenv.Eventually(t, "readiness to say read-only", func() bool { return notReadyBecause(s, "read-only") })
	primary.Start()
	awaitReady(t, s)
	s.Apply(create("second"))

	// In a planned switch the old primary keeps its sessions, and only turns read-only.
	primary.Set("default_transaction_read_only", "on")
	testenv.Eventually(t, "readiness to say read-only", func() bool { return notReadyBecause(s, "read-only") })
	primary.Set("default_transaction_read_only", "off")
	awaitReady(t, s)
	s.Apply(create("third"))
	primary.Set("default_transaction_read_only", "on")
	standby.Promote()
	// Nothing asks for readiness here, so the writes themselves have to move the pool.
	testenv.Eventually(t, "a write", func() bool { return s.Requester.Request(create("fourth")).Status == 202 })
	apitest.Equal(t, "changes on the new primary", standby.Holds("count(*) = 4 FROM changes"), true)
}

func notReadyBecause(s *apitest.Service, phrase string) bool {
	reply := s.Viewer.AtRoot().Get("/readyz")
	return reply.Status == 503 && strings.Contains(reply.Body, phrase)
}
