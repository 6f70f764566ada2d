package wire

import "time"

// ChangeSummary is a change in a list.
type ChangeSummary struct {
	// Null for a dry run and for a request that changes nothing: neither is stored.
	ID  *string `json:"id"`
	URL *string `json:"url"`
	// Where people see the change: the config's change_link, or else its page in the console. Null with neither.
	Link    *string `json:"link"`
	Cluster string  `json:"cluster"`
	// planned, unchanged, pending, approved, applying, applied, rejected, cancelled, superseded, expired, stale or failed.
	State       string  `json:"state"`
	Summary     string  `json:"summary"`
	RequestedBy string  `json:"requested_by"`
	Via         *string `json:"via"`
	// Who minted the token that asked. They cannot approve it either.
	MintedBy   *string  `json:"minted_by"`
	Reason     string   `json:"reason"`
	Source     *string  `json:"source"`
	Override   []string `json:"override"`
	BreakGlass bool     `json:"break_glass"`
	// Names the plan. An approval must repeat it.
	Digest string `json:"digest"`
	Risk   string `json:"risk" enums:"low,medium,high"`
	// The fewest people who must approve. Where teams are involved it can take more: see awaiting.
	ApprovalsRequired int        `json:"approvals_required"`
	Approvals         []Approval `json:"approvals"`
	// Whose approvals are missing. Empty unless the change is pending, or a dry run.
	Awaiting []Awaited `json:"awaiting"`
	// What you may do with it now, of approve, reject, cancel and abandon.
	Allowed  []string  `json:"allowed"`
	Findings []Finding `json:"findings"`
	// Why the change ended as it did, or what it is waiting for.
	Detail    *string    `json:"detail"`
	CreatedAt time.Time  `json:"created_at"`
	ExpiresAt *time.Time `json:"expires_at"`
	NotBefore *time.Time `json:"not_before"`
}

// Change is a plan with its approvals and progress.
type Change struct {
	ChangeSummary
	Operations []Operation `json:"operations"`
	// Operations that reverse what can be reversed. Posting them is a new change.
	Undo  []Operation `json:"undo"`
	Steps []Step      `json:"steps"`
	// For a drain, a rebalance or move_replicas: what it does to the brokers, and how far it has come in all.
	Forecast *Forecast `json:"forecast,omitempty"`
	Progress *Progress `json:"progress,omitempty"`
	// What an approval of yours would do. Left out unless the change is pending.
	YourApproval *YourApproval `json:"your_approval,omitempty"`
	// Pass it as cursor for more steps, operations, undo and findings; null on the last page, and when the change is whole.
	NextCursor *string `json:"next_cursor"`
}

// YourApproval is what the caller's approval would do to a pending change.
type YourApproval struct {
	// Why you cannot approve; null if you can.
	Refusal *string `json:"refusal"`
	// Yours is the last approval that the change needs.
	Applies bool `json:"applies"`
	// How long the change waits after its last approval, by the cluster's delete_grace.
	GraceSeconds int64 `json:"grace_seconds"`
}

// Approval is one person's consent.
type Approval struct {
	By      string    `json:"by"`
	At      time.Time `json:"at"`
	Comment string    `json:"comment"`
}

// Awaited is approvals that a change still needs. Someone who is an approver of several entries gives one to each.
type Awaited struct {
	// The team whose approvers must give them; null for approvers by auth.grants.
	Team  *string `json:"team"`
	Count int     `json:"count"`
	// An approver by auth.grants can give them in the team's place.
	OrPlatform bool `json:"or_platform,omitempty"`
}

// Step is one write of a change.
type Step struct {
	Action string `json:"action"`
	// What it does, in one line for people.
	Summary string `json:"summary"`
	// What it writes.
	Resource Resource `json:"resource"`
	Topic    *string  `json:"topic"`
	GroupOrConnector
	// pending, applying, applied, failed, cancelled or skipped.
	State    string    `json:"state"`
	Risk     string    `json:"risk" enums:"low,medium,high"`
	Progress *Progress `json:"progress"`
	Error    *string   `json:"error"`
	Diff     []Diff    `json:"diff"`
	Stake    *Stake    `json:"stake,omitempty"`
	// The topics that it bears on besides, such as those of a group or a grant. Prefixes are left out.
	OtherTopics []string `json:"other_topics,omitempty"`
	// The change's undo cannot reverse it.
	NoUndo bool `json:"no_undo,omitempty"`
	// It costs records that nothing can bring back: a delete, a purge, an abort, compaction, a cut in retention, or a rebuild in place.
	LosesData bool `json:"loses_data,omitempty"`
}

// Resource names one thing that a change can write.
type Resource struct {
	// Such as topic, group, connector, broker or transaction. More may be added.
	Type string `json:"type"`
	Name string `json:"name"`
	// A connector's Connect cluster.
	Parent *string `json:"parent"`
}

// GroupOrConnector names the group or the connector that something is about, as Resource does too.
type GroupOrConnector struct {
	Group          string `json:"group,omitempty"`
	ConnectCluster string `json:"connect_cluster,omitempty"`
	Connector      string `json:"connector,omitempty"`
}

// Stake is what a step would cost, as estimated when it was planned.
type Stake struct {
	// Records that are delivered again.
	Replayed *int64 `json:"replayed,omitempty"`
	// Records that are never delivered.
	Skipped *int64 `json:"skipped,omitempty"`
	// What readers lose, of one copy, or what a move copies. Left out for a tiered topic, whose size Kafka does not tell.
	Bytes        *int64     `json:"bytes,omitempty"`
	Records      *int64     `json:"records,omitempty"`
	LastWrite    *time.Time `json:"last_write,omitempty"`
	Groups       []string   `json:"consumer_groups,omitempty"`
	Connectors   []string   `json:"connectors,omitempty"`
	Applications []string   `json:"applications,omitempty"`
	// What leaves the brokers' disks, over all replicas. Left out when unknown.
	FreedBytes *int64 `json:"freed_bytes,omitempty"`
	// All that the topic takes on those disks.
	DiskBytes *int64 `json:"disk_bytes,omitempty"`
	// Kafka deletes whole segments, so freed_bytes is often only a lower bound (at_least), or one for records of even size (estimate).
	FreedPrecision string `json:"freed_precision,omitempty" enums:"exact,at_least,estimate"`
	// Who can read, write or delete the topic, those that can write first.
	Principals []PrincipalUse `json:"principals,omitempty"`
	// Why there may be others.
	PrincipalsUnknown string `json:"principals_unknown,omitempty"`
}

// Progress counts the partitions of a move that have arrived.
type Progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
	// How much is copied, of all that is to be. A change of replication_factor has neither.
	BytesDone  *int64 `json:"bytes_done,omitempty"`
	BytesTotal *int64 `json:"bytes_total,omitempty"`
}

// Diff is the change of one field.
type Diff struct {
	Field string `json:"field"`
	// For a config, the value in force.
	Before *string `json:"before"`
	// Null when the field is removed.
	After *string `json:"after"`
	// The value that a config had without an override, or has once its override is removed.
	Inherited *string `json:"inherited,omitempty"`
}

// Event is an entry of the history.
type Event struct {
	Position int64     `json:"position"`
	At       time.Time `json:"at"`
	Type     string    `json:"type"`
	Actor    *string   `json:"actor"`
	// The portal and the minter behind a change's requester, or behind whoever stopped it or revoked a token.
	Via      *string `json:"via"`
	MintedBy *string `json:"minted_by"`
	Cluster  *string `json:"cluster"`
	// Null when the event concerns several topics, or none.
	Topic *string `json:"topic"`
	// Null for an event about a whole change, a whole cluster or a token.
	Resource *Resource `json:"resource"`
	GroupOrConnector
	ChangeID *string `json:"change_id"`
	Origin   string  `json:"origin"`
	Summary  string  `json:"summary"`
	// An approver's comment, or why a change ended.
	Detail  *string  `json:"detail"`
	Diff    []Diff   `json:"diff"`
	Finding *Finding `json:"finding,omitempty"`
	// When something that was done outside happened.
	Window *Window `json:"window,omitempty"`
	Hash   string  `json:"hash"`
	*Cause
}

// Window is a span of time.
type Window struct {
	// Null if it may have been before the cluster was first seen.
	From *time.Time `json:"from"`
	To   time.Time  `json:"to"`
}

// Cause is the change behind an event.
type Cause struct {
	RequestedBy string   `json:"requested_by"`
	ApprovedBy  []string `json:"approved_by"`
	Reason      string   `json:"reason"`
	Override    []string `json:"override"`
	BreakGlass  bool     `json:"break_glass"`
	Digest      string   `json:"digest"`
	Risk        string   `json:"risk"`
	// Whose approvals were missing after a request or an approval, if the change involves a team.
	Awaiting []Awaited `json:"awaiting,omitempty"`
}
