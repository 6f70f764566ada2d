package acl

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Purpose is a kind of client.
type Purpose string

// The purposes.
const (
	Producer      Purpose = "producer"
	Consumer      Purpose = "consumer"
	Streams       Purpose = "streams"
	ConnectWorker Purpose = "connect-worker"
)

// Purposes lists them all.
var Purposes = []Purpose{Producer, Consumer, Streams, ConnectWorker}

// Grant is what a principal is to do. A name that ends in '*' is a prefix.
type Grant struct {
	Principal       string   `json:"principal"`
	Host            string   `json:"host"`
	As              Purpose  `json:"as"`
	Topic           string   `json:"topic,omitempty"`
	TransactionalID string   `json:"transactional_id,omitempty"`
	Group           string   `json:"group,omitempty"`
	Application     string   `json:"application,omitempty"`
	Reads           []string `json:"reads,omitempty"`
	Writes          []string `json:"writes,omitempty"`
	ConnectCluster  string   `json:"connect_cluster,omitempty"`
	ExactlyOnce     bool     `json:"exactly_once,omitempty"`
}

// Key is equal for equal grants whose lists are sorted. No name in a grant holds a line break.
func (g Grant) Key() string {
	parts := []string{
		g.Principal, g.Host, string(g.As), g.Topic, g.TransactionalID, g.Group,
		g.Application, strings.Join(g.Reads, ","), strings.Join(g.Writes, ","), g.ConnectCluster,
	}
	if g.ExactlyOnce {
		parts = append(parts, "exactly-once")
	}
	return strings.Join(parts, "\n")
}

// String words the purpose, such as "consumer of orders in group billing".
func (g Grant) String() string {
	var text string
	switch g.As {
	case Producer:
		text = "producer to " + g.Topic + prefixed(" with transactional id ", g.TransactionalID)
	case Consumer:
		text = "consumer of " + g.Topic + " in group " + g.Group
	case Streams:
		text = "Streams application " + g.Application +
			prefixed(" reading ", strings.Join(g.Reads, ", ")) +
			prefixed(" and writing ", strings.Join(g.Writes, ", "))
	case ConnectWorker:
		text = "worker of Connect cluster " + g.ConnectCluster
	}
	if g.ExactlyOnce {
		text += ", exactly once"
	}
	if g.Host != Any {
		text += ", from " + g.Host
	}
	return text
}

func prefixed(words, value string) string {
	if value == "" {
		return ""
	}
	return words + value
}

// OwnTopics returns the internal topics of the grant's Streams application.
func (g Grant) OwnTopics() Resource {
	return Resource{Type: Topic, Name: g.Application + "-", Pattern: Prefixed}
}

// Worker is what a grant to a Connect worker must know of its Connect cluster.
type Worker struct {
	cluster.ConnectCluster
	// Missing lists the storage topics that do not exist, which the worker then creates itself.
	Missing []string
}

// Entries returns the least entries with which the client works, in order. Describe is implied by each.
func (g Grant) Entries(worker Worker) []Entry {
	var entries []Entry
	allow := func(resource Resource, operations ...Operation) {
		for _, operation := range operations {
			entries = append(entries, Entry{Resource: resource, Principal: g.Principal, Host: g.Host, Operation: operation, Permission: Allow})
		}
	}
	switch g.As {
	case Producer:
		allow(Written(Topic, g.Topic), Write)
		if g.TransactionalID != "" {
			allow(Written(TransactionalID, g.TransactionalID), Write)
		}
	case Consumer:
		allow(Written(Topic, g.Topic), Read)
		allow(Written(Group, g.Group), Read)
	case Streams:
		for _, topic := range g.Reads {
			allow(Written(Topic, topic), Read)
		}
		for _, topic := range g.Writes {
			allow(Written(Topic, topic), Write)
		}
		allow(Named(Group, g.Application), Read)
		allow(g.OwnTopics(), Read, Write, Create, Delete) // Delete purges what has been read of a repartition topic
		if g.ExactlyOnce {
			allow(Written(TransactionalID, g.OwnTopics().Glob()), Write)
		}
	case ConnectWorker:
		allow(Named(Group, worker.GroupID), Read)
		for _, topic := range worker.Storage() {
			allow(Named(Topic, topic), Read, Write)
		}
		for _, topic := range worker.Missing {
			allow(Named(Topic, topic), Create)
		}
		if g.ExactlyOnce {
			allow(Named(TransactionalID, "connect-cluster-"+worker.GroupID), Write)
		}
	}
	return least(entries)
}

// least sorts the entries, and drops each that a wider one of them makes needless.
func least(entries []Entry) []Entry {
	all := NewSet(entries)
	return slices.DeleteFunc(all.Entries(), func(entry Entry) bool {
		return slices.ContainsFunc(all.Covering(entry.Resource), func(wider Entry) bool {
			return wider != entry && wider.Operation == entry.Operation
		})
	})
}
