// Package wire holds the JSON that the service publishes and accepts. Names and types here are frozen:
// fields may be added, never changed.
package wire

import "time"

// Page is part of a list.
type Page[T any] struct {
	Items []T `json:"items"`
	// Pass it as cursor for the next page; null on the last.
	NextCursor *string `json:"next_cursor"`
}

// List is part of a list that comes from a snapshot.
type List[T any] struct {
	Items []T `json:"items"`
	// Pass it as cursor for the next page; null on the last.
	NextCursor *string `json:"next_cursor"`
	Freshness
}

// Freshness says how far a list from a snapshot can be trusted.
type Freshness struct {
	// How many items match, on all pages.
	Total int       `json:"total"`
	AsOf  time.Time `json:"as_of"`
	// Kafka or the database is away, and this is what was last seen.
	Stale   bool      `json:"stale"`
	Unknown []Unknown `json:"unknown"`
}

// Unknown names a figure that could not be read, and is null for that reason.
type Unknown struct {
	Field  string `json:"field"`
	Reason string `json:"reason"`
}

// Problem is an error, as RFC 9457 describes it.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	// Stable, for programs.
	Code string `json:"code"`
	// The cause and the way out, for people.
	Detail    string    `json:"detail"`
	RequestID string    `json:"request_id"`
	Errors    []Fault   `json:"errors,omitempty"`
	Findings  []Finding `json:"findings,omitempty"`
	Change    *Change   `json:"change,omitempty"`
}

// Fault is one thing wrong with a request.
type Fault struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
	// A JSON Pointer into the body.
	Pointer string `json:"pointer,omitempty"`
	// The name of a query parameter or header.
	Parameter string `json:"parameter,omitempty"`
	Line      int    `json:"line,omitempty"`
}

// Me is the caller.
type Me struct {
	Subject string   `json:"subject"`
	Groups  []string `json:"groups"`
	Grants  []Grant  `json:"grants"`
	// The portal or plugin that acts for you.
	Via *string `json:"via"`
	// Who minted the token. Its rights are also bounded by theirs, as those of a call through a portal are by the portal's.
	MintedBy *string `json:"minted_by"`
	// This credential is a person's own, as approving takes.
	Personal bool `json:"personal"`
	// It is personal, and has the approver role somewhere. The changes that it may approve are those of awaiting=me.
	CanApprove bool `json:"can_approve"`
}

// Grant is a role on the clusters and topics that its patterns match.
type Grant struct {
	Role     string   `json:"role"`
	Clusters []string `json:"clusters"`
	Topics   []string `json:"topics"`
	// For a grant that comes from a team: its name, and the other things that it owns.
	Team           string   `json:"team,omitempty"`
	ConsumerGroups []string `json:"consumer_groups,omitempty"`
	Connectors     []string `json:"connectors,omitempty"`
}

// Health answers a probe.
type Health struct {
	Status string `json:"status"`
}
