package inventory

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// A broker that is slow with its ACLs holds an answer up for no longer than this.
const aclPatience = 10 * time.Second

// readACLs reads all the entries into a new snapshot, with one request.
func (inv *Inventory) readACLs(ctx context.Context, into *Snapshot) {
	quick, cancel := context.WithTimeout(ctx, aclPatience)
	defer cancel()
	into.ACLs, into.ACLsUnknown = inv.kafka.ACLs(quick, anyBroker)
	into.aclSettings = inv.Config.ACLs
	into.sortedACLs = nil
	if latest := inv.Latest(); into.ACLs.Equal(latest.ACLs) { // the new copy can then be freed at once
		into.ACLs, into.sortedACLs = latest.ACLs, latest.sortedACLs
	} else if into.ACLs != nil {
		into.sortedACLs = sync.OnceValue(into.ACLs.Entries)
	}
}

// followACLs reads the entries again, into a copy of the snapshot.
func (inv *Inventory) followACLs(ctx context.Context, into *Snapshot) error {
	before := into.ACLs
	inv.readACLs(ctx, into)
	into.Topics = into.auditedAgain(before)
	return ctx.Err() // a caller that has left must not make them unknown for the others
}

// Access returns the entries with what is declared of the authorizer.
func (s *Snapshot) Access() acl.Reading {
	return acl.Reading{Settings: s.aclSettings, Set: s.ACLs, Err: s.ACLsUnknown}
}

// SortedACLs returns all the entries in order, which is worked out once for each read. The result is not to be modified.
func (s *Snapshot) SortedACLs() []acl.Entry {
	if s.sortedACLs == nil {
		return nil
	}
	return s.sortedACLs()
}

// liveACLs reads the entries that cover some topics, with one request. For a single topic, Kafka picks them.
func (inv *Inventory) liveACLs(ctx context.Context, topics []string) acl.Reading {
	quick, cancel := context.WithTimeout(ctx, aclPatience)
	defer cancel()
	reading := acl.Reading{Settings: inv.Config.ACLs}
	if len(topics) == 1 {
		reading.Set, reading.Err = inv.kafka.TopicACLs(quick, topics[0])
	} else {
		reading.Set, reading.Err = inv.kafka.ACLs(quick, anyBroker)
	}
	return reading
}

var errSuperUsersUndeclared = errors.New("super users may do everything, and Kafka does not reveal them; " +
	"declare acls.super_users in the cluster's config")

// clientsOf lists who may do what on a topic. Its error says why others may have access too.
func clientsOf(topic string, reading acl.Reading) ([]acl.Access, error) {
	clients, err := reading.Who(acl.Named(acl.Topic, topic))
	if err == nil && !reading.Unenforced() && reading.Settings.SuperUsers == nil {
		return clients, errSuperUsersUndeclared
	}
	return clients, err
}

// TopicAccess is who may do what on one topic.
type TopicAccess struct {
	Clients []acl.Access
	// Unknown is why other clients may have access too.
	Unknown error
	AsOf    time.Time
	// Failure is why the snapshot that it comes from is stale.
	Failure error
}

// TopicAccess answers from the snapshot, or live if fresh is set or the snapshot lacks the topic. It is nil if the topic does not exist.
func (inv *Inventory) TopicAccess(ctx context.Context, name string, fresh bool) (*TopicAccess, error) {
	if !fresh {
		snapshot, err := inv.Current(ctx)
		if err != nil {
			return nil, err
		}
		if snapshot.Topic(name) != nil {
			clients, unknown := clientsOf(name, snapshot.Access())
			return &TopicAccess{Clients: clients, Unknown: unknown, AsOf: snapshot.AsOf, Failure: snapshot.Failure}, nil
		}
	}
	began := time.Now()
	view, err := inv.lookUp(ctx, name)
	if err != nil || len(view.Topics) == 0 {
		return nil, err
	}
	clients, unknown := clientsOf(name, inv.liveACLs(ctx, []string{name}))
	return &TopicAccess{Clients: clients, Unknown: unknown, AsOf: began}, nil
}

// findAbsent settles, for each name that has entries and is not among the topics, whether its topic is gone or only hidden.
// Kafka tells that only when asked by name. What hides a topic is the entries, so its answers are kept while they stay the same.
func (inv *Inventory) findAbsent(ctx context.Context, into, previous *Snapshot, topics []*Entry) {
	var known map[string]bool
	if into.ClusterID == previous.ClusterID && into.ACLs.Equal(previous.ACLs) {
		known = previous.absent
	}
	into.absent = map[string]bool{}
	if into.ACLs == nil {
		return
	}
	listed := make(map[string]bool, len(topics))
	for _, entry := range topics {
		listed[entry.Name] = true
	}
	var unsettled []string
	for resource := range into.ACLs.Resources() {
		name := resource.Name
		if resource != acl.Named(acl.Topic, name) || listed[name] {
			continue
		}
		if absent, settled := known[name]; settled {
			into.absent[name] = absent
		} else if cluster.CheckName(name) == nil {
			unsettled = append(unsettled, name)
		}
	}
	quick, cancel := context.WithTimeout(ctx, aclPatience)
	defer cancel()
	answers, _ := inv.Absent(quick, unsettled) // the next read asks again
	maps.Copy(into.absent, answers)
}
