package broker

import (
	"cmp"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/balance"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

var rebalanceOp = resource.Op{
	Fields:  []string{"topic", "throttle"},
	Subject: allBrokers,
	Check:   resource.Checks(checkPattern, checkThrottle),
	Needs:   needsLayout,
	Lower:   lowerRebalance,
	Summary: func(op change.Operation, actions []change.Action) string {
		return "rebalance " + cmp.Or(op.Topic, "all topics") + ": " + describeMoves(op, actions)
	},
}

// lowerRebalance evens the matching topics out among themselves. The others count only towards the room on each disk.
func lowerRebalance(p *resource.Planner, op change.Operation) {
	if !canPlan(p, op) {
		return
	}
	topics, found := matching(p, op)
	if !found || !isAtRest(p, op, topics) {
		return
	}
	c := balance.Cluster{Brokers: brokersOf(p.Facts), Partitions: partitionsOf(p.Facts, topics)}
	plan := balance.Rebalance(c)
	emitPlan(p, op, c, plan)
	if len(plan.Uneven) > 0 {
		p.Findings = append(p.Findings, change.Finding{
			Code:     rules.StaysUneven,
			Severity: change.Info,
			Message:  "the bytes of " + brokerNames(plan.Uneven) + " stay more than 10% from the mean. With whole partitions, these racks and the room on the disks, the planner found no better.",
			Remedy:   "If that matters, give each rack as many brokers, or split the largest partitions.",
		})
	}
}

// isAtRest adds a fault, and is false, while the topics do not lie where their lists say.
func isAtRest(p *resource.Planner, op change.Operation, topics []cluster.Topic) bool {
	for _, id := range p.Targets.Retiring() {
		if p.Targets.Drains[id].UnderWay {
			p.Invalid(op, "", "broker %d is being drained, and a rebalance would fill it again; wait until that change has ended, or cancel it", id)
			return false
		}
	}
	if moving := slices.DeleteFunc(cluster.Names(topics), func(name string) bool { return !p.Reassigning[name] }); len(moving) > 0 {
		p.Invalid(op, "", "replicas of %s are being moved, so the brokers' loads are not known yet; wait until that move has ended, or cancel it", someOf(moving))
		return false
	}
	down := map[int32]bool{}
	var affected []string
	for _, topic := range topics {
		for _, partition := range topic.Partitions {
			for _, id := range partition.Replicas {
				if !p.View.IsUp(id) {
					down[id] = true
					affected = append(affected, topic.Name)
				}
			}
		}
	}
	if len(down) > 0 {
		p.Invalid(op, "", "replicas of %s lie on a broker that is down; bring back %s, or replace it with drain_brokers",
			someOf(affected), brokerNames(slices.Collect(maps.Keys(down))))
	}
	return len(down) == 0
}
