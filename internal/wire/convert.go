package wire

import (
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Each converts a list. The result is never nil, so it is never published as null.
func Each[A, B any](items []A, convert func(A) B) []B {
	out := make([]B, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

// Strings converts a list of named strings.
func Strings[T ~string](items []T) []string {
	return Each(items, func(item T) string { return string(item) })
}

// Array makes sure that a list is published as [] and not as null.
func Array[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// Optional publishes empty text as null.
func Optional(text string) *string { return change.Optional(text) }

// OptionalTime publishes the zero time as null.
func OptionalTime(at time.Time) *time.Time {
	if at.IsZero() {
		return nil
	}
	return new(at.UTC())
}

var emptyObject = map[string]string{}

// Object makes sure that a map is published as {} and not as null. The result is not to be modified.
func Object(values map[string]string) map[string]string {
	if values == nil {
		return emptyObject
	}
	return values
}

// FromUnknown publishes what could not be read.
func FromUnknown(unknown []cluster.Unknown) []Unknown {
	return Each(unknown, func(u cluster.Unknown) Unknown { return Unknown(u) })
}

// FromCaller publishes a caller.
func FromCaller(c access.Caller) Me {
	return Me{
		Subject:    c.Subject,
		Groups:     Array(c.Groups),
		Grants:     Each(c.Rights(), FromGrant),
		Via:        change.Optional(c.Via),
		MintedBy:   change.Optional(c.Minter()),
		Personal:   c.IsPerson(),
		CanApprove: c.CanApprove(),
	}
}

// FromGrant publishes a grant.
func FromGrant(g access.Grant) Grant {
	out := Grant{Role: string(g.Role), Clusters: g.Clusters.Globs(), Topics: Array(g.Topics.Globs())}
	if g.Team != nil {
		out.Team = g.Team.Name
		out.ConsumerGroups = g.Team.Groups.Globs()
		out.Connectors = g.Team.Connectors.Globs()
	}
	return out
}

// FromPosition publishes where a group stands in a partition.
func FromPosition(p cluster.Position) GroupOffset {
	return GroupOffset{
		Topic:        p.Topic,
		Partition:    p.Partition,
		Committed:    p.Committed.Ptr(),
		StartOffset:  p.Log.Start.Ptr(),
		EndOffset:    p.Log.End.Ptr(),
		StableOffset: p.Log.Stable.Ptr(),
		Lag:          p.Lag.Ptr(),
		LagSeconds:   p.LagSeconds.Ptr(),
		Skipped:      p.Skipped.Ptr(),
		Ahead:        p.Ahead,
	}
}
