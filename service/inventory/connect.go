package inventory

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/rules"
)

// Connectors' states are read apart from Kafka, so that workers which hang never hold up a snapshot.
// Each result joins the snapshot that is in use, and every later one.

// ConnectHealth is what the latest read of a Connect cluster has shown.
type ConnectHealth struct {
	Findings    []change.Finding // one for each connector with a failure
	FailedTasks int
	// Starting names, in order, the connectors of which it cannot be told yet whether they will fail.
	Starting []string
	// Connectors names them all, in order.
	Connectors []string
	// Unknown is why the states could not be read. The fields above are then empty.
	Unknown string
	// Unwatched says that they never can be: the config names neither its url nor its status topic.
	Unwatched bool
	// Pending says that the first read has yet to end.
	Pending bool
}

// Unread reports whether states that should be known are not.
func (h ConnectHealth) Unread() bool { return h.Unknown != "" && !h.Unwatched }

// Decides reports whether a connector without a finding is known to have no failure.
func (h ConnectHealth) Decides(connector string) bool {
	_, starting := slices.BinarySearch(h.Starting, connector)
	return h.Unknown == "" && !starting
}

// FreshConnectors returns once the snapshot holds connectors' states from a read that began after the call.
// The Connect clusters are those that the snapshot knew of at the call.
func (inv *Inventory) FreshConnectors(ctx context.Context) error {
	return inv.connectReads.request().wait(ctx)
}

// readConnectClusters reads them side by side, so that each shows as soon as it has answered.
func (inv *Inventory) readConnectClusters(ctx context.Context) (time.Duration, error) {
	var reads sync.WaitGroup
	for _, c := range inv.Connect.Clusters() {
		reads.Go(func() { inv.publishHealth(ctx, c.Name, inv.readHealth(ctx, c)) })
	}
	reads.Wait()
	return inv.Config.Refresh, ctx.Err()
}

func (inv *Inventory) readHealth(ctx context.Context, c cluster.ConnectCluster) ConnectHealth {
	if !c.HasURL && c.StatusTopic == "" {
		return ConnectHealth{Unknown: "the config gives neither its url nor its status_topic", Unwatched: true}
	}
	connectors, err := inv.Connect.States(ctx, c)
	health := ConnectHealth{Findings: rules.AuditConnectors(c, connectors), Unknown: reason(err)}
	for _, connector := range connectors {
		health.Connectors = append(health.Connectors, connector.Name)
		if connector.Starting() {
			health.Starting = append(health.Starting, connector.Name)
		}
		for _, failure := range connector.Failures() {
			if failure.ID != cluster.ConnectorItself {
				health.FailedTasks++
			}
		}
	}
	return health
}

func (inv *Inventory) publishHealth(ctx context.Context, name string, health ConnectHealth) {
	if ctx.Err() != nil || inv.lock(ctx) != nil {
		return
	}
	defer inv.unlock()
	if before, known := inv.connectHealth[name]; known && reflect.DeepEqual(before, health) {
		return
	}
	inv.connectHealth[name] = health
	next := inv.withConnectHealth(inv.snapshot.Load())
	inv.snapshot.Store(next)
	if !next.Empty() && !next.Stale() {
		signal(inv.published)
	}
}

// withConnectHealth returns a copy of the snapshot with the latest states. The caller holds the lock.
func (inv *Inventory) withConnectHealth(from *Snapshot) *Snapshot {
	next := *from
	next.Connect = map[string]ConnectHealth{}
	next.Findings = slices.DeleteFunc(slices.Clone(from.Findings), func(f change.Finding) bool { return f.Code == rules.ConnectorFailed })
	for _, c := range inv.Connect.Clusters() {
		health, known := inv.connectHealth[c.Name]
		if !known {
			health.Unknown = "it has yet to be read"
			health.Pending = true
			inv.connectReads.request()
		}
		next.Connect[c.Name] = health
		next.Findings = append(next.Findings, health.Findings...)
	}
	inv.connectHealth = maps.Clone(next.Connect) // this forgets the Connect clusters that are gone
	slices.SortFunc(next.Findings, change.CompareFindings)
	next.listed = make([]Encoding, len(next.Findings))
	return &next
}
