// Package inventory keeps the snapshot of a cluster that lists are served from, and reads single topics and groups live.
// The facts for plans are read by its Live, and what single brokers show by its Brokers.
package inventory

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/topicgate/topicgate/service/internal/brokers"
	"github.com/topicgate/topicgate/service/internal/facts"
	"github.com/topicgate/topicgate/service/internal/movement"
	"github.com/topicgate/topicgate/service/internal/resource"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/merge"
	"github.com/topicgate/topicgate/service/connectors"
	"github.com/topicgate/topicgate/store"
)

// anyBroker lets the client choose whom to ask.
const anyBroker int32 = -1

// Kafka is the part of a Kafka client that changes nothing.
type Kafka interface {
	Metadata(ctx context.Context, broker int32, names []string) (cluster.View, error)
	Describe(ctx context.Context, broker int32, names []string) (cluster.View, error)
	Configs(ctx context.Context, topics []cluster.Topic) []cluster.Configs
	Sizes(ctx context.Context, view cluster.View) (cluster.Sizes, error)
	ReplicaSizes(ctx context.Context, view cluster.View) (cluster.ReplicaSizes, error)
	Holdings(ctx context.Context, brokers []cluster.Broker) (map[int32]cluster.Holdings, error)
	Fenced(ctx context.Context) ([]cluster.Broker, error)
	Offsets(ctx context.Context, topics []cluster.Topic) (map[cluster.TopicPartition]cluster.Range, error)
	Defaults(ctx context.Context, probe string) (cluster.Defaults, error)
	Moves(ctx context.Context, topics []cluster.Topic) (map[cluster.TopicPartition]cluster.Move, error)
	ThrottleRates(ctx context.Context, brokers []int32) (map[int32]cluster.Rates, error)
	Quorum(ctx context.Context) (cluster.Quorum, error)
	CleanersOff(ctx context.Context, brokers []cluster.Broker) ([]int32, error)
	ListGroups(ctx context.Context, brokers []cluster.Broker) ([]cluster.Group, error)
	DescribeGroups(ctx context.Context, groups []cluster.Group) []cluster.Group
	Groups(ctx context.Context, names []string) ([]cluster.Group, error)
	Ends(ctx context.Context, topics []cluster.Topic) []cluster.Figure
	Newest(ctx context.Context, topics []cluster.Topic) (map[cluster.TopicPartition]cluster.Stamp, error)
	FirstRecords(ctx context.Context, topics []cluster.Topic, from map[cluster.TopicPartition]int64, since, maxBytes int64,
	) (map[cluster.TopicPartition]cluster.Stamp, error)
	resource.TransactionReader
	ACLs(ctx context.Context, broker int32) (*acl.Set, error)
	TopicACLs(ctx context.Context, topic string) (*acl.Set, error)
	ValidateACLs(ctx context.Context) error
	OffsetsAt(ctx context.Context, topics []cluster.Topic, at time.Time) (map[cluster.TopicPartition]int64, error)
	Sample(ctx context.Context, topics []cluster.Topic, maxBytes int64) map[string]cluster.Sample
	Read(ctx context.Context, topic cluster.Topic, from map[int32]int64, maxBytes int64, visit func(cluster.Record)) (map[int32]int64, bool, error)
	HasTransactions(ctx context.Context, topic cluster.Topic) (bool, error)
	LackedRights(ctx context.Context, topic string, operations ...string) ([]string, error)
	ValidateCreate(ctx context.Context, topics []cluster.NewTopic) map[string]error
	ValidateConfigs(ctx context.Context, edits []cluster.ConfigEdit) map[string]error
	ValidateGrowth(ctx context.Context, growths []cluster.Growth) map[string]error
}

// Inventory reads one cluster.
type Inventory struct {
	Config  config.Cluster
	Connect *connectors.Directory
	Live    *facts.Reader
	Brokers *brokers.Reader

	kafka Kafka
	store *store.Store
	log   *slog.Logger

	snapshot   atomic.Pointer[Snapshot]
	publishing chan struct{} // a lock that can be given up on; held to replace the snapshot

	published     chan struct{}
	reads         *rounds
	activity      atomic.Pointer[Activity]
	activityReads *rounds
	connectReads  *rounds
	connectHealth map[string]ConnectHealth // by Connect cluster; guarded by publishing
	sampler       *sampler
	storage       storageWatch
	groupLists    merge.Queue[struct{}, []cluster.Group]
	notes         store.NotesCopy // for the refresh alone; plans read the database

	ends         *movement.Ends
	commits      *movement.Commits
	transactions movement.Transactions
}

// New returns an inventory with no snapshot yet; Run keeps one.
func New(settings config.Cluster, kafka Kafka, connect *connectors.Directory, db *store.Store, log *slog.Logger) *Inventory {
	inv := &Inventory{
		Config:        settings,
		Connect:       connect,
		Brokers:       brokers.New(settings.Name, kafka),
		kafka:         kafka,
		store:         db,
		log:           log.With("cluster", settings.Name),
		publishing:    make(chan struct{}, 1),
		published:     make(chan struct{}, 1),
		reads:         newRounds(),
		activityReads: newRounds(),
		connectReads:  newRounds(),
		connectHealth: map[string]ConnectHealth{},
		sampler:       newSampler(kafka, settings.Sampling),
		storage:       storageWatch{keyScans: map[string]*keyScan{}},
	}
	inv.ends, inv.commits = movement.NewEnds(db, inv.log), movement.NewCommits(db, inv.log)
	reader := planReader{Kafka: kafka, inv: inv}
	inv.Live = &facts.Reader{
		Kafka:   kafka,
		Topics:  planTopics{inv},
		Brokers: inv.Brokers,
		Readers: resource.Readers{
			Topics:     reader,
			Records:    reader,
			Groups:     reader,
			Connectors: connect,
			Workers:    workerReader{connect, inv},
			Brokers:    inv.Brokers,
			Layout:     reader,
			ACLs:       reader,
		},
	}
	inv.Live.Readers.Transactions = reader
	inv.snapshot.Store(&Snapshot{env: inv.bareEnv()})
	inv.activity.Store(&Activity{})
	return inv
}

// Published signals, to one listener, that there is a new refresh, or something else for the observer to record.
func (inv *Inventory) Published() <-chan struct{} { return inv.published }

// publish is replace, and tells the listener.
func (inv *Inventory) publish(next *Snapshot) {
	inv.replace(next)
	signal(inv.published)
}

// replace puts a snapshot whose topics are new in the place of the last. The caller holds the lock.
func (inv *Inventory) replace(next *Snapshot) {
	var storage []cluster.Topic
	for _, entry := range next.Topics {
		if entry.Class.Kind.IsConnect() {
			storage = append(storage, entry.Topic)
		}
	}
	inv.Connect.SetStorageTopics(storage)
	inv.snapshot.Store(inv.withConnectHealth(next))
}

// describe reads topics live. When that contradicts the snapshot on whether Kafka is there, the snapshot is renewed.
func (inv *Inventory) describe(ctx context.Context, names []string) (cluster.View, error) {
	if names == nil {
		names = []string{}
	}
	view, err := inv.kafka.Describe(ctx, anyBroker, names)
	if ctx.Err() == nil && (err != nil) != inv.snapshot.Load().Stale() {
		inv.reads.request()
	}
	if err != nil {
		return view, inv.Brokers.Unavailable(err)
	}
	return view, nil
}

// lookSince describes a read of the cluster that has just ended.
func (inv *Inventory) lookSince(began time.Time, clusterID string) movement.Look {
	return movement.Look{Cluster: inv.storeCluster(clusterID), Began: began, Ended: time.Now()}
}

// addTeams matches only new names against the patterns: a name keeps its team for as long as the service runs.
func (inv *Inventory) addTeams(topics []cluster.Topic) {
	if len(inv.Config.Owners.Teams()) == 0 {
		return
	}
	known := inv.Latest()
	for i := range topics {
		if entry := known.Topic(topics[i].Name); entry != nil {
			topics[i].Team = entry.Team
		} else {
			topics[i].Team = inv.Config.Owners.TeamOf(topics[i].Name)
		}
	}
}

// addNotes fills in the teams of the view's topics, and what Postgres holds about them: their metadata, their files, and any class that it remembers.
func (inv *Inventory) addNotes(ctx context.Context, view cluster.View) error {
	topics := view.Topics
	if len(topics) == 0 {
		return nil
	}
	inv.addTeams(topics)
	ids := make([]string, len(topics))
	for i, topic := range topics {
		ids[i] = topic.ID
	}
	byID, err := inv.store.NotesOn(ctx, inv.storeCluster(view.ClusterID), ids)
	for i, topic := range topics {
		notes := byID[topic.ID]
		topics[i].Metadata = notes.Metadata
		topics[i].File = notes.File
		if notes.Class != nil {
			topics[i].Class = *notes.Class
		}
	}
	return err
}

// Absent returns those of the topics that a lookup by name says are gone. A list can leave out what ACLs hide.
func (inv *Inventory) Absent(ctx context.Context, names []string) (map[string]bool, error) {
	absent := map[string]bool{}
	if len(names) == 0 {
		return absent, nil
	}
	view, err := inv.kafka.Metadata(ctx, anyBroker, names)
	if err != nil {
		return nil, inv.Brokers.Unavailable(err)
	}
	for _, name := range names {
		_, exists := view.Topic(name)
		absent[name] = !exists && view.Unreadable[name] == nil
	}
	return absent, nil
}
