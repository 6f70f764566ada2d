package resource

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// StorageNeed asks for one of Connect's storage topics to be read.
type StorageNeed struct {
	Topic  string
	Groups []string // of workers that use it, besides those of the known Connect clusters
	To     string   // the topic that it is to be copied to
}

// StorageFacts is one of Connect's storage topics, and the workers that use it.
type StorageFacts struct {
	Workers Workers

	// The rest is read for planning only.

	Class cluster.Class
	// ReplacedBy names the finished copy of a config topic.
	ReplacedBy string
	// Denied holds the ACL operations that a rebuild takes and the service lacks, by topic.
	Denied map[string][]string
	// Survey is nil if the records were not read, since something else rules a rebuild out.
	Survey *Survey
	// Strangers lists the groups that have running workers, and belong to no known Connect cluster.
	Strangers []string
}

// Workers is the signs of life of the workers that use a topic.
type Workers struct {
	Owners    []cluster.ConnectCluster // the known Connect clusters
	Groups    []cluster.Group          // in order; one that does not exist is Dead
	Answering []string                 // the Connect clusters at whose url a worker answers
}

// Survey is what a rebuild would make of a topic's records.
type Survey struct {
	Ends    map[int32]int64 // the end offsets before they were read
	Rebuild change.Rebuild
	Diff    []change.Diff
}

// ConnectClusterFacts is a Connect cluster.
type ConnectClusterFacts struct {
	cluster.ConnectCluster
	Absent *problem.Problem // why it cannot be restored, however often that is tried

	// The rest is read for planning only.

	Connectors []cluster.Connector // as the workers hold them
	Gaps       []Gap
	// ExactlyOnce says that the workers run their sources so, and the offsets topic has lost records.
	ExactlyOnce bool
	// ConfigsGrown says that the config topic has several partitions, so the workers may not act on what they write to it.
	ConfigsGrown bool
	// Fragile names the sources that a restart of their tasks would set back. It is read only if a connector needs a stop.
	Fragile []string
	// Denied lists the topics that a restore would write records to, and on which the service lacks the ACL Write.
	Denied []string
}

// Gap is what running workers hold of a connector, and its topics lack.
type Gap struct {
	Connector     cluster.Connector
	Config, State bool
	// Tasks says that the configs of its tasks are gone.
	Tasks bool
	// Offsets are those that the workers give.
	Offsets []cluster.ConnectorOffset
	// Copies are for a source with an offsets topic of its own: its records in the Connect cluster's.
	Copies []cluster.Record
	// Unreadable says that other offsets are gone, which can be read nowhere.
	Unreadable bool
	// Uncached says that the source reads its offsets from the topic at each start, and not from the workers' memory.
	// That is so with a topic of its own, and with exactly-once workers.
	Uncached bool
	// Held counts all the source partitions that the workers know.
	Held int
	// OffsetsUnknown says that they do not tell, although the source's topic has lost records.
	OffsetsUnknown bool
	// Unchecked says that offsets could be gone without a sign: they lie elsewhere, or exactly-once workers wrote them.
	Unchecked bool
}

// Forgotten reports whether not even the source's tasks know its unreadable offsets, since it is stopped.
func (g Gap) Forgotten() bool {
	return g.Unreadable && g.Uncached && g.Connector.State == cluster.ConnectorStopped
}

// LacksConfigs reports whether the config topic lacks anything of the connector.
func (g Gap) LacksConfigs() bool { return g.Config || g.State || g.Tasks }

// LacksOffsets reports whether the workers hold an offset that is gone, be it readable or not.
func (g Gap) LacksOffsets() bool {
	return len(g.Offsets)+len(g.Copies) > 0 || g.Unreadable && !g.Forgotten()
}

// Lost lists what is gone.
func (g Gap) Lost() (lost []string) {
	if g.Config || g.Tasks {
		lost = append(lost, change.LostConfig)
	}
	if g.State {
		lost = append(lost, change.LostState)
	}
	if g.LacksOffsets() {
		lost = append(lost, change.LostOffsets)
	}
	return lost
}
