package observer

import (
	"context"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource/storage"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/rules"
)

// compareFindings sets the snapshot against the findings that are open in the history. One whose severity
// has changed is resolved and opened again. One that could not be checked stays open.
func (o *Observer) compareFindings(ctx context.Context, snapshot *inventory.Snapshot, open []change.Finding) (opened, resolved []change.Finding, err error) {
	present := map[string]change.Severity{}
	lasting := slices.DeleteFunc(slices.Clone(snapshot.Findings), rules.Fleeting)
	for _, finding := range lasting {
		present[finding.Key()] = finding.Severity
	}
	var unlisted []string
	for _, finding := range open {
		if finding.Topic != "" && snapshot.Topic(finding.Topic) == nil && !rules.OnEntries(finding) {
			unlisted = append(unlisted, finding.Topic)
		}
	}
	absent, err := o.inventory.Absent(ctx, slices.Compact(unlisted))
	if err != nil {
		return nil, nil, err
	}

	stillOpen := map[string]bool{}
	for _, finding := range open {
		severity, found := present[finding.Key()]
		if severity != finding.Severity && (found || absent[finding.Topic] && !rules.OnEntries(finding) || wasChecked(snapshot, finding)) {
			resolved = append(resolved, finding)
		} else {
			stillOpen[finding.Key()] = true
		}
	}
	opened = slices.DeleteFunc(lasting, func(f change.Finding) bool { return stillOpen[f.Key()] })
	opened, err = o.withoutRebuilds(ctx, snapshot, opened)
	if err != nil {
		return nil, nil, err
	}
	opened, err = o.withoutFilesUnderWay(ctx, snapshot, opened)
	if err != nil {
		return nil, nil, err
	}
	opened, err = o.withoutMoves(ctx, snapshot, open, opened)
	return opened, resolved, err
}

// withoutRebuilds holds back the alarm on a policy that a rebuild has borrowed for a moment. Under it
// nothing expires, and the finding opens after all if the change ends without putting it back.
func (o *Observer) withoutRebuilds(ctx context.Context, snapshot *inventory.Snapshot, opened []change.Finding) ([]change.Finding, error) {
	mayBeBorrowed := func(f change.Finding) bool {
		entry := snapshot.Topic(f.Topic)
		return f.Code == rules.PolicyLosesData && entry.Class.Kind.IsConnect() && storage.IsTrimmable(entry.Configs)
	}
	if !slices.ContainsFunc(opened, mayBeBorrowed) {
		return opened, nil
	}
	inFlux, err := o.store.TopicsInFlux(ctx, o.cluster, snapshot.Position())
	return slices.DeleteFunc(opened, func(f change.Finding) bool { return mayBeBorrowed(f) && inFlux[f.Topic] }), err
}

func wasChecked(snapshot *inventory.Snapshot, finding change.Finding) bool {
	if ref := finding.Ref(); ref.Type == change.ConnectorResource {
		health, known := snapshot.Connect[ref.Parent]
		return !known || health.Decides(ref.Name) // a Connect cluster that is gone takes its findings with it
	}
	if finding.Ref().Type == change.BrokerResource {
		return snapshot.DecidesOnBroker(finding)
	}
	if rules.OnEntries(finding) {
		return snapshot.DecidesOnEntries(finding)
	}
	if finding.Topic == "" {
		return !slices.Contains(snapshot.Undecided, finding.Code)
	}
	entry := snapshot.Topic(finding.Topic)
	if entry != nil && entry.TransactionAgeUnknown && finding.Code == rules.OpenTransaction {
		return false // a restart makes a hanging transaction look young
	}
	// Under a kind that is in doubt, the finding's rule may not have run at all.
	return entry != nil && (entry.Class.Doubt == "" || rules.Concerns(finding.Code, entry.Class.Kind)) && !slices.Contains(entry.Undecided, finding.Code)
}

func (o *Observer) eventsOf(kind change.EventType, findings []change.Finding, window *change.Window) []change.Event {
	events := make([]change.Event, len(findings))
	for i, finding := range findings {
		summary := fmt.Sprintf("%s (%s)", finding.Code, finding.Severity)
		if ref := finding.Ref(); ref.Name != "" {
			summary = ref.String() + ": " + summary
		}
		events[i] = change.Event{
			Type:    kind,
			Cluster: o.cluster,
			Topics:  []string{finding.Topic}, // an empty topic stands for the whole cluster here too
			Origin:  change.OriginOutside,
			Summary: summary,
			Finding: &findings[i],
			Window:  window,
		}
	}
	return events
}
