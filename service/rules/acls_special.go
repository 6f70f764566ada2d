package rules

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// The system that a special topic belongs to must use it, and Kafka does not say which principal that is.
// So this file tells it by the shape of its access, and raises an error only for a topic that everyone may use.

// standing says how far a client belongs on a special topic.
type standing int

const (
	stranger  standing = iota
	plausible          // it has what the topic's system or Topicgate would have, and nothing confirms it
	rightful
)

// ownersRead holds the kinds whose system reads back what it writes.
var ownersRead = slices.Concat(connectKinds, streamsKinds, kinds{cluster.Schemas, cluster.DebeziumHistory, cluster.KsqlCommand})

func standingOf(client acl.Access, class cluster.Class, reading acl.Reading) standing {
	settings := reading.Settings
	if client.Basis == acl.BySuperUser || client.Principal == settings.Principal || slices.Contains(settings.Brokers, client.Principal) {
		return rightful
	}
	if client.Principal == acl.Everyone {
		return stranger
	}
	if usesLikeOwner(client, class.Kind) {
		hasGroup := class.Application != "" && (class.Kind.IsConnect() || slices.Contains(streamsKinds, class.Kind))
		switch {
		case hasGroup && hasOwnRight(client.Client, acl.Named(acl.Group, class.Application), acl.Read, reading):
			return rightful
		case !hasGroup || class.Kind == cluster.ConnectOffsets: // a source connector writes its offsets under its own principal
			return plausible
		}
	}
	onCluster := func(operation acl.Operation) bool {
		return hasOwnRight(client.Client, acl.Named(acl.Cluster, acl.ClusterName), operation, reading)
	}
	if settings.Principal == "" && onCluster(acl.Describe) && client.Can(acl.DescribeConfigs) || len(settings.Brokers) == 0 && onCluster(acl.ClusterAction) {
		return plausible
	}
	return stranger
}

// usesLikeOwner reports whether a client was given this topic to keep its state in. A right on every topic does not show that.
func usesLikeOwner(client acl.Access, kind cluster.Kind) bool {
	if slices.Contains(brokerKinds, kind) || !client.Can(acl.Write) || slices.Contains(ownersRead, kind) && !client.Can(acl.Read) {
		return false
	}
	return slices.ContainsFunc(client.Entries, func(e acl.Entry) bool {
		return e.Principal == client.Principal && e.Permission == acl.Allow && e.Decides(acl.Write) && e.Name != acl.Any
	})
}

// hasOwnRight reports whether an entry in the client's own name allows an operation, and none denies it.
func hasOwnRight(client acl.Client, resource acl.Resource, operation acl.Operation, reading acl.Reading) (has bool) {
	for _, entry := range reading.Set.Covering(resource) {
		if !entry.Matches(client) || !entry.Decides(operation) {
			continue
		}
		if entry.Permission == acl.Deny {
			return false
		}
		has = has || entry.Principal == client.Principal
	}
	return has
}

// exposure is a use of a special topic that only its own system should have.
type exposure struct {
	code       string
	operations []acl.Operation
	harm       string // follows "may"
}

var (
	readable = exposure{ConfigTopicReadable, []acl.Operation{acl.Read}, "read the topic, and so every connector's passwords"}
	writable = exposure{SpecialTopicWritable, []acl.Operation{acl.Write, acl.Delete}, "write or delete the topic, which another system depends on"}
)

func exposuresOf(kind cluster.Kind) []exposure {
	if kind == cluster.ConnectConfigs {
		return []exposure{readable, writable}
	}
	return []exposure{writable}
}

func (e exposure) judge(topic cluster.Topic, clients []acl.Access, reading acl.Reading) verdict {
	names := map[standing][]string{}
	for _, client := range clients {
		if !client.Can(e.operations...) {
			continue
		}
		if client.Principal == acl.Everyone {
			return e.openToEveryone(client, reading.Settings)
		}
		s := standingOf(client, topic.Class, reading)
		names[s] = slices.Compact(append(names[s], acl.Legible(client.Principal)))
	}
	declare := ""
	if reading.Settings.Principal == "" {
		declare = " If one is Topicgate, a broker or a super user, declare it under acls in the cluster's config."
	}
	switch {
	case len(names[stranger]) > 0:
		return verdict{
			severity: change.Warning,
			message:  "the " + named("principal", names[stranger]) + " may " + e.harm + ".",
			remedy:   "Unless that is meant, narrow or remove the entries that the topic's /access shows, or add a DENY on this topic." + declare,
		}
	// Streams has thousands of topics, and each would say the same of Topicgate's own principal.
	case len(names[plausible]) > 0 && !slices.Contains(streamsKinds, topic.Class.Kind):
		return verdict{
			severity: change.Info,
			message:  "the " + named("principal", names[plausible]) + " may " + e.harm + ". That looks like its own system's access, or Topicgate's.",
			remedy:   "Check that each of them needs it." + declare,
		}
	}
	return verdict{}
}

func (e exposure) openToEveryone(everyone acl.Access, settings acl.Settings) verdict {
	v := verdict{
		severity: change.Warning,
		message:  "every principal may " + e.harm + ": ",
		remedy:   "Give the topic's own system its access first. Then have an admin narrow or remove the entries for User:* with delete_acl.",
	}
	if everyone.Basis == acl.ByDefault {
		v.message += "no ACL covers it, and the brokers then allow everyone."
		v.remedy = "Give the topic's own system, and Topicgate, their access in one change. The first entry shuts everyone else out."
	} else {
		var entries []string
		for _, entry := range everyone.Entries {
			if entry.Permission == acl.Allow && slices.ContainsFunc(e.operations, entry.Decides) {
				entries = append(entries, entry.Legible().String())
			}
		}
		v.message += strings.Join(entries, "; ") + "."
	}
	// An upgrade must not fail the checks of an operator who has said nothing about ACLs.
	// And where the default is open, the brokers' own topics have no entry on a sound cluster either.
	if settings.IsDeclared() && (everyone.Basis != acl.ByDefault || e.code == ConfigTopicReadable) {
		v.severity = change.Error
	}
	return v
}

// withoutReaders returns the operations that take a config topic from the strangers who read it. There are none unless
// each cannot be a worker, and reads by entries that allow nothing else.
func withoutReaders(topic cluster.Topic, clients []acl.Access, reading acl.Reading) []change.Operation {
	resource := acl.Named(acl.Topic, topic.Name)
	var entries []acl.Entry
	for _, client := range clients {
		if !client.Can(acl.Read) || standingOf(client, topic.Class, reading) != stranger {
			continue
		}
		if client.Principal == acl.Everyone || client.Can(acl.Write) {
			return nil
		}
		for _, entry := range client.Entries {
			switch {
			case entry.Permission == acl.Deny || !entry.Decides(acl.Read) || slices.Contains(entries, entry):
			case entry.Resource != resource || entry.Operation != acl.Read || entry.Principal != client.Principal:
				return nil
			default:
				entries = append(entries, entry)
			}
		}
	}
	return removalOf(entries, resource, reading)
}
