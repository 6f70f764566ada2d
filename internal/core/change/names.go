package change

// The names in this file are stored and published, so none is ever renamed or removed.

// PlanVersion is the newest format of plan that this release understands. It leaves newer plans alone.
const PlanVersion = 2

// ResourceType is a type of thing that a change can write.
type ResourceType string

// The types of resource.
const (
	TopicResource     ResourceType = "topic"
	GroupResource     ResourceType = "group"
	ConnectorResource ResourceType = "connector"
	// StorageResource is the records of one of Connect's storage topics. It has the topic's name.
	StorageResource        ResourceType = "storage"
	ConnectClusterResource ResourceType = "connect_cluster"
	// BrokerResource has the broker's id as its name.
	BrokerResource ResourceType = "broker"
	// TransactionResource is an open transaction in one partition.
	TransactionResource ResourceType = "transaction"
	// ACLResource is the entries of one principal, whose name it has.
	ACLResource ResourceType = "acl"
	// TeamResource is a team of the config. Findings can be on one, but no change writes it.
	TeamResource ResourceType = "team"
)

// Op is the kind of an operation.
type Op string

// The operations.
const (
	OpCreate Op = "create"
	OpUpdate Op = "update"
	OpEnsure Op = "ensure"
	OpDelete Op = "delete"
	OpPurge  Op = "purge"

	OpResetOffsets  Op = "reset_offsets"
	OpDeleteOffsets Op = "delete_offsets"
	OpDeleteGroup   Op = "delete_group"

	OpResetConnector   Op = "reset_connector_offsets"
	OpPauseConnector   Op = "pause_connector"
	OpResumeConnector  Op = "resume_connector"
	OpStopConnector    Op = "stop_connector"
	OpRestartConnector Op = "restart_connector"
	OpImportOffsets    Op = "import_offsets"

	OpRebuildStorage Op = "rebuild_storage"
	OpRestoreStorage Op = "restore_storage"

	OpDrainBrokers Op = "drain_brokers"
	OpRebalance    Op = "rebalance"
	OpMoveReplicas Op = "move_replicas"
	OpElectLeaders Op = "elect_leaders"

	OpAbortTransaction Op = "abort_transaction"

	OpGrant     Op = "grant"
	OpRevoke    Op = "revoke"
	OpCreateACL Op = "create_acl"
	OpDeleteACL Op = "delete_acl"
)

// ActionKind is the kind of a primitive action.
type ActionKind string

// The actions.
const (
	Create        ActionKind = "create"
	SetConfigs    ActionKind = "set_configs"
	AddPartitions ActionKind = "add_partitions"
	SetMetadata   ActionKind = "set_metadata"
	Delete        ActionKind = "delete"
	Reassign      ActionKind = "reassign"
	DeleteRecords ActionKind = "delete_records"

	CommitOffsets ActionKind = "commit_offsets"
	DeleteOffsets ActionKind = "delete_offsets"
	DeleteGroup   ActionKind = "delete_group"

	ResetConnector      ActionKind = "reset_connector_offsets"
	PauseConnector      ActionKind = "pause_connector"
	ResumeConnector     ActionKind = "resume_connector"
	StopConnector       ActionKind = "stop_connector"
	RestartConnector    ActionKind = "restart_connector"
	ImportOffsets       ActionKind = "import_offsets"
	RemoveSourceOffsets ActionKind = "remove_source_offsets"

	RebuildOffsets ActionKind = "rebuild_offsets"
	CopyConfigs    ActionKind = "copy_configs"
	EmptyStatuses  ActionKind = "empty_statuses"
	RestoreStorage ActionKind = "restore_storage"

	MoveReplicas ActionKind = "move_replicas"
	CheckDrained ActionKind = "check_drained"
	ElectLeaders ActionKind = "elect_leaders"

	AbortTransaction ActionKind = "abort_transaction"

	Grant     ActionKind = "grant"
	Revoke    ActionKind = "revoke"
	CreateACL ActionKind = "create_acl"
	DeleteACL ActionKind = "delete_acl"
)

// MovesReplicas reports whether actions of the kind put partitions on other brokers.
func (k ActionKind) MovesReplicas() bool { return k == Reassign || k == MoveReplicas }

// EventType says what happened.
type EventType string

// The types of event. A change that ends gives "change." and its state.
const (
	ChangeRequested EventType = "change.requested"
	ChangeApproved  EventType = "change.approved"
	TopicCreated    EventType = "topic.created"
	TopicUpdated    EventType = "topic.updated"
	TopicDeleted    EventType = "topic.deleted"
	TopicPurged     EventType = "topic.purged"
	OffsetsReset    EventType = "offsets.reset"
	OffsetsDeleted  EventType = "offsets.deleted"
	GroupDeleted    EventType = "group.deleted"
	TokenCreated    EventType = "token.created"
	TokenRevoked    EventType = "token.revoked"
	FindingOpened   EventType = "finding.opened"
	FindingResolved EventType = "finding.resolved"

	ConnectorPaused    EventType = "connector.paused"
	ConnectorResumed   EventType = "connector.resumed"
	ConnectorStopped   EventType = "connector.stopped"
	ConnectorRestarted EventType = "connector.restarted"
	OffsetsImported    EventType = "offsets.imported"
	StorageRebuilt     EventType = "storage.rebuilt"
	StorageRestored    EventType = "storage.restored"

	BrokerDrained      EventType = "broker.drained"
	LeadersElected     EventType = "topic.leaders_elected"
	TransactionAborted EventType = "transaction.aborted"

	AccessGranted EventType = "access.granted"
	AccessRevoked EventType = "access.revoked"
	ACLCreated    EventType = "acl.created"
	ACLDeleted    EventType = "acl.deleted"
)

// EventTypes lists every type of event.
var EventTypes = []EventType{
	ChangeRequested, ChangeApproved,
	Ended(Rejected), Ended(Cancelled), Ended(Superseded), Ended(Expired), Ended(Stale), Ended(Applied), Ended(Failed),
	TopicCreated, TopicUpdated, TopicDeleted, TopicPurged,
	OffsetsReset, OffsetsDeleted, OffsetsImported, GroupDeleted,
	ConnectorPaused, ConnectorResumed, ConnectorStopped, ConnectorRestarted,
	StorageRebuilt, StorageRestored,
	BrokerDrained, LeadersElected, TransactionAborted,
	AccessGranted, AccessRevoked, ACLCreated, ACLDeleted,
	FindingOpened, FindingResolved,
	TokenCreated, TokenRevoked,
}
