package resource

import (
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// SourceFacts is a source connector's offsets as its topics hold them, with whether anything may be using them.
type SourceFacts struct {
	cluster.SourceStanding
	// WorkersDown says that no worker answers, and that their group has no members.
	WorkersDown bool
	// Topics holds its own offsets topic, if it has one, and then the Connect cluster's.
	Topics []StoredOffsets
	// Refusal says why its offsets cannot be written until something is set up differently, or is empty.
	Refusal string
}

// StoredOffsets is one connector's part of an offsets topic.
type StoredOffsets struct {
	Topic cluster.Topic
	// Ends holds the offset up to which each partition was read.
	Ends map[int32]int64
	Keys map[string]StoredKey
	// Denied says that the service lacks the ACL Write on the topic. It is read for planning only.
	Denied bool
}

// StoredKey is the last record of a key in the partition to which workers write it.
type StoredKey struct {
	Value *string // nil: a tombstone, or no record
	// Next is the offset after that record; 0 if there is none.
	Next int64
	// Away says that another partition has a record of the key too.
	Away bool
}
