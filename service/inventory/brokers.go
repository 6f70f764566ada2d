package inventory

import (
	"cmp"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/rules"
	"github.com/topicgate/topicgate/store"
)

// A broker is listed while it is alive, registered or named by a partition. Its address and rack come
// from Kafka where that tells them, and otherwise from this replica's last snapshot or from the database.

// roster gathers what is known of brokers, by id. Until list is called, some may not belong in the list.
type roster map[int32]cluster.BrokerState

// register notes what Kafka says of a broker.
func (r roster) register(broker cluster.Broker, down bool) {
	b := r[broker.ID]
	b.Broker = broker
	b.Down = down
	r[broker.ID] = b
}

// list returns, by id, the brokers that are registered or hold replicas.
func (r roster) list(registered map[int32]bool, all loads) (brokers []cluster.BrokerState) {
	for id := range registered {
		all.of(id)
	}
	for id, load := range all {
		if !registered[id] && load.Replicas == 0 {
			continue
		}
		b := r[id]
		b.ID = id
		b.Load = *load
		b.Down = b.Down || !registered[id]
		b.Served = b.Served || load.Replicas > load.OutOfSync
		brokers = append(brokers, b)
	}
	slices.SortFunc(brokers, func(a, b cluster.BrokerState) int { return cmp.Compare(a.ID, b.ID) })
	return brokers
}

// memory is what is known of the brokers before a read.
type memory struct {
	store.BrokerMemory
	// down lists those that were down at the last read. They stand in for the fenced ones if Kafka does not answer.
	down []cluster.Broker
}

// addTo adds what the snapshot knows to what the database does, which lags behind it or may be away.
func (s *Snapshot) addTo(stored store.BrokerMemory, clusterID string) memory {
	m := memory{BrokerMemory: stored}
	if s.ClusterID != clusterID {
		return m
	}
	m.Brokers = append(m.Brokers, s.KnownBrokers()...)
	for _, b := range s.AllBrokers {
		if b.Down {
			m.down = append(m.down, b.Broker)
		}
	}
	for _, finding := range s.Findings {
		if finding.Topic == "" {
			m.Open = append(m.Open, finding)
		}
	}
	return m
}

// setBrokers fills in a new snapshot's brokers from a read of the whole cluster.
func (s *Snapshot) setBrokers(entries []*Entry, sizes cluster.ReplicaSizes, fenced []cluster.Broker, m memory) {
	brokers := roster{}
	for _, known := range m.Brokers {
		known.Served = known.Served || brokers[known.ID].Served
		brokers[known.ID] = cluster.BrokerState{KnownBroker: known}
	}
	if s.FencedUnknown != "" {
		fenced = m.down
	}
	registered := map[int32]bool{}
	for _, broker := range fenced {
		brokers.register(broker, true)
		registered[broker.ID] = true
	}
	// The topics are of the same answer as the live brokers, so those count where the two lists differ.
	for _, broker := range s.Brokers {
		brokers.register(broker, false)
		registered[broker.ID] = true
	}
	all := loads{}
	subjects := make([]*rules.Subject, len(entries))
	for i, entry := range entries {
		all.add(entry)
		subjects[i] = &entry.Subject
	}
	s.AllBrokers = brokers.list(registered, all)
	for i := range s.AllBrokers {
		b := &s.AllBrokers[i]
		b.Disk = sizes.Disks[b.ID]
		b.Directories = sizes.Directories[b.ID]
		b.Measured = sizes.Measured(b.ID)
	}
	s.brokerEnv = rules.SurveyBrokers(s.AllBrokers, subjects, m.Open)
}

// recountBrokers brings a copy's brokers up to date with some topics that were read again, and with the brokers that
// were alive then. It reports whether one has come or gone.
func (s *Snapshot) recountBrokers(alive []cluster.Broker, replaced, written []*Entry) (changed bool) {
	brokers, all, registered := roster{}, loads{}, map[int32]bool{}
	for _, b := range s.AllBrokers {
		all[b.ID] = new(b.Load)
		registered[b.ID] = true
		if !b.Down && !slices.ContainsFunc(alive, func(live cluster.Broker) bool { return live.ID == b.ID }) {
			b = cluster.BrokerState{KnownBroker: b.KnownBroker, Down: true}
			changed = true
		}
		brokers[b.ID] = b
	}
	for _, broker := range alive {
		changed = changed || !registered[broker.ID] || brokers[broker.ID].Down
		brokers.register(broker, false)
		registered[broker.ID] = true
	}
	for _, entry := range replaced {
		all.remove(entry)
	}
	for _, entry := range written {
		all.add(entry)
	}
	s.AllBrokers = brokers.list(registered, all)
	return changed
}

func (s *Snapshot) auditBrokers() {
	var found []change.Finding
	found, s.unchecked = rules.AuditBrokers(s.AllBrokers, s.brokerEnv)
	s.Findings = append(s.Findings, found...)
	for _, finding := range s.unchecked {
		s.Undecided = append(s.Undecided, finding.Code)
	}
}

// DecidesOnBroker reports whether a finding on a broker is known not to hold, if it is not among Findings.
func (s *Snapshot) DecidesOnBroker(finding change.Finding) bool {
	return !slices.ContainsFunc(s.unchecked, func(f change.Finding) bool { return f.Key() == finding.Key() })
}

// KnownBrokers returns what is worth remembering of AllBrokers.
func (s *Snapshot) KnownBrokers() []cluster.KnownBroker {
	known := []cluster.KnownBroker{}
	for _, b := range s.AllBrokers {
		if b.Identified() {
			known = append(known, b.KnownBroker)
		}
	}
	return known
}
