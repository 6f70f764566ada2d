package acls

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

// groupGuard finds the groups at work that a change cuts off. Kafka does not say which principal a member has, so every member counts.
type groupGuard struct {
	facts resource.ACLFacts
	after *acl.Set
}

func (g groupGuard) judge(update acl.Update) (findings []change.Finding) {
	if len(closing(update)) == 0 {
		return nil
	}
	client := update.Entries()[0].Client()
	named := ofType(acl.ResourcesOf(update.Entries()), acl.Group)
	for _, on := range named {
		if g.facts.GroupsUnknown != "" {
			findings = append(findings, rules.GroupsUnknown(on, g.facts.GroupsUnknown))
		}
		cut := g.groupsWhere(func(group cluster.Group) bool {
			return on.Covers(groupOf(group)) && g.cutsOff(client, group, append(topicsRead(group), groupOf(group)))
		})
		findings = append(findings, rules.JudgeCutOff(client.Principal, on, cut)...)
	}
	for _, entry := range closing(update) {
		if isAboutReaders(entry) {
			findings = append(findings, g.judgeReaders(entry, named)...)
		}
	}
	return findings
}

// judgeReaders looks at the groups of the entry's principal that the update does not name. They lose its topics all the same.
func (g groupGuard) judgeReaders(entry acl.Entry, named []acl.Resource) (findings []change.Finding) {
	others := slices.DeleteFunc(slices.Clone(g.facts.GroupsOf[entry.Principal]), func(on acl.Resource) bool { return anyCovers(named, on) })
	if len(others) == 0 {
		return nil
	}
	if g.facts.GroupsUnknown != "" {
		findings = append(findings, rules.ReadersUnknown(entry.Resource, g.facts.GroupsUnknown))
	}
	cut := g.groupsWhere(func(group cluster.Group) bool {
		if !anyCovers(others, groupOf(group)) || anyCovers(named, groupOf(group)) {
			return false
		}
		topics := slices.DeleteFunc(topicsRead(group), func(topic acl.Resource) bool { return !entry.Covers(topic) })
		return g.cutsOff(entry.Client(), group, topics)
	})
	return append(findings, rules.JudgeCutOff(entry.Principal, entry.Resource, cut)...)
}

func (g groupGuard) groupsWhere(holds func(cluster.Group) bool) (groups []cluster.Group) {
	for _, group := range g.facts.Groups {
		if holds(group) {
			groups = append(groups, group)
		}
	}
	return groups
}

// cutsOff reports whether a client that could be a member can no longer consume one of the resources.
func (g groupGuard) cutsOff(about acl.Client, group cluster.Group, used []acl.Resource) bool {
	settings, before := g.facts.Settings, g.facts.Entries
	onGroup := before.Covering(groupOf(group))
	for _, on := range used {
		covering := before.Covering(on)
		for _, client := range clientsAmong(about, slices.Concat(onGroup, covering)) {
			if !mayRead(settings, client, acl.Group, onGroup) || !mayRead(settings, client, on.Type, covering) {
				continue
			}
			// Reading implies describing, but a DENY can take that alone, and a consumer then finds neither leader nor coordinator.
			if gone := lost(settings, client, on, before, g.after); slices.Contains(gone, acl.Read) || slices.Contains(gone, acl.Describe) {
				return true
			}
		}
	}
	return false
}

func mayRead(settings acl.Settings, client acl.Client, kind acl.ResourceType, covering []acl.Entry) bool {
	operations, _ := settings.Allowed(client, kind, covering)
	return slices.Contains(operations, acl.Read)
}

// isAboutReaders reports whether an entry that closes something can take a topic from a consumer.
func isAboutReaders(entry acl.Entry) bool {
	return entry.Type == acl.Topic && (entry.Decides(acl.Read) || entry.Permission == acl.Deny && entry.Decides(acl.Describe))
}

// groupsByPrincipal lists the groups that entries let each principal join, and under User:* those of every principal.
// A group that is open to everyone is no sign that a principal uses it, and would make every revoke wait for all readers.
func groupsByPrincipal(entries *acl.Set) map[string][]acl.Resource {
	groups := map[string][]acl.Resource{}
	for _, entry := range entries.Entries() {
		if entry.Type == acl.Group && entry.Permission == acl.Allow && entry.Decides(acl.Read) {
			groups[entry.Principal] = append(groups[entry.Principal], entry.Resource)
			groups[acl.Everyone] = append(groups[acl.Everyone], entry.Resource)
		}
	}
	return groups
}

func groupOf(group cluster.Group) acl.Resource { return acl.Named(acl.Group, group.Name) }

// topicsRead lists what the members read or, without members, what the group has commits in.
func topicsRead(group cluster.Group) (topics []acl.Resource) {
	for _, topic := range group.Topics {
		if group.Reads(topic) || !group.Live() {
			topics = append(topics, acl.Named(acl.Topic, topic))
		}
	}
	return topics
}

func anyCovers(resources []acl.Resource, other acl.Resource) bool {
	return slices.ContainsFunc(resources, func(each acl.Resource) bool { return each.Covers(other) })
}
