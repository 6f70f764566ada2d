package rules

import "github.com/topicgate/topicgate/internal/core/cluster"

// KindInfo describes a kind for people.
type KindInfo struct {
	Kind                                        cluster.Kind
	Owner, Purpose, Needs, Breaks, RecognisedBy string
}

// Kinds describes every kind, in the order of cluster.Kinds.
func Kinds() []KindInfo {
	infos := make([]KindInfo, len(cluster.Kinds))
	for i, kind := range cluster.Kinds {
		infos[i] = profiles[kind].KindInfo
		infos[i].Kind = kind
	}
	return infos
}

// profile adds the words that findings use for a kind. Each is set where a rule for the kind reads it.
type profile struct {
	KindInfo
	holds      string // a plural noun phrase: what its records are
	dependants string // a noun phrase: who suffers when it is unavailable

	// The rest are sentences.
	lost      string // what happens when it is deleted
	expiry    string // what retention does; %s says when
	refusal   string // how the owner reacts to a policy or partition count that it does not accept
	compacted string // what compaction does
	grown     string // what more partitions do
	recovery  string // what to do about lost records
	rebuild   string // how to get back to one partition
}

const (
	reservedByBrokers = "Its name, which the brokers reserve."
	connectRecognised = "The keys and values of its records, under any name; the usual names while it is empty; a Connect cluster in the config."
	connectRefusal    = "Running workers carry on, but the next one to restart will refuse to start."
	connectRecovery   = "Do not restart any worker: they may hold the last copy. List the Connect cluster in the config, with its url and topics, and run restore_storage."
	streamsRecognised = "The ending of its name, together with a Streams group whose id is the prefix."
	streamsGrown      = "The application checks the count at its next rebalance, and stops."
	mirrorNeeds       = "cleanup.policy=compact and one partition."
	unpublished       = "Not published, so its settings are guarded but not audited."
	vendorGrown       = "Its owner may depend on the count, and keys will move to other partitions."
)
