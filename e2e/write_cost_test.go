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
	database, count := testenv.CountedDatabase(t)
	// A connection takes a transaction for its first sight of each statement, so there is just one.
	separator := map[bool]string{true: "&", false: "?"}[strings.Contains(database, "?")]
	s, kafka, _ := onSimulated(t, apitest.Options{Database: database + separator + "pool_max_conns=1", Cluster: noApprovals, Config: neverPolls})
	const callers = 20 // more than run at once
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
				s.Requester.Patch(fmt.Sprint(apitest.Topics, "/t", i, "?wait=1m"), object{"configs": object{"retention.ms": fmt.Sprint(days, "d")}}).Want(200)
			})
		}
		all.Wait()
	}
	raise(callers)

	before := count.Ended()
	for range callers {
		raise(1)
	}
	alone := count.Ended() - before
	raise(callers)
	together := count.Ended() - before - alone
	if alone < callers || alone > 12*callers || together > 12*callers {
		t.Errorf("%d changes took %d transactions one after another, and %d at once", callers, alone, together)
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
