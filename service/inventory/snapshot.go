package inventory

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/classify"
	"github.com/topicgate/topicgate/service/rules"
)

// Snapshot is a cluster as it was last read. It is never modified.
type Snapshot struct {
	ClusterID string
	Brokers   []cluster.Broker // those that are alive
	Disks     map[int32]cluster.Disk
	Topics    []*Entry // sorted by name
	AsOf      time.Time
	// AllBrokers holds those that are down too, by id.
	AllBrokers []cluster.BrokerState
	// FencedUnknown is why a broker that is down and holds no replica may be missing from them, or empty.
	FencedUnknown string
	// Unreadable holds the topics that Kafka listed but would not describe.
	Unreadable map[string]error
	// SizesUnknown is why some sizes are missing, or empty.
	SizesUnknown  string
	Quorum        *cluster.Quorum
	QuorumUnknown string
	// ACLs is nil if the entries were not read. ACLsUnknown then says why, and may match acl.ErrNoAuthorizer.
	ACLs        *acl.Set
	ACLsUnknown error
	// Unsampled counts the topics whose records have yet to be looked at.
	Unsampled int
	Findings  []change.Finding // on the cluster, its brokers, its topics and its connectors, worst first
	Undecided []string         // rules on the cluster as a whole, or on some broker, whose facts are unknown
	Doubtful  []*Entry         // topics with such a rule, or whose kind is in doubt
	// Connect holds every known Connect cluster, by name. They are read on a schedule of their own.
	Connect map[string]ConnectHealth
	// Failure is why the latest read failed; the rest is then from the one before.
	Failure error

	position     int64 // the history up to here is reflected
	sources      int64 // and so are the topics' sources, up to this version
	orders       *sync.Map
	selected     *selections
	byTeam       map[string]*holdings
	listed       []Encoding // of Findings
	writes       *lazyWrites
	groups       groupList
	env          rules.Env
	brokerEnv    rules.BrokerEnv
	unchecked    []change.Finding // those on brokers that may hold or not
	aclSettings  acl.Settings
	sortedACLs   func() []acl.Entry
	absent       map[string]bool // of the names that have entries and are not listed: whether no topic has it
	mirrorTopics []string        // they reveal the prefixes of remote copies
}

// Empty reports whether the cluster has never been read.
func (s *Snapshot) Empty() bool { return s.AsOf.IsZero() }

// Position says how much of the history the snapshot reflects.
func (s *Snapshot) Position() int64 { return s.position }

// Stale reports whether the latest read failed.
func (s *Snapshot) Stale() bool { return s.Failure != nil }

// Reachable reports whether Kafka answered the latest read.
func (s *Snapshot) Reachable() bool {
	return !s.Empty() && (!s.Stale() || problem.DatabaseUnavailable.Is(s.Failure))
}

// Topic finds a topic by name; nil if it is not there.
func (s *Snapshot) Topic(name string) *Entry {
	i, ok := slices.BinarySearchFunc(s.Topics, name, func(e *Entry, name string) int { return strings.Compare(e.Name, name) })
	if !ok {
		return nil
	}
	return s.Topics[i]
}

// Finding is one of a snapshot's findings.
type Finding struct {
	*change.Finding
	Listed *Encoding
}

// Finding returns the i-th of Findings.
func (s *Snapshot) Finding(i int) Finding { return Finding{&s.Findings[i], &s.listed[i]} }

// withTopics returns a copy that holds these topics. AllBrokers must count them already.
func (s *Snapshot) withTopics(topics []*Entry) *Snapshot {
	next := *s
	slices.SortFunc(topics, func(a, b *Entry) int { return strings.Compare(a.Name, b.Name) })
	next.Topics, next.orders, next.writes = topics, &sync.Map{}, &lazyWrites{}
	next.Findings, next.Undecided = rules.AuditCluster(s.env)
	next.selected = &selections{}
	next.auditBrokers()
	next.auditTeams()
	next.auditEntries()
	next.mirrorTopics, next.Doubtful = nil, nil
	for _, entry := range topics {
		if classify.MayBeMirrorMakers(entry.Name) && entry.Class.Kind.Special() && entry.Size.Leader.Value > 0 {
			next.mirrorTopics = append(next.mirrorTopics, entry.Name)
		}
		if len(entry.Undecided) > 0 || entry.Class.Doubt != "" {
			next.Doubtful = append(next.Doubtful, entry)
		}
		next.Findings = append(next.Findings, entry.Findings...)
	}
	slices.SortFunc(next.Findings, change.CompareFindings)
	next.listed = make([]Encoding, len(next.Findings))
	return &next
}

// Order is a way to sort topics: by name, size or partitions, and then by name.
type Order struct {
	Field   string
	Reverse bool
}

// Place is a topic's position in an order. It stays meaningful when the topic is gone, which makes it a cursor.
type Place struct {
	Value cluster.Figure
	Name  string
}

// Place returns where the entry stands in the order.
func (o Order) Place(e *Entry) Place {
	switch o.Field {
	case "size":
		return Place{e.Size.Leader, e.Name}
	case "partitions":
		return Place{cluster.Known(int64(len(e.Partitions))), e.Name}
	}
	return Place{Name: e.Name}
}

// Compare orders two places. An unknown size comes last in both directions.
func (o Order) Compare(a, b Place) int {
	if a.Value.Known != b.Value.Known {
		if a.Value.Known {
			return -1
		}
		return 1
	}
	if o.Reverse && o.Field == "name" {
		return strings.Compare(b.Name, a.Name)
	}
	if o.Reverse {
		a.Value, b.Value = b.Value, a.Value
	}
	return cmp.Or(cmp.Compare(a.Value.Value, b.Value.Value), strings.Compare(a.Name, b.Name))
}

// Sorted returns the topics in an order, which is worked out once for each snapshot.
func (s *Snapshot) Sorted(o Order) []*Entry {
	if len(s.Topics) == 0 || o == (Order{Field: "name"}) {
		return s.Topics
	}
	if sorted, ok := s.orders.Load(o); ok {
		return sorted.([]*Entry)
	}
	sorted := slices.Clone(s.Topics)
	slices.SortFunc(sorted, func(a, b *Entry) int { return o.Compare(o.Place(a), o.Place(b)) })
	s.orders.Store(o, sorted)
	return sorted
}
