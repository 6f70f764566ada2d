package change

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// State is where a change stands.
type State string

// The states. Planned and Unchanged answer a request but are never stored.
const (
	Planned    State = "planned"
	Unchanged  State = "unchanged"
	Pending    State = "pending"
	Approved   State = "approved"
	Applying   State = "applying"
	Applied    State = "applied"
	Rejected   State = "rejected"
	Cancelled  State = "cancelled"
	Superseded State = "superseded"
	Expired    State = "expired"
	Stale      State = "stale"
	Failed     State = "failed"
)

// StoredStates lists the states that a stored change can have.
var StoredStates = []State{Pending, Approved, Applying, Applied, Rejected, Cancelled, Superseded, Expired, Stale, Failed}

// Open reports whether the change has yet to end.
func (s State) Open() bool { return s.Waiting() || s == Applying }

// Waiting reports whether the change is open and has written nothing.
func (s State) Waiting() bool { return s == Pending || s == Approved }

// ExpiryDetail explains an expired change.
const ExpiryDetail = "it was not applied in time; nothing was written, so ask again if it is still wanted"

// WaitingDetail begins the detail of an open change that cannot go on now.
const WaitingDetail = "waiting: "

// StaleDetail explains a stale change.
func StaleDetail(reason string) string {
	return reason + ". Nothing was written; ask again to get a plan for the cluster as it is now"
}

// Change is a plan with its request, its approvals and its progress.
type Change struct {
	ID                string
	Cluster           string
	State             State
	Summary           string
	RequestedBy       string
	MintedBy          string // who minted the token that asked; they count as its requester too
	Via               string
	Reason            string
	Source            string
	Overrides         []string
	BreakGlass        bool
	Digest            string
	Risk              Risk
	ApprovalsRequired int
	Approvals         []Approval
	Topics            []string // those that it affects or has findings on: seeing or approving it takes rights on all
	Findings          []Finding
	Detail            string
	CreatedAt         time.Time
	ExpiresAt         time.Time
	Cancellation      *Cancellation // asked for after the first write
	NotBefore         *time.Time

	// Resources is set if it writes a group or a connector. It lists all that it writes, as Ref.Right does,
	// and a team that owns them all needs no rights on Topics.
	Resources []string
	// Needs is whose approvals it takes, if it writes something of a team's. Read it with Needed.
	Needs []Need

	// Allowed is what the caller for whom the change was read may do with it now. It is not stored.
	Allowed []Decision
	// Approving is what that caller's approval would do to a pending change. Lists leave it out, and it is not stored.
	Approving *Approving

	// Listing is set on a change that has just been planned from a manifest with a source. It is stored apart.
	Listing *Listing
	// Notes are findings for the reply to that request alone. They are not stored.
	Notes []Finding

	// Lists leave these out, apart from the plan's version.
	Plan  Plan
	Steps []Step // one for each of the plan's actions
}

// Decision is something that a caller can do with an open change.
type Decision string

// The decisions. Each is also the last part of its route.
const (
	Approve Decision = "approve"
	Reject  Decision = "reject"
	Cancel  Decision = "cancel"
	Abandon Decision = "abandon"
)

// Approving is what one caller's approval would do.
type Approving struct {
	Refusal string // why they cannot approve; empty if they can
	Applies bool   // it is the last approval that the change needs
	// Grace is how long the change waits after its last approval.
	Grace time.Duration
}

// Approval is one person's consent to a plan.
type Approval struct {
	By      string    `json:"by"`
	At      time.Time `json:"at"`
	Comment string    `json:"comment"`
	// For names whom the approver spoke for, on a change with Needs: teams, and Platform.
	For []string `json:"for,omitempty"`
}

// Cancellation is a request to stop a change that has begun.
type Cancellation struct {
	Approval
	// Abandon ends it even if a step under way cannot be settled, or what that has borrowed cannot be put back.
	Abandon  bool   `json:"abandon,omitempty"`
	Via      string `json:"via,omitempty"`
	MintedBy string `json:"minted_by,omitempty"`
}

// ByWhom words a person's decision, such as "cancelled by bob: wrong cluster".
func ByWhom(verb, subject, comment string) string {
	return strings.TrimSuffix(verb+" by "+subject+": "+comment, ": ")
}

// ApprovedBy lists who has approved.
func (c Change) ApprovedBy() []string {
	names := make([]string, len(c.Approvals))
	for i, approval := range c.Approvals {
		names[i] = approval.By
	}
	return names
}

// StepState is where one action stands.
type StepState string

// The states of a step. One that is applying has an intent: its write may have been sent.
const (
	StepPending   StepState = "pending"
	StepApplying  StepState = "applying"
	StepApplied   StepState = "applied"
	StepFailed    StepState = "failed"
	StepCancelled StepState = "cancelled"
	StepSkipped   StepState = "skipped"
)

// Step is the progress of one action.
type Step struct {
	Index int
	State StepState
	Tries int // how often its write was sent
	Error string
	Saved *Saved
}

// Saved is what a step has read or done that a successor could not find out again.
type Saved struct {
	// Of a connector's reset.
	ConnectorState string                    `json:"connector_state,omitempty"`
	Offsets        []cluster.ConnectorOffset `json:"offsets,omitempty"` // those before the reset
	// Of a move: how many partitions have arrived, the entries that it adds to the topic's throttled
	// replicas by config key and, on the first step of a batch, the brokers' rates that it changes.
	Moved     int                 `json:"moved,omitempty"`
	Throttled map[string][]string `json:"throttled,omitempty"`
	Rates     []RateChange        `json:"rates,omitempty"`
	// Target is the offsets that a reset sends, if retention has passed those of its plan.
	Target Fields `json:"target,omitempty"`
	// Sent says that a reset may have been sent, or that Kafka has accepted a move.
	Sent bool `json:"sent,omitempty"`
	// Unconfirmed says that a connector's reset got no clear answer, so it may have taken effect even if it fails.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Outcome is known before the step ends: what it has borrowed must be put back first.
	Outcome StepState `json:"outcome,omitempty"`
	// State is whatever else a step saves. Only that step knows its shape.
	State json.RawMessage `json:"state,omitempty"`
	// Window is for a move that starts its partitions a few at a time.
	Window *MoveWindow `json:"window,omitempty"`
}

// MoveWindow is how far a topic's move has come.
type MoveWindow struct {
	// Started lists the partitions whose moves Kafka has accepted, and Arrived those that are at their target.
	Started []int32 `json:"started,omitempty"`
	Arrived []int32 `json:"arrived,omitempty"`
	// Bytes is all that the move copies, as last measured, and Copied the part of it that is done.
	Bytes  int64 `json:"bytes"`
	Copied int64 `json:"copied"`
}

// RateChange is a broker's throttle rates before a move and during it.
type RateChange struct {
	Broker int32         `json:"broker"`
	Before cluster.Rates `json:"before"`
	During cluster.Rates `json:"during"`
}

// NewSteps returns the steps of a plan that has not begun.
func NewSteps(p Plan) []Step {
	steps := make([]Step, len(p.Actions))
	for i := range steps {
		steps[i] = Step{Index: i, State: StepPending}
	}
	return steps
}

// ActionsIn returns the actions whose steps are in one of the states.
func (c Change) ActionsIn(states ...StepState) []Action {
	var actions []Action
	for _, step := range c.Steps {
		if slices.Contains(states, step.State) {
			actions = append(actions, c.Plan.Actions[step.Index])
		}
	}
	return actions
}
