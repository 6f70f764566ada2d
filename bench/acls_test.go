//go:build bench && linux

package bench

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

const (
	fewEntries      = 500
	manyEntries     = 50_000
	entriesPerName  = 5
	entriesPerWrite = 5000 // Kafka's controller takes 10,000 records a request
	aclTopics       = 100
)

func aclTopic(i int) string { return fmt.Sprintf("team-%02d.events-%05d", i%50, i) }

// entriesOf spreads the entries over topics, prefixes and groups. The same ten cover the first topic, whatever the count.
func entriesOf(count int) (entries []acl.Entry) {
	for i := range count / entriesPerName {
		kind, name := acl.Topic, aclTopic(i/3)
		switch i % 3 {
		case 1:
			name += acl.Any
		case 2:
			kind = acl.Group
		}
		for j := range entriesPerName {
			entries = append(entries, apitest.Allow(fmt.Sprintf("User:service-%d", (i*entriesPerName+j)%2000), acl.Read, kind, name))
		}
	}
	return entries
}

// withEntries starts a real broker with the authorizer, and the service before it.
func withEntries(t *testing.T, rows *benchtable.Table, count int) *rig {
	broker := testenv.StartAuthorizing(t, nil)
	kafka := apitest.Witness(t, broker.Brokers)
	r := &rig{t: t, rows: rows, brokers: broker.Brokers, bare: newBare(t, broker.Brokers)}
	for i := range aclTopics {
		r.names = append(r.names, aclTopic(i))
	}
	r.bare.create(r.names, noConfigs)
	r.bare.awaitLeaders(r.names)
	for part := range slices.Chunk(entriesOf(count), entriesPerWrite) {
		kafka.CreateACLs(part...)
	}
	r.service = apitest.Start(t, apitest.Options{
		Brokers: r.brokers,
		Binary:  !*inProcess,
		Cluster: "refresh: 1h\nacls: " + testenv.DeclaredACLs,
		Config:  "rate_limit: 0",
	})
	r.get(apitest.Admin, apitest.Main+"/acls?fresh&limit=1", fmt.Sprintf(`"total":%d,`, count))()
	return r
}

// acls measures a broker with 50,000 entries against one with 500, and against the bare request for them all.
func acls(t *testing.T, rows *benchtable.Table) {
	few := withEntries(t, rows, fewEntries)
	many := withEntries(t, rows, manyEntries)

	// The ten principals of the entries, and the super user.
	access, eleven := apitest.Topics+"/"+aclTopic(0)+"/access", `"total":11,`
	cached := medians(500, many.get(apitest.Admin, access, eleven), few.get(apitest.Admin, access, eleven))
	live := medians(50, many.get(apitest.Admin, access+"?fresh", eleven), few.get(apitest.Admin, access+"?fresh", eleven))
	rows.Compare("One topic's access at 50,000 entries", cached[0], "at 500", cached[1], benchtable.Within(2),
		fmt.Sprintf("with fresh=true %s against %s", benchtable.Millis(live[0]), benchtable.Millis(live[1])))

	refresh, all := apitest.Topics+"?fresh&limit=1", fmt.Sprintf(`"total":%d,`, aclTopics)
	grant := fmt.Sprintf(`{"operations": [{"op": "grant", "principal": "User:new", "as": "producer", "topic": %q}]}`, aclTopic(0))
	plan := func() {
		call(t, many.service, apitest.Admin, http.MethodPost, apitest.Main+"/changes?dry_run", grant, `"risk":"medium"`)
	}
	times := medians(20, many.get(apitest.Admin, refresh, all), few.get(apitest.Admin, refresh, all), plan, many.bare.acls)
	rows.Compare("What those entries add to a refresh", times[0]-times[1], "bare DescribeAcls", times[3], benchtable.Within(2),
		fmt.Sprintf("peak memory %d MB against %d MB", many.peakMB(), few.peakMB()))
	rows.Compare("The plan of one grant among them", times[2], "bare DescribeAcls", times[3], benchtable.Within(2), "")
}
