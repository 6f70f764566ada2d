package change

import (
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Risk says how much harm a plan can do.
type Risk string

// The risks.
const (
	Low    Risk = "low"
	Medium Risk = "medium"
	High   Risk = "high"
)

// Risks lists the risks, lowest first.
var Risks = []Risk{Low, Medium, High}

// Exceeds reports whether the risk is higher than the other.
func (r Risk) Exceeds(other Risk) bool { return slices.Index(Risks, r) > slices.Index(Risks, other) }

// Max returns the higher of two risks.
func (r Risk) Max(other Risk) Risk {
	if other.Exceeds(r) {
		return other
	}
	return r
}

// Plan is what a change will do. It never changes once made.
type Plan struct {
	// Version is the lowest format that can hold the plan. It is part of the digest.
	Version    int         `json:"version"`
	ClusterID  string      `json:"cluster_id"`
	Operations []Operation `json:"operations"`
	Actions    []Action    `json:"actions"`
	// Forecast is an estimate from the time of planning, so it is not in the digest.
	Forecast *Forecast `json:"forecast,omitempty"`
}

// Action is one write, with the state that it needs and the state that it leaves.
type Action struct {
	Kind      ActionKind      `json:"kind"`
	Topic     string          `json:"topic,omitempty"`
	Group     string          `json:"group,omitempty"`
	Connector *ConnectorReset `json:"connector,omitempty"`
	// Topics is what it takes rights on, where that is not just Topic.
	Topics []string `json:"topics,omitempty"`
	Risk   Risk     `json:"risk"`
	// Expect is what the plan relied on. If any of it has changed, the action is not run.
	Expect Fields `json:"expect"`
	// Target is what the action writes.
	Target Fields `json:"target"`
	Diff   []Diff `json:"diff"`
	// Throttle is the most bytes a second that a move copies to or from a broker; 0 for no limit.
	Throttle int64 `json:"throttle,omitempty"`
	// AfterMove holds configs back until the topic has its new replicas.
	AfterMove bool `json:"after_move,omitempty"`
	// Stake is an estimate from the time of planning. It moves all the time, so it is not in the digest.
	Stake *Stake `json:"stake,omitempty"`
	// Written is the sum of a doomed topic's end offsets at that time, if they could be read. It is not in the digest either.
	Written *int64 `json:"written,omitempty"`

	// The fields below came with version 2. They go last and are left out when empty, so that older digests hold.

	// Resource is what the action writes. Read it with Ref, which also knows the actions of version 1.
	Resource *Ref `json:"resource,omitempty"`
	// Phase orders the actions of a plan before anything else does, for work such as "write, verify, trim".
	Phase int `json:"phase,omitempty"`
	// Rebuild and Restore belong to the steps that repair Connect's storage.
	Rebuild *Rebuild `json:"rebuild,omitempty"`
	Restore *Restore `json:"restore,omitempty"`
	// Skippable says that the change goes on without the action if it no longer holds.
	Skippable bool `json:"skippable,omitempty"`
	// ACLs belongs to the steps that change access.
	ACLs *acl.Update `json:"acls,omitempty"`
}

// ConnectorRef names a connector.
type ConnectorRef struct {
	Cluster string `json:"cluster"`
	Name    string `json:"name"`
}

// ConnectorReset is the target of a connector's reset.
type ConnectorReset struct {
	ConnectorRef
	Type string `json:"type"`
	// Offsets is what to write. None: remove all that the connector has.
	Offsets []cluster.ConnectorOffset `json:"offsets,omitempty"`
	// TopicIDs holds, by name, the topics in which a sink's offsets were chosen.
	TopicIDs map[string]string `json:"topic_ids,omitempty"`
}

// Stake is what an action would cost. A nil figure does not apply, or is unknown.
type Stake struct {
	Replayed     *int64     `json:"replayed,omitempty"`
	Skipped      *int64     `json:"skipped,omitempty"`
	Bytes        *int64     `json:"bytes,omitempty"`
	Records      *int64     `json:"records,omitempty"`
	LastWrite    *time.Time `json:"last_write,omitempty"`
	Groups       []string   `json:"groups,omitempty"`
	Connectors   []string   `json:"connectors,omitempty"`
	Applications []string   `json:"applications,omitempty"`
	// FreedBytes is what leaves the brokers' disks, over all replicas. Bytes and Records are what readers lose.
	FreedBytes     *int64 `json:"freed_bytes,omitempty"`
	DiskBytes      *int64 `json:"disk_bytes,omitempty"` // all that the topic takes there
	FreedPrecision string `json:"freed_precision,omitempty"`
	// Principals can read, write or delete the topic. PrincipalsUnknown is why there may be others.
	Principals        []cluster.PrincipalUse `json:"principals,omitempty"`
	PrincipalsUnknown string                 `json:"principals_unknown,omitempty"`
}

// How sure a stake's FreedBytes is, the surest first.
const (
	FreedExactly = "exact"
	// FreedAtLeast is a bound: Kafka deletes whole segments, and does not say where they begin.
	FreedAtLeast = "at_least"
	// FreedAbout is that bound for records that are taken to be of one size.
	FreedAbout = "estimate"
)

// Diff is one field's change, for people.
type Diff struct {
	Field  string  `json:"field"`
	Before *string `json:"before"` // for a config, the value in force
	After  *string `json:"after"`  // nil: removed
	// Inherited is the value that a config had without an override, or will have once it is removed.
	Inherited *string `json:"inherited,omitempty"`
}
