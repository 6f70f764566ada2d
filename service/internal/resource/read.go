package resource

import (
	"context"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Read adds a type's resources to the facts. It may add topics to the needs, since those are read afterwards.
type Read func(ctx context.Context, from Readers, needs *Needs, into *Facts) error

// Estimate returns the stakes of those actions that it knows. A figure that cannot be read is left out:
// it informs the approver, and guards nothing.
type Estimate func(ctx context.Context, from Readers, facts Facts, actions []change.Action) map[StakeKey]*change.Stake

// Readers reads one cluster live, and changes nothing.
type Readers struct {
	Topics     TopicReader
	Records    RecordReader
	Groups     GroupReader
	Connectors ConnectorReader
	Workers    WorkerReader
	Brokers    BrokerReader
	Layout     LayoutReader
	ACLs       ACLReader

	Transactions TransactionReader
}

// TopicReader measures topics, and asks the brokers whether they would take a write. Those errors come by topic.
type TopicReader interface {
	Sizes(ctx context.Context, view cluster.View) (cluster.Sizes, error)
	Offsets(ctx context.Context, topics []cluster.Topic) (map[cluster.TopicPartition]cluster.Range, error)
	OffsetsAt(ctx context.Context, topics []cluster.Topic, at time.Time) (map[cluster.TopicPartition]int64, error)
	// SearchAt is OffsetsAt by Kafka's own search alone. It leaves out a partition in which a purged record has reached that time.
	SearchAt(ctx context.Context, topics []cluster.Topic, at time.Time) (map[cluster.TopicPartition]int64, error)
	Newest(ctx context.Context, topics []cluster.Topic) (map[cluster.TopicPartition]cluster.Stamp, error)
	// PastValues returns, by topic, the earlier values of a config that the history has. nil is one that was inherited.
	PastValues(ctx context.Context, topics []string, key string) (map[string][]*string, error)
	// Purges returns the history's purges of the topics.
	Purges(ctx context.Context, topics []string) ([]change.Event, error)
	ValidateCreate(ctx context.Context, topics []cluster.NewTopic) map[string]error
	ValidateConfigs(ctx context.Context, edits []cluster.ConfigEdit) map[string]error
	ValidateGrowth(ctx context.Context, growths []cluster.Growth) map[string]error
}

// RecordReader reads the records of Connect's storage topics. They hold passwords.
type RecordReader interface {
	// Classified reads a topic live, with its configs and its class.
	Classified(ctx context.Context, name string) (_ cluster.Topic, exists bool, _ error)
	// Read visits committed records, each partition in order, from these offsets or the start. visit must copy what it keeps.
	Read(ctx context.Context, topic cluster.Topic, from map[int32]int64, maxBytes int64, visit func(cluster.Record),
	) (next map[int32]int64, complete bool, err error)
	// HasTransactions reports whether the topic has been written in a transaction within the last day.
	HasTransactions(ctx context.Context, topic cluster.Topic) (bool, error)
	// LackedRights returns those of the ACL operations that the service is denied on a topic, which need not exist.
	LackedRights(ctx context.Context, topic string, operations ...string) ([]string, error)
}

// GroupReader describes groups. One that does not exist is left out.
type GroupReader interface {
	Groups(ctx context.Context, names []string) ([]cluster.Group, error)
}

// ConnectorReader asks Connect's workers. Its errors are problems.
type ConnectorReader interface {
	SourceReader
	LiveConnector(ctx context.Context, connectCluster, name string) (cluster.Connector, error)
	LiveOffsets(ctx context.Context, connectCluster, name string) ([]cluster.ConnectorOffset, error)
	LiveStatus(ctx context.Context, connectCluster, name string) (cluster.ConnectorStatus, error)
	TargetState(ctx context.Context, connectCluster, name string) (string, error)
}

// WorkerReader knows the Connect clusters, and asks their workers about all their connectors. Its errors are problems.
type WorkerReader interface {
	ConnectCluster(ctx context.Context, name string) (cluster.ConnectCluster, error)
	// Reread learns of the topics that connectors have named since the last refresh. It keeps what it cannot read.
	Reread(ctx context.Context)
	// Owners lists the Connect clusters that keep state in the topic, or have one of the groups.
	Owners(topic string, groups []string) []cluster.ConnectCluster
	WorkerAnswers(ctx context.Context, c cluster.ConnectCluster) bool
	// Strangers lists the groups that have running workers, and belong to no known Connect cluster.
	Strangers(ctx context.Context) ([]string, error)
	// Held and HeldOne return connectors as the workers have them in memory.
	// A source's OffsetsTopic is empty unless it is known to lie on this Kafka cluster.
	Held(ctx context.Context, c cluster.ConnectCluster) ([]cluster.Connector, error)
	HeldOne(ctx context.Context, c cluster.ConnectCluster, name string) (cluster.Connector, error)
	// HasWritten reports whether a source has written to any topic, by the workers' topic tracking, which may be off.
	HasWritten(ctx context.Context, c cluster.ConnectCluster, name string) (written, known bool)
	// ReplacedBy names the finished copy of a config topic, if it has one.
	ReplacedBy(ctx context.Context, topic string) (string, error)
}

// BrokerReader asks single brokers and the controller what has become of a write.
type BrokerReader interface {
	OnEveryBroker(ctx context.Context, shared Facts, topics []string) ([]Facts, error)
	Moves(ctx context.Context) (map[cluster.TopicPartition]cluster.Move, error)
	ThrottleRates(ctx context.Context, brokers []int32) (map[int32]cluster.Rates, error)
}

// LayoutReader tells which brokers there are, and what they hold.
type LayoutReader interface {
	TopicNames(ctx context.Context) ([]string, error)
	LiveBrokers(ctx context.Context) ([]cluster.Broker, error)
	// KnownBrokers may list a broker twice; the later entry is the newer.
	KnownBrokers(ctx context.Context) ([]cluster.Broker, error)
	Holdings(ctx context.Context, brokers []cluster.Broker) (map[int32]cluster.Holdings, error)
	Quorum(ctx context.Context) (cluster.Quorum, error)
	// OpenMoves returns the open changes that move replicas.
	OpenMoves(ctx context.Context) ([]change.Change, error)
	// Drains tells which brokers Topicgate has drained, or is draining.
	Drains(ctx context.Context) (map[int32]Drain, error)
}
