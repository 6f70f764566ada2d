package table_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/plan"
)

func lasting(c change.Change, facts resource.Facts) string {
	return plan.Lasting(c, c.Plan.Actions, read(facts, plan.NeedsToRecheck(c.Plan.Actions)))
}

// lastsWhenDisturbed says which of the differences that disturb makes are lasting.
func lastsWhenDisturbed(action change.Action, field string) bool {
	switch action.Ref().Type { //exhaustive:ignore
	case change.TopicResource, change.StorageResource:
		if action.Topic == "zoo.stranded" { // one of its replicas is out of sync
			return field == change.FieldID
		}
		return !strings.HasPrefix(field, change.DefaultPrefix) && !strings.HasPrefix(field, change.EndOffsetPrefix)
	case change.GroupResource:
		return field != change.FieldGroup // which disturb makes live
	case change.ConnectorResource:
		return field == change.FieldConnector
	case change.TransactionResource:
		return field == change.FieldID
	}
	return false
}

func TestWhichDifferencesLast(t *testing.T) {
	for name, s := range samples {
		c := filed(mustPlan(t, s))
		for i, action := range c.Plan.Actions {
			if slices.ContainsFunc(c.Plan.Actions[:i], func(earlier change.Action) bool { return earlier.Ref() == action.Ref() }) {
				continue // it relies on the state that the earlier one leaves
			}
			for _, field := range action.Expect.Names() {
				facts := world()
				disturb(t, &facts, action, field)
				if reason := lasting(c, facts); (reason != "") != lastsWhenDisturbed(action, field) {
					t.Errorf("%s, with another %s: %q", name, field, reason)
				}
			}
		}
	}
}

func eachPartition(edit func(*cluster.Partition)) func(*resource.Facts) {
	return func(facts *resource.Facts) {
		for _, topic := range facts.View.Topics {
			for i := range topic.Partitions {
				edit(&topic.Partitions[i])
			}
		}
	}
}

func TestNothingThatPassesEndsAnyStep(t *testing.T) {
	addReplica := func(p *cluster.Partition) { p.Replicas = append(slices.Clone(p.Replicas), 9) }
	for trouble, cause := range map[string]func(*resource.Facts){
		"nothing":            func(*resource.Facts) {},
		"only a snapshot":    func(f *resource.Facts) { *f = resource.Facts{View: f.View, Groups: f.Groups, Defaults: f.Defaults} },
		"brokers are down":   func(f *resource.Facts) { f.View.Brokers = nil },
		"another cluster":    func(f *resource.Facts) { f.View = cluster.View{ClusterID: "another"} },
		"leaders are gone":   eachPartition(func(p *cluster.Partition) { p.Leader = cluster.NoLeader }),
		"leaders have moved": eachPartition(func(p *cluster.Partition) { p.Leader = p.Replicas[len(p.Replicas)-1] }),
		"the ISR has shrunk": eachPartition(func(p *cluster.Partition) { p.ISR = p.ISR[1:] }),
		"replicas are added": eachPartition(addReplica),
		"a move is listed": func(f *resource.Facts) {
			eachPartition(func(p *cluster.Partition) {
				addReplica(p)
				p.ISR = p.Replicas
			})(f)
			for _, topic := range f.View.Topics {
				f.Reassigning[topic.Name] = true
			}
		},
		"configs are unknown": func(f *resource.Facts) {
			for i := range f.View.Topics {
				f.View.Topics[i].Configs = cluster.Configs{Unknown: "denied"}
			}
		},
		"groups run and commit": func(f *resource.Facts) {
			for name, group := range f.Groups {
				group.State = "Stable"
				for partition := range group.Committed {
					group.Committed[partition]++
				}
				f.Groups[name] = group
			}
			for name, usage := range f.Usage {
				usage.Groups = []cluster.GroupUse{{Name: "billing", Live: true}}
				f.Usage[name] = usage
			}
		},
		"the config lacks the Connect cluster": func(f *resource.Facts) {
			for key := range f.Connectors {
				f.Connectors[key] = resource.ConnectorFacts{Absent: problem.ConnectClusterNotFound.New("it is not in the config")}
			}
		},
		"logs are cut short": func(f *resource.Facts) {
			for partition, log := range f.Logs {
				f.Logs[partition] = cluster.Range{Start: log.Start, End: log.Start}
			}
		},
	} {
		for name, s := range samples {
			facts := world()
			cause(&facts)
			c := filed(mustPlan(t, s))
			if reason := plan.Lasting(c, c.Plan.Actions, facts); reason != "" {
				t.Errorf("%s, when %s: %s", name, trouble, reason)
			}
		}
	}
}

func TestAFactThatCannotBeReadIsNoLastingReason(t *testing.T) {
	eachAction(t, func(t *testing.T, c change.Change, action change.Action) {
		if len(action.Expect) == 0 {
			return
		}
		facts := world()
		hide(t, &facts, action.Ref())
		if reason := lasting(c, facts); reason != "" {
			t.Error(reason)
		}
	})
}

func TestLastingReasonsBesidesFields(t *testing.T) {
	toOffset := sample{op: change.Operation{Op: change.OpResetOffsets, Group: "billing", Topic: "orders", To: change.ToShift, By: new(int64(-20))}}
	expire := func(f *resource.Facts) {
		f.Logs[cluster.TopicPartition{Topic: "orders"}] = cluster.Range{Start: cluster.Known(30), End: cluster.Known(100)}
	}
	classify := func(class cluster.Class) func(*resource.Facts) {
		return func(f *resource.Facts) {
			for i := range f.View.Topics {
				f.View.Topics[i].Class = class
			}
		}
	}
	for name, c := range map[string]struct {
		sample sample
		cause  func(*resource.Facts)
		want   string
	}{
		"a group is deleted":          {samples["commit_offsets"], func(f *resource.Facts) { delete(f.Groups, "billing") }, "was deleted"},
		"retention passes an offset":  {toOffset, expire, "lies outside"},
		"retention passes a start":    {samples["commit_offsets"], expire, ""},
		"a topic proves special":      {samples["delete"], classify(cluster.Class{Kind: cluster.ConnectOffsets}), "special-topic-deleted"},
		"a topic's kind is in doubt":  {samples["delete"], classify(cluster.Class{Kind: cluster.ConnectOffsets, Doubt: "no sample"}), ""},
		"a doomed topic gets records": {samples["delete"], func(f *resource.Facts) { f.Usage["legacy"] = cluster.Usage{Written: cluster.Known(201)} }, "has written"},
		"a name collides": {
			sample{op: change.Operation{Op: change.OpCreate, Topic: "z.a"}},
			func(f *resource.Facts) { f.View.Topics = append(f.View.Topics, cluster.Topic{Name: "z_a"}) },
			"z.a",
		},
	} {
		facts := world()
		c.cause(&facts)
		pending := filed(mustPlan(t, c.sample))
		if reason := plan.Lasting(pending, pending.Plan.Actions, facts); !strings.Contains(reason, c.want) || c.want == "" && reason != "" {
			t.Errorf("%s: got %q, want %q", name, reason, c.want)
		}
	}
}
