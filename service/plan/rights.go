package plan

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/classify"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// rights lists the topics of the plan's steps. A topic that is as the request wants it has no step,
// so one file can hold the topics of many teams.
func rights(resources *resource.Table, p change.Plan, findings []change.Finding) []string {
	topics := rightsBesidesSteps(p, findings)
	for _, action := range p.Actions {
		topics = append(topics, resources.Step(action.Kind).Rights(action)...)
	}
	return resource.Distinct(topics)
}

// rightsBesidesSteps adds a topic without a step only if a finding may speak of it, since whoever sees the change reads its findings.
// A finding on no topic may speak of any. A plan with no steps is about all the topics that it was to change.
// An operation on the brokers loads them all, so it takes rights on the whole cluster, whichever topics it moves.
func rightsBesidesSteps(p change.Plan, findings []change.Finding) (topics []string) {
	mentioned := map[string]bool{}
	for _, finding := range findings {
		if finding.Ref().Type != change.TeamResource { // it gives counts, and names no topic
			mentioned[finding.Topic] = true
		}
	}
	for _, op := range p.Operations {
		if ref := SubjectOf(op).Ref; ref.IsTopic() && (mentioned[ref.Name] || mentioned[""] || len(p.Actions) == 0) {
			topics = append(topics, ref.Name)
		} else if ref.Type == change.BrokerResource {
			topics = append(topics, access.WholeCluster)
		}
	}
	return topics
}

// ownedRights is rights for a team, which has a group, a connector or a principal by its name and not by its topics. It is nil if the plan writes none.
func ownedRights(resources *resource.Table, p change.Plan, findings []change.Finding) []string {
	if !slices.ContainsFunc(p.Actions, func(action change.Action) bool { return action.Ref().OwnedByName() }) {
		return nil
	}
	var all []string
	for _, topic := range rightsBesidesSteps(p, findings) {
		all = append(all, change.TopicRef(topic).Right())
	}
	for _, action := range p.Actions {
		for _, ref := range writtenBy(resources, action) {
			all = append(all, ref.Right())
		}
	}
	return resource.Distinct(all)
}

// written lists the groups, connectors and topics whose owners have a say in the plan.
// The topic access.WholeCluster stands for anything that no team can own.
//
// A drain, a rebalance or an election on the whole cluster is the platform's work, whoever's replicas it moves.
// A change of ACLs matters to the owners of what they are on, which BearsOn gives.
func written(resources *resource.Table, p change.Plan, bearsOn []change.Ref) (refs []change.Ref) {
	onBrokers := slices.ContainsFunc(p.Operations, func(op change.Operation) bool { return SubjectOf(op).Ref.Type == change.BrokerResource })
	if onBrokers {
		refs = append(refs, change.TopicRef(access.WholeCluster))
	}
	for _, action := range p.Actions {
		if action.ACLs == nil && (!onBrokers || !resources.Step(action.Kind).Unguarded) {
			refs = append(refs, writtenBy(resources, action)...)
		}
	}
	refs = append(refs, bearsOn...)
	if slices.ContainsFunc(refs, isBrokersOwn) {
		refs = append(refs, change.TopicRef(access.WholeCluster))
	}
	return refs
}

// isBrokersOwn reports whether it is one of the brokers' own topics, or a prefix of one, which a team's wide pattern can match.
// It goes by the name, since a plan that no guard judges has no classes.
func isBrokersOwn(ref change.Ref) bool {
	_, reserved := classify.Reserved(ref.Name)
	if prefix, open := strings.CutSuffix(ref.Name, "*"); open {
		reserved = slices.ContainsFunc(classify.BrokersTopics(), func(topic string) bool { return strings.HasPrefix(topic, prefix) })
	}
	return ref.IsTopic() && reserved
}

func writtenBy(resources *resource.Table, action change.Action) (refs []change.Ref) {
	if ref := action.Ref(); ref.OwnedByName() {
		return []change.Ref{ref}
	}
	for _, topic := range resources.Step(action.Kind).Rights(action) {
		refs = append(refs, change.TopicRef(topic))
	}
	return refs
}
