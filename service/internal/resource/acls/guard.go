package acls

import (
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

func judge(before resource.Facts, s *resource.State, all []change.Action) (findings []change.Finding) {
	actions := onACLs(all)
	if len(actions) == 0 {
		return nil
	}
	facts, after := before.ACLs, s.Access().Entries
	classes := classesAfter(s, all)
	for _, action := range actions {
		findings = append(findings, judgeDefault(facts, after, *action.ACLs)...)
		findings = append(findings, judgeTopics(classes, facts.Hiding, *action.ACLs)...)
		findings = append(findings, groupGuard{facts, after}.judge(*action.ACLs)...)
	}
	return rules.MergeFindings(append(findings, judgeOwnRights(facts, actions)...))
}

func onACLs(actions []change.Action) []change.Action {
	return slices.DeleteFunc(slices.Clone(actions), func(action change.Action) bool { return action.ACLs == nil })
}

// judgeDefault finds the resources that the update takes out of the brokers' default, or leaves to it.
func judgeDefault(facts resource.ACLFacts, after *acl.Set, update acl.Update) (findings []change.Finding) {
	if !facts.Settings.MayBeOpen() {
		return nil
	}
	for _, on := range acl.ResourcesOf(update.Create) {
		if len(facts.Entries.Covering(on)) == 0 {
			findings = append(findings, rules.FirstACL(on, facts.Settings))
		}
	}
	for _, on := range acl.ResourcesOf(update.Delete) {
		if len(after.Covering(on)) == 0 {
			findings = append(findings, rules.LastACL(on, facts.Settings))
		}
	}
	return findings
}

// classesAfter adds the special topics that the same change creates or records.
func classesAfter(s *resource.State, actions []change.Action) map[string]cluster.Class {
	classes := map[string]cluster.Class{}
	maps.Copy(classes, s.ACLs.Classes)
	for _, name := range resource.TopicsWritten(actions) {
		if topic, _ := s.Topic(name); topic.Class.Kind.Special() {
			classes[name] = topic.Class
		}
	}
	return classes
}

// topicsUnder lists, in order, the topic that a resource names, or the classified ones under its prefix.
func topicsUnder(classes map[string]cluster.Class, on acl.Resource) (topics []string) {
	if on.Type != acl.Topic {
		return nil
	}
	if !on.IsMany() {
		return []string{on.Name}
	}
	for topic := range classes {
		if on.Covers(acl.Named(acl.Topic, topic)) {
			topics = append(topics, topic)
		}
	}
	slices.Sort(topics)
	return topics
}

func judgeTopics(classes map[string]cluster.Class, hiding map[acl.Resource]bool, update acl.Update) (findings []change.Finding) {
	for _, entry := range opening(update) {
		if hiding[entry.Resource] {
			findings = append(findings, rules.JudgeOpeningUnseen(entry)...)
		}
		for _, topic := range topicsUnder(classes, entry.Resource) {
			if update.Record == nil || !isOwnTopic(update.Record.Grant, entry.Resource, classes[topic]) {
				findings = append(findings, rules.JudgeOpening(entry, topic, classes[topic])...)
			}
		}
	}
	return findings
}

// isOwnTopic reports whether a topic under a Streams application's prefix is one of its internal ones.
// The prefix alone proves nothing: that of "pay" covers the topics of "pay-eu", and that of "connect" Connect's.
func isOwnTopic(grant acl.Grant, on acl.Resource, class cluster.Class) bool {
	internal := class.Kind == cluster.StreamsChangelog || class.Kind == cluster.StreamsRepartition
	return grant.As == acl.Streams && on == grant.OwnTopics() && internal && (class.Application == "" || class.Application == grant.Application)
}

// lost lists what the client may do on a resource with the first entries, and not with the second.
// If the brokers' default is undeclared, it lists what either value would take.
func lost(settings acl.Settings, client acl.Client, on acl.Resource, before, after *acl.Set) (gone []acl.Operation) {
	defaults := []*bool{settings.AllowEveryone}
	if settings.AllowEveryone == nil {
		defaults = []*bool{new(true), new(false)}
	}
	for _, settings.AllowEveryone = range defaults {
		had, _ := settings.Allowed(client, on.Type, before.Covering(on))
		has, _ := settings.Allowed(client, on.Type, after.Covering(on))
		for _, operation := range had {
			if !slices.Contains(has, operation) && !slices.Contains(gone, operation) {
				gone = append(gone, operation)
			}
		}
	}
	return gone
}
