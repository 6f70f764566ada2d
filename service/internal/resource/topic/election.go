package topic

import (
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// electionStep hands partitions to their preferred leaders. It does not rely on who leads them now,
// since the controller holds the same elections by itself every few minutes.
var electionStep = resource.Step{
	Since:         2,
	Order:         resource.OrderElection,
	Event:         change.LeadersElected,
	Verb:          "elect the leaders of",
	Ability:       cluster.ElectLeaders,
	Rights:        ownTopic,
	Unguarded:     true,
	Overwrites:    true,
	DiffMoves:     true,
	Describe:      describeElection,
	Apply:         func(*resource.State, change.Action) change.Risk { return change.Low },
	RecheckTarget: recheckInSync,
	PartDone:      electedPart,
	Baseline:      sameBaseline,
	Write:         resource.Write{Send: sendElections, ByController: true},
}

func describeElection(action change.Action) []string {
	return []string{"elect the preferred leader of " + words.Count(len(action.Diff), "partition")}
}

func electionOf(action change.Action) cluster.Election {
	return cluster.Election{Topic: action.Topic, Partitions: slices.Sorted(maps.Keys(action.Target.ByPartition(change.LeaderPrefix)))}
}

func recheckInSync(s *resource.State, action change.Action) (reasons []string, _ error) {
	topic, _ := s.Topic(action.Topic)
	for _, id := range electionOf(action).Partitions {
		if p := topic.Partitions[id]; !slices.Contains(p.ISR, p.Replicas[0]) {
			reasons = append(reasons, fmt.Sprintf("broker %d, the preferred leader of partition %d of %s, is out of sync", p.Replicas[0], id, topic.Name))
		}
	}
	return reasons, nil
}

func electedPart(action change.Action, _ resource.Facts, shows func(change.Action) bool) change.Action {
	action.Diff = slices.DeleteFunc(slices.Clone(action.Diff), func(diff change.Diff) bool {
		part := action
		part.Target = change.Fields{diff.Field: diff.After}
		return !shows(part)
	})
	return action
}
