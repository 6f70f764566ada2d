package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// The team "us" asks for anything, and approves all that it can. Every group reads one of its topics, or one of each
// owner's, since rights on a group's topics must not become rights on the group.
func TestNoTeamGetsFurtherOnItsOwnWord(t *testing.T) {
	for seed, c := range []struct{ selfApprove, approvals string }{
		{"none", "{low: 0, medium: 0}"},
		{"low", "{low: 0, medium: 0, high: 2}"},
		{"medium", "{low: 1, medium: 2, high: 2}"},
		{"high", "{low: 0, medium: 1}"},
	} {
		t.Run(c.selfApprove, func(t *testing.T) {
			skipSlowIfShort(t)
			s, kafka, _ := onSimulated(t, apitest.Options{
				Cluster: "approvals: " + c.approvals,
				Config:  "rate_limit: 0\n" + teamsConfig("", "us "+c.selfApprove, "them high"),
			})
			run := teamRun{Service: s, random: rand.New(rand.NewPCG(uint64(seed), 17))}
			for _, owner := range runOwners {
				for i := range 3 {
					kafka.Create(fmt.Sprint(owner, ".", i), 1, 1, nil)
					kafka.Produce(fmt.Sprint(owner, ".", i), 0, 2)
				}
			}
			for _, owner := range runOwners {
				commitInEach(t, kafka, owner+"-0", "us.0")
				commitInEach(t, kafka, owner+"-1", "us.1", "them.1", "nobody.1")
			}
			run.people = []apitest.Client{s.As("us-member"), s.As("us-lead"), s.As("us-lead2")}
			run.people = append(run.people, bearing(t, s, mintToken(s.As("us-lead"), object{}).Token))
			for range 150 {
				run.step()
			}
			run.check(t, c.selfApprove)
		})
	}
}

var runOwners = []string{"us", "them", "nobody"}

type teamRun struct {
	*apitest.Service
	random *rand.Rand
	people []apitest.Client
}

func (r teamRun) name(separator string, among int) string {
	owner := "us" // more often than the others, so that enough goes through
	if r.random.IntN(2) == 0 {
		owner = runOwners[r.random.IntN(len(runOwners))]
	}
	return fmt.Sprint(owner, separator, r.random.IntN(among))
}

func (r teamRun) operation() object {
	topic, group := r.name(".", 4), r.name("-", 3)
	all := []object{
		create(topic),
		describe(topic, fmt.Sprint(r.random.Int())),
		{"op": "update", "topic": topic, "owner": "us"},
		set(topic, "segment.ms", fmt.Sprint(1+r.random.IntN(9), "d")),
		set(topic, "retention.ms", fmt.Sprint(1+r.random.IntN(9), "h")),
		grow(topic, 2),
		remove(r.name(".", 1) + "x"),
		create(r.name(".", 1) + "x"),
		{"op": "purge", "topic": topic},
		rewind(group, topic),
		withField(withField(rewind(group, topic), "to", "latest"), "create", true),
		deleteOffsets(group, topic),
		{"op": "delete_group", "group": group},
		{"op": "elect_leaders"},
		{"op": "rebalance", "topic": "us.*"},
	}
	return all[r.random.IntN(len(all))]
}

func (r teamRun) step() {
	operations := []object{r.operation()}
	if r.random.IntN(4) == 0 {
		operations = append(operations, r.operation())
	}
	reply := r.people[r.random.IntN(len(r.people))].Request(operations...)
	if reply.Status != 202 {
		return
	}
	asked := reply.Change(202)
	for _, i := range r.random.Perm(len(r.people)) {
		r.people[i].ApproveOnly(asked)
	}
	if r.Viewer.Get(apitest.Path(asked)).Change(200).State != "pending" {
		r.Viewer.Wait(asked)
	}
}

// check goes by the history's own record of each write.
func (r teamRun) check(t *testing.T, selfApprove string) {
	var risks []string
	for _, event := range apitest.All[wire.Event](r.Viewer, "/history?after=0") {
		if event.Cause == nil || event.Resource == nil {
			continue
		}
		if !strings.HasPrefix(event.Resource.Name, "us") || selfApprove == "none" || change.Risk(event.Risk).Exceeds(change.Risk(selfApprove)) {
			t.Errorf("the team alone got this done, at %s risk: %s", event.Risk, event.Summary)
		}
		risks = append(risks, event.Risk)
	}
	if selfApprove != "none" && !slices.Contains(risks, selfApprove) {
		t.Errorf("the team never got as far as it may, so the run shows little: %v", risks)
	}
	if selfApprove != "high" && len(r.Viewer.Changes("state=pending")) == 0 {
		t.Error("nothing was held up, so the run shows little")
	}
}
