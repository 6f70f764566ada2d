// Package access says who a caller is and what they may do. It does no I/O.
package access

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/text/suggest"
)

// Role is a set of rights.
type Role string

// Each of these roles includes those before it.
const (
	Viewer    Role = "viewer"
	Requester Role = "requester"
	Approver  Role = "approver"
	Admin     Role = "admin"
)

// These roles stand apart.
const (
	// BreakGlass lets a person skip approvals and grace, but no block.
	BreakGlass Role = "break-glass"
	// Delegate lets a portal act on behalf of a person.
	Delegate Role = "delegate"
)

var ladder = []Role{Viewer, Requester, Approver, Admin}

// ParseRole reads a role's name.
func ParseRole(name string) (Role, error) {
	var names []string
	for _, role := range append(slices.Clone(ladder), Delegate, BreakGlass) {
		if name == string(role) {
			return role, nil
		}
		names = append(names, string(role))
	}
	return "", fmt.Errorf("there is no role %q; %s", name, suggest.Hint(name, names))
}

// Includes reports whether the role has all the rights of the other.
func (r Role) Includes(other Role) bool {
	rank := slices.Index(ladder, other)
	return r == other || rank >= 0 && slices.Index(ladder, r) >= rank
}

// Prefixes of names in grants and subjects.
const (
	GroupPrefix   = "group:"
	ServicePrefix = "service:"
)

// Grant gives a role to subjects and groups, on the clusters and topics that its patterns match.
type Grant struct {
	To       []string // subjects, and groups as "group:NAME"
	Role     Role
	Clusters Patterns
	Topics   Patterns
	// Team is set for a grant that is compiled from one. It then also reaches that team's groups and connectors.
	Team *Team `json:"-"`
}
