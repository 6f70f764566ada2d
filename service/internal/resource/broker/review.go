package broker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/move"
	"github.com/topicgate/topicgate/service/rules"
)

// copying is the move of one partition, with what is known of it.
type copying struct {
	move.Transfer
	topic    string
	throttle int64
	size     cluster.Figure
	// writeRate is the bytes a second that are written to it, and followers the number of replicas in sync that fetch them.
	writeRate int64
	followers int
}

// review judges the plan's moves together, since several operations can fill one disk, and gives the plan its forecast.
func review(p *resource.Planner, actions []change.Action) {
	var all []copying
	var waiting []string
	var wait string
	for _, action := range actions {
		if action.Kind != change.MoveReplicas {
			continue
		}
		topic, _ := p.View.Topic(action.Topic)
		checkThrottleLists(p, action, topic)
		for _, t := range move.TransfersOf(action) {
			partition, _ := t.In(topic)
			t.From = partition.Leader
			if why := move.WhyWait(p.View, topic, t); why != "" {
				waiting = append(waiting, topic.Name)
				wait = cmp.Or(wait, why)
			}
			all = append(all, copying{
				Transfer:  t,
				topic:     topic.Name,
				throttle:  action.Throttle,
				size:      p.Layout.Size(topic.Name, partition),
				writeRate: p.Layout.WriteRate(topic.Name, partition),
				followers: len(partition.ISR) - 1,
			})
		}
	}
	warnOfRefills(p, actions)
	if len(all) == 0 {
		return
	}
	if len(waiting) > 0 {
		p.Findings = append(p.Findings, change.Finding{
			Code:     rules.MovesWait,
			Severity: change.Warning,
			Message:  fmt.Sprintf("%s will not move until the replicas that stay are in sync. For example, %s.", someOf(waiting), wait),
			Remedy:   "Let that broker catch up. If it cannot, as with a failed disk, drain it too.",
		})
	}
	checkKeptReplicas(p, all)
	checkRoom(p, all)
	forecast(p, all)
}

// operationOf returns the operation that moves a topic: its own, or else the one on the whole cluster.
func operationOf(p *resource.Planner, topic string) change.Operation {
	return p.Operations[max(slices.IndexFunc(p.Operations, func(op change.Operation) bool { return op.Topic == topic }), 0)]
}

func checkThrottleLists(p *resource.Planner, action change.Action, topic cluster.Topic) {
	if err := resource.CheckConfigs(topic); err != nil && action.Throttle > 0 {
		kind := problem.KafkaUnavailable
		if cluster.IsDenied(err) {
			kind = problem.KafkaDenied
		}
		p.Add(kind, operationOf(p, topic.Name), "/throttle", "%s, so its move cannot be throttled; "+
			"check that the service's Kafka user has DescribeConfigs and AlterConfigs on it", err)
	}
}

// checkKeptReplicas refuses a move that would never end. KRaft waits only for the new replicas, and ZooKeeper's controller for all.
func checkKeptReplicas(p *resource.Planner, all []copying) {
	if p.Support.Controller.IsKRaft() {
		return
	}
	var down []int32
	var topics []string
	for _, c := range all {
		for _, id := range c.After {
			if !p.View.IsUp(id) {
				down = append(down, id)
				topics = append(topics, c.topic)
			}
		}
	}
	if len(down) > 0 {
		p.Invalid(operationOf(p, topics[0]), "", "partitions of %s would keep a replica on a broker that is down, so their moves might never end; "+
			"bring back %s, or move those replicas too", someOf(topics), brokerNames(down))
	}
}

// checkRoom budgets each disk for the peak: all that arrives, before anything leaves.
func checkRoom(p *resource.Planner, all []copying) {
	incoming := map[int32]cluster.Figure{}
	largest := map[int32]int64{}
	topics := map[int32][]string{}
	for _, c := range all {
		for _, id := range c.Added {
			if topics[id] == nil {
				incoming[id] = cluster.Known(0)
			}
			incoming[id] = incoming[id].Plus(c.size)
			largest[id] = max(largest[id], c.size.Value)
			topics[id] = append(topics[id], c.topic)
		}
	}
	var unknown []int32
	for _, id := range slices.Sorted(maps.Keys(incoming)) {
		held := p.Layout.Holdings[id]
		room, roomForOne := move.Room(held)
		switch bytes := incoming[id]; {
		case bytes == cluster.Known(0):
		case !bytes.Known || !room.Known:
			unknown = append(unknown, id)
		case bytes.Value > room.Value || largest[id] > roomForOne.Value:
			p.Invalid(operationOf(p, topics[id][0]), "", "broker %d has too little disk for %s of %s: it has %s, and a tenth of the disk stays free; "+
				"choose another broker, or lower the retention of large topics",
				id, units.FormatBytes(bytes.Value), someOf(topics[id]), move.Free(held))
		}
	}
	if len(unknown) > 0 {
		p.Findings = append(p.Findings, change.Finding{
			Code:     rules.RoomUnknown,
			Severity: change.Error,
			Resource: new(change.BrokerRef(unknown[0])),
			Message:  "Kafka does not tell whether the replicas fit on " + brokerNames(unknown) + ".",
			Remedy:   "Check the free disk there yourself. Brokers tell it from Kafka 3.3, to a user with Describe on the cluster.",
		})
	}
}
