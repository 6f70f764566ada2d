package broker

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/move"
	"github.com/topicgate/topicgate/service/rules"
)

// A drained broker is the emptiest, so any plan would fill it, just as its operator stops it and wipes its disks.
// This file sees to it that no change does so unless its approvers were told.

func warnOfRefills(p *resource.Planner, actions []change.Action) {
	retiring := p.Targets.Retiring()
	if len(retiring) == 0 {
		return
	}
	receives := map[int32]bool{}
	for _, action := range actions {
		for _, id := range move.Receivers(action) {
			receives[id] = true
		}
	}
	for _, id := range retiring {
		if receives[id] {
			p.Findings = append(p.Findings, change.Finding{
				Code:     rules.RefillsDrained,
				Severity: change.Warning,
				Resource: new(change.BrokerRef(id)),
				Message:  fmt.Sprintf("the change puts replicas on broker %d, which a drain has emptied or is emptying. It will then not be safe to stop.", id),
				Remedy:   "Approve it only if that broker is to stay. Otherwise stop the broker, and ask again.",
			})
		}
	}
}

// drainedSince stops a move to a broker whose drain has ended since the change was filed.
func drainedSince(c change.Change, s *resource.State, actions []change.Action, _ []change.Finding) (reasons []string, _ error) {
	if len(s.Targets.Drains) == 0 {
		return nil, nil
	}
	for _, action := range actions {
		for _, id := range move.Receivers(action) {
			if s.Targets.Drains[id].EndedAt.After(c.CreatedAt) {
				reasons = append(reasons, fmt.Sprintf("broker %d, which is to get replicas of %s, has been drained since this was planned", id, action.Topic))
			}
		}
	}
	return reasons, nil
}

// refilling lists the open changes that have yet to put replicas on the broker, and that drainedSince would not stop.
func refilling(facts resource.Facts, id int32) (ids []string) {
	receives := func(action change.Action) bool { return slices.Contains(move.Receivers(action), id) }
	for _, c := range facts.Layout.OpenMoves {
		if !facts.Targets.Drains[id].EndedAt.After(c.CreatedAt) && slices.ContainsFunc(c.ActionsIn(change.StepPending, change.StepApplying), receives) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}
