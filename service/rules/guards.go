package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/classify"
)

var guardRules = []rule{
	{guard: reservedName, Rule: Rule{
		Code: "reserved-name", Severity: change.Critical, Guard: true, Kinds: cluster.Kinds,
		Summary: "The plan creates a topic under a name that the brokers reserve.",
		Why:     "Made by hand it lacks the settings that the brokers would give it, and a name that differs only in '.' and '_' keeps them from making the real one. No override lifts this.",
	}},
	{check: reservedNameTaken, measured: true, Rule: Rule{
		Code: "reserved-name-taken", Severity: change.Error, Kinds: brokerKinds,
		Summary: "A topic's name differs only in '.' and '_' from one that the brokers reserve.",
		Why:     "Kafka allows only one of two such names, so the brokers cannot make their own topic while this one exists.",
	}},
	{guard: specialDeleted, Rule: Rule{
		Code: "special-topic-deleted", Severity: change.Critical, Guard: true, Kinds: specialKinds,
		Summary: "The plan deletes a special topic.",
		Why:     "Its owner loses its state, and most owners read without a group, so the topic can look unused. Override it once the owner is retired; the brokers' own topics are never deleted.",
	}},
	{guard: specialPurged, Rule: Rule{
		Code: "special-topic-purged", Severity: change.Critical, Guard: true, Kinds: keptKinds,
		Summary: "The plan deletes records of a special topic.",
		Why:     "Its owner needs the old records as much as the new ones. No override lifts this for the brokers' own topics.",
	}},
	{guard: specialGrown, Rule: Rule{
		Code: "special-topic-grown", Severity: change.Critical, Guard: true,
		Kinds:   slices.Concat(brokerKinds, kinds{cluster.ConnectOffsets, cluster.ConnectStatus, cluster.DebeziumSignal}, streamsKinds, closedKinds),
		Summary: "The plan adds partitions to a topic whose owner depends on their number.",
		Why:     "Keys move to partitions that lack their history, and Kafka cannot undo it. No override lifts this for the brokers' own topics. For a vendor's topic it is a warning.",
	}},
	{guard: streamsInputGrown, Rule: Rule{
		Code: "streams-input-grown", Severity: change.Warning, Guard: true, Kinds: without(cluster.Kinds, streamsKinds...),
		Summary: "The plan adds partitions to a topic that a Streams application uses.",
		Why:     "A stateful application expects its internal topics to match its input, and fails at the next rebalance when they do not.",
	}},
}

// brokerOwned reports whether the brokers really use the topic. One whose name merely collides
// with theirs is in their way, so it must remain possible to delete it.
func brokerOwned(s Subject) bool {
	_, reserved := classify.Reserved(s.Name)
	return reserved && s.Name == cluster.CollisionKey(s.Name)
}

func (t Transition) createsReserved() bool {
	if t.Before != nil {
		return false
	}
	_, reserved := classify.Reserved(t.After.Name)
	return reserved
}

func reservedName(t Transition, _ Env) verdict {
	if !t.createsReserved() {
		return verdict{}
	}
	return verdict{
		severity: change.Critical, final: true,
		message: "the brokers reserve this name, with '.' and '_' counting as equal. A topic made by hand would get the wrong settings, or keep them from making their own.",
		remedy:  "Choose another name. The brokers create their own topics when they first need them.",
	}
}

func reservedNameTaken(s Subject, _ Env) verdict {
	if _, reserved := classify.Reserved(s.Name); !reserved || brokerOwned(s) {
		return verdict{}
	}
	return verdict{
		severity: change.Error,
		message:  fmt.Sprintf("the name collides with %s, so the brokers cannot make the topic that holds %s.", cluster.CollisionKey(s.Name), profiles[s.Class.Kind].holds),
		remedy:   "Copy any records that are needed to a topic of another name, and delete this one with an override.",
	}
}

func specialDeleted(t Transition, _ Env) verdict {
	if t.After != nil {
		return verdict{}
	}
	return destruction(*t.Before, "deleting the topic")
}

func specialPurged(t Transition, _ Env) verdict {
	if !t.Purged || !t.updates() {
		return verdict{}
	}
	return destruction(*t.Before, "purging the topic")
}

func destruction(s Subject, act string) verdict {
	about := profiles[s.Class.Kind]
	v := verdict{
		severity: change.Critical, message: fmt.Sprintf("%s destroys %s. %s", act, about.holds, about.lost),
		remedy: "Leave it as it is. If its owner is retired or is being reset, ask again with an override and a reason.",
	}
	if s.Class.Application != "" {
		v.message += fmt.Sprintf(" It belongs to %q.", s.Class.Application)
	}
	if brokerOwned(s) {
		v.final, v.remedy = true, "Leave it as it is: the brokers remove what they no longer need."
	}
	return v
}

func specialGrown(t Transition, _ Env) verdict {
	if !t.grows() {
		return verdict{}
	}
	kind := t.Before.Class.Kind
	v := verdict{
		severity: change.Critical, final: brokerOwned(*t.Before),
		message: growth(t) + " " + profiles[kind].grown,
		remedy:  "Keep the partition count. To relieve a broker, move partitions instead.",
	}
	switch {
	case slices.Contains(closedKinds, kind):
		v.severity, v.remedy = change.Warning, "Check the vendor's documentation first."
	case slices.Contains(streamsKinds, kind):
		v.remedy = "Keep the partition count. " + rescaleStreams
	case kind == cluster.ConnectStatus:
		v.severity = change.Error
	case kind == cluster.DebeziumSignal:
		v.severity, v.remedy = change.Error, "Keep the partition count. For several connectors, share the one partition or give each a topic of its own."
	}
	return v
}

const rescaleStreams = "To scale a stateful application, stop it, grow its input, reset it with kafka-streams-application-reset.sh and let it rebuild its state."

func streamsInputGrown(t Transition, env Env) verdict {
	if !t.grows() {
		return verdict{}
	}
	var applications []string
	for _, g := range env.Groups {
		if (g.IsStreams() || env.Applications[g.Name]) && reads(g, t.Before.Name) {
			applications = append(applications, strconv.Quote(g.Name))
		}
	}
	if applications == nil {
		return verdict{}
	}
	return verdict{
		severity: change.Warning,
		message: growth(t) + " It is read by the Streams " + named("application", applications) +
			". One that keeps state fails at its next rebalance, because its internal topics no longer match.",
		remedy: "A stateless application needs nothing. " + rescaleStreams,
	}
}

func growth(t Transition) string {
	return fmt.Sprintf("the topic would grow from %d to %d partitions, which cannot be undone.", len(t.Before.Partitions), len(t.After.Partitions))
}
