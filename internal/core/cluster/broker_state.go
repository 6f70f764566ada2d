package cluster

import (
	"cmp"
	"slices"
)

// Directory is one of a broker's log directories.
type Directory struct {
	Path string
	// Total and Usable are those of its volume, which it may share with other directories and other programs.
	Total  Figure
	Usable Figure
	// Bytes is the size of the logs in it that were asked about.
	Bytes    int64
	Cordoned bool
	Failed   bool
}

// KnownBroker is what is remembered of a broker, since Kafka may say nothing of one that is down.
type KnownBroker struct {
	Broker
	// Served says that it has been seen with a replica in sync. That tells a drained broker from a new one.
	Served bool
}

// Load is what some topics put on a broker.
type Load struct {
	Replicas  int
	OutOfSync int // replicas that are not in sync, or whose partition has no leader
	Leaders   int
	Preferred int // partitions whose first replica is on it
	Electable int // those of them that another broker leads, although this one is in sync
	Bytes     int64
}

// BrokerState is a broker that is alive or down.
type BrokerState struct {
	KnownBroker
	Load
	Down bool
	// Measured says that all its directories have answered. Otherwise Bytes is too low.
	Measured    bool
	Disk        Disk
	Directories []Directory // nil if it has not answered
}

// Identified reports whether the address and the rack are known. They are not for a broker that only replica lists have named.
func (b BrokerState) Identified() bool { return b.Host != "" }

// Open reports whether the broker may be given replicas.
func (b BrokerState) Open() bool { return !b.Down && !b.Disk.Cordoned }

// Size is what the broker's replicas take on its disks.
func (b BrokerState) Size() Figure {
	if !b.Measured {
		return Figure{}
	}
	return Known(b.Bytes)
}

// FindBroker finds a broker in a list that is sorted by id.
func FindBroker(brokers []BrokerState, id int32) (BrokerState, bool) {
	i, found := slices.BinarySearchFunc(brokers, id, func(b BrokerState, id int32) int { return cmp.Compare(b.ID, id) })
	if !found {
		return BrokerState{}, false
	}
	return brokers[i], true
}
