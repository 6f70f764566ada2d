package change

import "time"

// Ended is the type of the event that records a change's end.
func Ended(state State) EventType { return EventType("change." + state) }

// System is the actor of what nobody asked for, such as an expiry.
const System = "service:topicgate"

// Where an event comes from.
const (
	OriginChange  = "change"
	OriginOutside = "outside"
)

// Event is an entry of the history. Its JSON is what is stored and hashed.
type Event struct {
	Position  int64         `json:"position"`
	At        time.Time     `json:"at"`
	Type      EventType     `json:"type"`
	Actor     string        `json:"actor,omitempty"`
	Cluster   string        `json:"cluster,omitempty"`
	Topics    []string      `json:"topics,omitempty"` // seeing the event takes rights on all
	Topic     string        `json:"topic,omitempty"`  // the one that it is about, where it takes rights on more
	Group     string        `json:"group,omitempty"`
	Connector *ConnectorRef `json:"connector,omitempty"`
	Origin    string        `json:"origin"`
	Summary   string        `json:"summary,omitempty"`
	Detail    string        `json:"detail,omitempty"`
	Diff      []Diff        `json:"diff,omitempty"`
	Finding   *Finding      `json:"finding,omitempty"`
	Window    *Window       `json:"window,omitempty"`

	ChangeID    string   `json:"change_id,omitempty"`
	Digest      string   `json:"digest,omitempty"`
	Risk        Risk     `json:"risk,omitempty"`
	RequestedBy string   `json:"requested_by,omitempty"`
	MintedBy    string   `json:"minted_by,omitempty"`
	Via         string   `json:"via,omitempty"`
	ApprovedBy  []string `json:"approved_by,omitempty"`
	Reason      string   `json:"reason,omitempty"`
	Overrides   []string `json:"overrides,omitempty"`
	BreakGlass  bool     `json:"break_glass,omitempty"`

	// Resource is set only where the fields above cannot name it. Read it with Ref.
	Resource *Ref `json:"resource,omitempty"`

	// Findings with one cause make one message in chat. One of their events has the Announcement, and the others
	// are Silent. An event with neither is a message of its own. Both are settled with the event, so a retry cannot regroup them.
	Announcement *Announcement `json:"announcement,omitempty"`
	Silent       bool          `json:"silent,omitempty"`

	// Resources is as in a change: a team that owns them all sees the event.
	Resources []string `json:"resources,omitempty"`
	// Awaiting is whose approvals are still missing after a request or an approval, on a change with Needs.
	Awaiting []Need `json:"awaiting,omitempty"`

	Hash string `json:"-"`
}

// Announcement is the message about findings with one cause. It names topics that the event takes no rights on, so the API never shows it.
type Announcement struct {
	Headline string   `json:"headline"` // holds no text of a user's
	Notes    []string `json:"notes,omitempty"`
	Tallies  []Tally  `json:"tallies,omitempty"` // worst first
}

// Tally counts the findings of one code and severity.
type Tally struct {
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	Count    int      `json:"count"`
	Subjects []string `json:"subjects,omitempty"` // what the first few are on
}

// Window is the time in which something happened outside.
type Window struct {
	From *time.Time `json:"from"` // nil: before the cluster was first seen
	To   time.Time  `json:"to"`
}

// Event returns an event about the change as a whole.
func (c Change) Event(kind EventType, actor, detail string) Event {
	var awaiting []Need
	if len(c.Needs) > 0 && (kind == ChangeRequested || kind == ChangeApproved) {
		awaiting = c.Awaiting()
	}
	return Event{
		Type:        kind,
		Actor:       actor,
		Cluster:     c.Cluster,
		Topics:      c.Topics,
		Origin:      OriginChange,
		Summary:     c.Summary,
		Detail:      detail,
		ChangeID:    c.ID,
		Digest:      c.Digest,
		Risk:        c.Risk,
		RequestedBy: c.RequestedBy,
		Via:         c.Via,
		MintedBy:    c.MintedBy,
		ApprovedBy:  c.ApprovedBy(),
		Reason:      c.Reason,
		Overrides:   c.Overrides,
		BreakGlass:  c.BreakGlass,
		Resources:   c.Resources,
		Awaiting:    awaiting,
	}
}
