package broker

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

var electOp = resource.Op{
	Fields:  []string{"topic"},
	Subject: electionSubject,
	Check:   resource.Checks(checkPattern),
	Needs:   needsToElect,
	Lower:   lowerElection,
}

// namesOneTopic is false for a pattern, and for no topic at all. Those take rights on the whole cluster.
func namesOneTopic(op change.Operation) bool { return cluster.CheckName(op.Topic) == nil }

func electionSubject(op change.Operation) resource.Subject {
	if namesOneTopic(op) {
		return oneTopic(op)
	}
	return allBrokers(op)
}

func needsToElect(op change.Operation, n *resource.Needs) {
	if namesOneTopic(op) {
		n.Growing = append(n.Growing, op.Topic)
	} else {
		n.Brokers.AllTopics = true
	}
}

func topicsToElect(p *resource.Planner, op change.Operation) []cluster.Topic {
	if namesOneTopic(op) {
		topic, _ := findTopic(p, op)
		return []cluster.Topic{topic}
	}
	if !isAlone(p, op) {
		return nil
	}
	topics, _ := matching(p, op)
	return topics
}

// lowerElection leaves a topic alone while it is being moved: its lists are not what they will be, and a drain has it locked.
func lowerElection(p *resource.Planner, op change.Operation) {
	var notReady []string
	for _, topic := range topicsToElect(p, op) {
		action := stepOn(topic, change.ElectLeaders)
		var reliesOn []string
		for _, partition := range topic.Partitions {
			switch preferred := partition.Replicas[0]; {
			case partition.Leader == preferred:
			case p.Reassigning[topic.Name] || !p.View.IsUp(preferred) || !slices.Contains(partition.ISR, preferred):
				notReady = append(notReady, topic.Name)
			default:
				name := change.PartitionField(change.LeaderPrefix, partition.ID)
				action.Target[name] = change.Number(preferred)
				action.Diff = append(action.Diff, change.Diff{Field: name, Before: change.Number(partition.Leader), After: action.Target[name]})
				reliesOn = append(reliesOn, change.PartitionField(change.ReplicasPrefix, partition.ID))
			}
		}
		if len(action.Target) > 0 {
			p.Emit(action, reliesOn...)
		}
	}
	if len(notReady) == 0 {
		return
	}
	finding := change.Finding{
		Code:     rules.LeaderNotReady,
		Severity: change.Warning,
		Message: fmt.Sprintf("the election leaves out %s of %s: the preferred leader is down or out of sync, or the topic is being moved.",
			words.Count(len(notReady), "partition"), someOf(notReady)),
		Remedy: "Ask again once those replicas are in sync.",
	}
	if namesOneTopic(op) {
		finding.Topic = op.Topic
	}
	p.Findings = append(p.Findings, finding)
}
