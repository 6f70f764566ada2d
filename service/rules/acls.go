package rules

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// The codes that the audit of entries shares with the guard on changing them.
const (
	ConfigTopicReadable  = "config-topic-readable"
	SpecialTopicWritable = "special-topic-writable"
)

// The codes of findings on entries. Their topic can be a prefix such as "pay*", or a name that no topic has.
const (
	EveryoneCanWrite = "everyone-can-write"
	ACLWithoutTopic  = "acl-without-topic"
)

var aclRules = []rule{
	{Rule: Rule{
		Code:     ConfigTopicReadable,
		Severity: change.Error,
		Kinds:    kinds{cluster.ConnectConfigs},
		Summary:  "A principal may read a Connect cluster's config topic.",
		Why:      "That topic holds every connector's config, with its passwords.",
	}},
	{Rule: Rule{
		Code:     SpecialTopicWritable,
		Severity: change.Error,
		Kinds:    specialKinds,
		Summary:  "A principal may write or delete a special topic.",
		Why:      "One stray record or purge there breaks the system that depends on it.",
	}},
	{Rule: Rule{
		Code:     EveryoneCanWrite,
		Severity: change.Warning,
		Summary:  "An ACL lets User:* write to a topic, to a prefix or to every topic.",
		Why:      "Any client that can connect can put records there, and the ACLs no longer show who the producers are.",
	}},
	{Rule: Rule{
		Code:     ACLWithoutTopic,
		Severity: change.Info,
		Summary:  "ACLs name a topic that does not exist.",
		Why:      "ACLs outlive their topic, and govern the next one of that name. A grant that comes before its topic shows so too.",
	}},
}

// OnEntries reports whether a finding is on entries, whether or not they have a topic.
func OnEntries(f change.Finding) bool { return f.Code == EveryoneCanWrite || f.Code == ACLWithoutTopic }

// AuditAccess is Audit for who may use a topic. It is apart from the other rules, since no change of a topic is judged by it.
// A cluster without an authorizer has no finding: no ACL would mend it.
func AuditAccess(topic cluster.Topic, reading acl.Reading) (findings []change.Finding, undecided []string) {
	if reading.Unenforced() {
		return nil, nil
	}
	resource := acl.Named(acl.Topic, topic.Name)
	if reading.Set != nil {
		findings = AuditWildcard(resource, reading)
	}
	if !topic.Class.Kind.Special() {
		return findings, nil
	}
	clients, err := reading.Who(resource)
	for _, e := range exposuresOf(topic.Class.Kind) {
		if err != nil {
			undecided = append(undecided, e.code)
			continue
		}
		v := e.judge(topic, clients, reading)
		if !v.found() {
			continue
		}
		finding := v.finding(e.code, topic.Name)
		if topic.Class.Tentative {
			finding = v.asGuess().finding(e.code, topic.Name)
		} else if e.code == ConfigTopicReadable {
			finding.Fix = withoutReaders(topic, clients, reading)
		}
		findings = append(findings, finding)
	}
	return findings, undecided
}

// AuditWildcard returns a finding if an entry on exactly these topics lets everyone write.
// It has no fix: removing the entry would shut out producers that nobody can name.
func AuditWildcard(topics acl.Resource, reading acl.Reading) []change.Finding {
	for _, entry := range reading.Set.On(topics) {
		if entry.Principal != acl.Everyone || entry.Permission != acl.Allow || !entry.Decides(acl.Write) || topics.Check() != nil {
			continue
		}
		allowed, _ := reading.Settings.Allowed(acl.Client{Principal: acl.Everyone, Host: entry.Host}, acl.Topic, reading.Set.Covering(topics))
		if !slices.Contains(allowed, acl.Write) {
			continue
		}
		v := verdict{
			severity: change.Warning,
			message:  fmt.Sprintf("every principal may write here, by the ACL \"%s\".", entry.Legible()),
			remedy:   "Grant each producer its own access first. Then have an admin remove that entry with delete_acl.",
		}
		return []change.Finding{v.finding(EveryoneCanWrite, access.TopicOf(topics))}
	}
	return nil
}

// AuditAbsent returns the finding on the entries of a topic that is known not to exist.
func AuditAbsent(name string, reading acl.Reading) change.Finding {
	topic := acl.Named(acl.Topic, name)
	entries := reading.Set.On(topic)
	var principals []string
	for _, entry := range entries {
		principals = append(principals, acl.Legible(entry.Principal))
	}
	v := verdict{
		severity: change.Info,
		message:  "the topic does not exist, and the next of this name would get its ACLs for the " + named("principal", slices.Compact(principals)) + ".",
		remedy:   "If no such topic is to come, revoke the grants on it, and have an admin remove the other entries with delete_acl.",
	}
	finding := v.finding(ACLWithoutTopic, name)
	if !slices.ContainsFunc(entries, mayAwaitTopic) {
		finding.Fix = removalOf(entries, topic, reading)
	}
	return finding
}

// mayAwaitTopic reports whether an entry is of use before its topic exists: it keeps a client out, or lets one create the topic.
func mayAwaitTopic(entry acl.Entry) bool {
	return entry.Permission == acl.Deny || entry.Decides(acl.Create)
}

// removalOf returns the operations that delete some of a topic's entries.
// There are none if that could open the topic to everyone, or could touch Topicgate's rights or the brokers',
// which the guards refuse.
func removalOf(entries []acl.Entry, topic acl.Resource, reading acl.Reading) (operations []change.Operation) {
	settings := reading.Settings
	if settings.MayBeOpen() && len(reading.Set.Covering(topic)) == len(entries) {
		return nil
	}
	for _, entry := range entries {
		if mayBeVital(entry, settings) || !canBeNamed(entry) {
			return nil
		}
		operations = append(operations, change.EntryOperation(change.OpDeleteACL, entry))
	}
	return operations
}

// mayBeVital reports whether Topicgate or a broker may have a right by the entry. A principal that is undeclared could be anyone.
func mayBeVital(entry acl.Entry, settings acl.Settings) bool {
	if settings.Principal == "" || len(settings.Brokers) == 0 {
		return true
	}
	goesBy := func(principal string) bool {
		return entry.Principal == principal || entry.Principal == acl.Everyone && !settings.IsSuper(principal)
	}
	return goesBy(settings.Principal) || slices.ContainsFunc(settings.Brokers, goesBy)
}

// canBeNamed reports whether a delete_acl can say exactly this entry, and the history can hold that operation.
// In an operation, an empty host stands for any.
func canBeNamed(entry acl.Entry) bool {
	return entry == entry.Legible() && entry.Host != "" && slices.Contains(acl.Operations, entry.Operation)
}
