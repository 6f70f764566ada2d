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

	Hash string `json:"-"`
}

// Window is the time in which something happened outside.
type Window struct {
	From *time.Time `json:"from"` // nil: before the cluster was first seen
	To   time.Time  `json:"to"`
}

// Event returns an event about the change as a whole.
func (c Change) Event(kind EventType, actor, detail string) Event {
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
	}
}
