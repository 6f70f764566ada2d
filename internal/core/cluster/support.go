package cluster

// Controller is the kind of controller that a cluster has, as far as its brokers show.
type Controller int

// The kinds of controller.
const (
	UnknownController Controller = iota // as on a managed service that hides it
	RecentController                    // of Kafka 3.3 or later, and of a kind that is hidden
	ZooKeeper
	EarlyKRaft // older than Kafka 3.3
	KRaft
)

// IsKRaft reports whether the cluster is known to run without ZooKeeper.
func (c Controller) IsKRaft() bool { return c == KRaft || c == EarlyKRaft }

// Ability is one kind of write, in words that follow "cannot".
type Ability string

// The abilities that changes take.
const (
	CreateTopics  Ability = "create topics"
	EditConfigs   Ability = "change topics' configs"
	AddPartitions Ability = "add partitions"
	MoveReplicas  Ability = "move replicas"
	ThrottleMoves Ability = "throttle moves of replicas"
	ElectLeaders  Ability = "elect leaders"
	CommitOffsets Ability = "reset groups' offsets"
	DeleteOffsets Ability = "delete groups' offsets"
	DeleteGroups  Ability = "delete groups"
	PurgeRecords  Ability = "purge records"
	WriteRecords  Ability = "write records"
	DeleteTopics  Ability = "delete topics"

	AbortTransactions Ability = "abort transactions"
	ChangeACLs        Ability = "change ACLs"
)

// Support is what a cluster can do, whatever its ACLs. The zero value lacks nothing.
type Support struct {
	Controller Controller
	Lacks      map[Ability]string // the cause and the way out
}
