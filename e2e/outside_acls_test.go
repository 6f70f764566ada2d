package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

var (
	billingReads = reader{"User:billing", "orders"}
	ledgerReads  = reader{"User:ledger", "payments.in"}
)

const (
	billingDeleted = "deleted: allow User:billing read on topic orders"
	ledgerCreated  = "created: allow User:ledger read on topic payments.in"
	ledgerDeleted  = "deleted: allow User:ledger read on topic payments.in"
)

func TestUnreadableACLsAreNotDeleted(t *testing.T) {
	skipSlowIfShort(t)
	for _, cause := range []*kerr.Error{kerr.ClusterAuthorizationFailed, kerr.SecurityDisabled} {
		t.Run(cause.Message, func(t *testing.T) {
			t.Parallel()
			failing := [3]int16{cause.Code, cause.Code, cause.Code}
			c := startACLCluster(t, "one", billingReads)
			c.failWith(failing)
			s := c.serve(t, apitest.Options{})
			c.failWith([3]int16{})
			wantACLHistory(t, s) // the first read is the baseline, however late it comes

			c.failWith(failing)
			c.show(billingReads, ledgerReads)
			happened := time.Now()
			wantACLHistory(t, s)
			c.failWith([3]int16{})
			window := wantACLHistory(t, s, "main "+ledgerCreated)[0].Window
			apitest.Equal(t, "the window spans the loss", window.From.Before(happened) && window.To.After(happened), true)
		})
	}
}

func TestAnUpgradeRecordsNoACLThatWasThere(t *testing.T) {
	skipSlowIfShort(t)
	t.Parallel()
	c := startACLCluster(t, "one", billingReads)
	s := c.serve(t, apitest.Options{})
	s.Stop()
	openSQLSession(t, s.Options.Database).run("TRUNCATE acl_sights, acl_baselines") // the topics have been seen, and the ACLs never
	s = s.Replica()
	wantACLHistory(t, s)
	c.show()
	wantACLHistory(t, s, "main "+billingDeleted)
}

func TestABrokerThatLagsMakesNoACLFlap(t *testing.T) {
	skipSlowIfShort(t)
	t.Parallel()
	c := startACLCluster(t, "one")
	s := c.serve(t, apitest.Options{})
	current := [3][]reader{{ledgerReads}, {ledgerReads}, {ledgerReads}}
	// Each broker takes its turn, since the snapshot may come from any.
	lagInTurn := func(othersAnswer bool, want ...string) {
		for broker := range 3 {
			shown, codes := current, [3]int16{}
			shown[broker] = nil
			if !othersAnswer {
				codes[(broker+1)%3] = kerr.UnknownServerError.Code
				codes[(broker+2)%3] = kerr.UnknownServerError.Code
			}
			c.showEach(shown)
			c.failWith(codes)
			wantACLHistory(t, s, want...)
			c.failWith([3]int16{-1, -1, -1}) // so that no look spans two turns, in which a broker would go back in time
			lookAtACLs(t, s)
		}
	}
	lagInTurn(true)
	c.showEach(current)
	c.failWith([3]int16{})
	wantACLHistory(t, s, "main "+ledgerCreated)
	lagInTurn(true, "main "+ledgerCreated)
	lagInTurn(false, "main "+ledgerCreated)
}

func TestTheBaselineOfACLsFollowsItsCluster(t *testing.T) {
	skipSlowIfShort(t)
	t.Parallel()
	one, other := startACLCluster(t, "one", billingReads), startACLCluster(t, "other", ledgerReads)
	s := one.serve(t, apitest.Options{})
	s.Stop()

	one.show()
	s = one.serve(t, apitest.Options{Database: s.Options.Database, Name: "prod"})
	wantACLHistory(t, s, "prod "+billingDeleted)
	s.Stop()

	s = other.serve(t, s.Options)
	wantACLHistory(t, s, "prod "+billingDeleted)
	s.Stop()

	one.show(ledgerReads)
	s = one.serve(t, s.Options)
	wantACLHistory(t, s, "prod "+billingDeleted, "prod "+ledgerCreated)
	s.Stop()

	other.show()
	s = other.serve(t, s.Options)
	wantACLHistory(t, s, "prod "+billingDeleted, "prod "+ledgerCreated, "prod "+ledgerDeleted)
}

func TestForeignACLsMayHoldAnyText(t *testing.T) {
	t.Parallel()
	long := "User:" + strings.Repeat("é", 15_000)
	odd := []reader{
		{"User:nul\x00", `back\0slash`},
		{"User:\xff", "a"},
		{"User:\xfe", "a"},
		{long + "1", "\x00"},
		{long + "2", long},
		{"=cmd|\x1b[2J\n<!channel>", "a"},
		{"", ""},
	}
	c := startACLCluster(t, "one")
	s := c.serve(t, apitest.Options{})
	c.show(odd...)
	lookAtACLs(t, s)
	s.Stop()
	s = c.serve(t, s.Options) // it reads the baseline back
	principals := map[string]int{}
	for _, e := range s.Viewer.History("type=acl.*") {
		principals[e.Resource.Name]++
	}
	apitest.Equal(t, "principals, and events", []int{len(principals), len(s.Viewer.History("type=acl.*"))}, []int{len(odd), len(odd)})

	c.show()
	lookAtACLs(t, s)
	apitest.Equal(t, "deletions", len(s.Viewer.History("type=acl.deleted")), len(odd))
	apitest.Contains(t, s.Viewer.Get("/history/verify").Want(200).Body, `"ok":true`)
	for _, format := range []string{"text", "csv"} {
		body := s.Viewer.Get("/history?type=acl.*&format=" + format).Want(200).Body
		apitest.Contains(t, body, `User:nul\x00`, `User:\xff`, "(30006 bytes, sha256:")
		apitest.Lacks(t, body, "\x00", "\x1b", ",=cmd")
	}
	apitest.Lacks(t, s.Log(), "cannot record")
}

// slackChannel returns a config that sends the events of ACLs to a mock of Slack, and its messages.
func slackChannel(t *testing.T) (config string, messages chan string) {
	messages = make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		messages <- string(body)
	}))
	t.Cleanup(server.Close)
	return fmt.Sprintf(`webhooks: [{name: chat, url: %q, format: slack, types: ["acl.*"]}]`, server.URL), messages
}

func TestThousandsOfACLsAreAFewMessages(t *testing.T) {
	skipSlowIfShort(t)
	t.Parallel()
	config, messages := slackChannel(t)
	c := startACLCluster(t, "one")
	s := c.serve(t, apitest.Options{Config: config})
	awaitMessages := func(want int) string {
		testenv.Eventually(t, "an empty backlog", func() bool { return hookState(s, "chat").Backlog == 0 })
		apitest.Equal(t, "messages", len(messages), want)
		var all string
		for len(messages) > 0 {
			all += <-messages
		}
		return all
	}
	c.show(ledgerReads)
	events := wantACLHistory(t, s, "main "+ledgerCreated)
	apitest.Contains(t, awaitMessages(1), "ACL created on main, outside Topicgate", ledgerCreated)
	apitest.Equal(t, "what a grant on the topic shows", s.Scoped.History("type=acl.*"), events)

	many := []reader{ledgerReads}
	for i := range 6000 {
		many = append(many, reader{fmt.Sprint("User:app", i%20), fmt.Sprint("t", i%600, strings.Repeat("*", i/600))})
	}
	c.show(many...)
	s.Viewer.Topics("fresh&limit=1")
	db := openSQLSession(t, s.Options.Database)
	db.await("all to be recorded without another refresh", "(SELECT count(*) FROM acl_baselines) = 6001")
	lookAtACLs(t, s)
	apitest.Equal(t, "each entry is in one event", db.holds(
		"(SELECT sum(json_array_length(payload::json -> 'diff')) = 6001 AND count(*) < 700 FROM history WHERE type = 'acl.created')"), true)
	apitest.Contains(t, awaitMessages(2), "5000 ACLs created, outside Topicgate", "1000 ACLs created", "User:app1: ", "and 11 more")
	apitest.Equal(t, "what a grant on another topic shows", wire.Each(s.Scoped.History("type=acl.*"), func(e wire.Event) string { return e.Summary }),
		[]string{ledgerCreated})
}

func TestACLsAtRestAreNotReadFromTheDatabase(t *testing.T) {
	skipSlowIfShort(t)
	t.Parallel()
	var entries []reader
	for i := range 50_000 {
		entries = append(entries, reader{fmt.Sprint("User:app", i), fmt.Sprint("t", i/10)})
	}
	s := startACLCluster(t, "one", entries...).serve(t, apitest.Options{})
	lookAtACLs(t, s)
	db := openSQLSession(t, s.Options.Database)
	db.run("ALTER TABLE acl_baselines RENAME TO out_of_reach; CREATE TABLE mark AS SELECT now() AS at")
	wantACLHistory(t, s)
	apitest.Equal(t, "the entries were compared", db.holds("(SELECT observed_at > at FROM acl_sights, mark)"), true)
	apitest.Lacks(t, s.Log(), "cannot record")
}
