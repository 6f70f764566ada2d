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

	OpResetConnector Op = "reset_connector_offsets"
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

	ResetConnector ActionKind = "reset_connector_offsets"
)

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
)

// EventTypes lists every type of event.
var EventTypes = []EventType{
	ChangeRequested, ChangeApproved,
	Ended(Rejected), Ended(Cancelled), Ended(Superseded), Ended(Expired), Ended(Stale), Ended(Applied), Ended(Failed),
	TopicCreated, TopicUpdated, TopicDeleted, TopicPurged,
	OffsetsReset, OffsetsDeleted, GroupDeleted,
	FindingOpened, FindingResolved,
	TokenCreated, TokenRevoked,
}
