package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// neverPolls has a service learn of its own work from its own commits, or not at all.
const neverPolls = "rate_limit: 0\nexecutor: {poll: 1h}"

const noApprovals = "approvals: {low: 0, medium: 0, high: 1}"

func TestASmallChangeTakesAtMostTwelveTransactions(t *testing.T) {
	t.Run("with no approval", func(t *testing.T) { requireTransactions(t, noApprovals, 12) })
	t.Run("and an approval three more", func(t *testing.T) { requireTransactions(t, "", 15) })
}

func requireTransactions(t *testing.T, approvals string, most int) {
	skipSlowIfShort(t)
	database, count := testenv.CountedDatabase(t)
	// A connection takes a transaction for its first sight of each statement, so there is just one.
	separator := map[bool]string{true: "&", false: "?"}[strings.Contains(database, "?")]
	s, kafka, _ := onSimulated(t, apitest.Options{Database: database + separator + "pool_max_conns=1", Cluster: approvals, Config: neverPolls})
	const callers = 40 // more than run at once
	for i := range callers {
		kafka.Create(fmt.Sprint("t", i), 1, 3, nil)
	}
	s.Admin.Topics("fresh")
	days := 10
	raise := func(callers int) {
		days++
		var all sync.WaitGroup
		for i := range callers {
			all.Go(func() {
				path, edit := fmt.Sprint(apitest.Topics, "/t", i), object{"configs": object{"retention.ms": fmt.Sprint(days, "d")}}
				if approvals == noApprovals {
					s.Requester.Patch(path+"?wait=1m", edit).Want(200)
				} else {
					s.Approver.Approve(s.Requester.Patch(path, edit).Change(202)).Want(200)
				}
			})
		}
		all.Wait()
	}
	raise(callers)

	const inTurn = 10
	before := count.Ended()
	for range inTurn {
		raise(1)
	}
	alone := count.Ended() - before
	raise(callers)
	together := count.Ended() - before - alone
	t.Logf("%d changes took %d transactions one after another, and %d took %d at once", inTurn, alone, callers, together)
	if alone < inTurn || alone > most*inTurn || together > most*callers {
		t.Errorf("want at most %d each", most)
	}
}

func TestChangesToOneTopicFollowEachOtherWithoutAPoll(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Cluster: noApprovals, Config: neverPolls})
	kafka.Create("orders", 1, 3, nil)
	var all sync.WaitGroup
	const callers = 12
	for i := range callers {
		all.Go(func() {
			s.Requester.Patch(apitest.Topics+"/orders?wait=1m", object{"labels": object{fmt.Sprint("label", i): "set"}}).Want(200)
		})
	}
	all.Wait()
	if labels := s.Viewer.Topic("orders").Labels; len(labels) != callers {
		t.Errorf("the topic has the labels %v", labels)
	}
}
