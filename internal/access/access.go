// Package access says who a caller is and what they may do. It does no I/O.
package access

import (
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/suggest"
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

// BreakGlass stands apart: it lets a person skip approvals and grace, but no block.
const BreakGlass Role = "break-glass"

var ladder = []Role{Viewer, Requester, Approver, Admin}

// ParseRole reads a role's name.
func ParseRole(name string) (Role, error) {
	var names []string
	for _, role := range append(slices.Clone(ladder), BreakGlass) {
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
}

// Identity is who a credential stands for.
type Identity struct {
	Subject string
	Groups  []string
}

// Caller is an identity with the grants that apply to it.
type Caller struct {
	Identity
	Grants []Grant
}

// Resolve picks the grants that name the identity or one of its groups.
func Resolve(who Identity, grants []Grant) Caller {
	caller := Caller{Identity: who}
	for _, grant := range grants {
		if slices.ContainsFunc(grant.To, who.is) {
			caller.Grants = append(caller.Grants, grant)
		}
	}
	return caller
}

func (who Identity) is(name string) bool {
	if group, ok := strings.CutPrefix(name, GroupPrefix); ok {
		return slices.Contains(who.Groups, group)
	}
	return name == who.Subject
}

// IsPerson reports whether the caller may stand as the second pair of eyes.
func (c Caller) IsPerson() bool { return !strings.HasPrefix(c.Subject, ServicePrefix) }

// Scope returns the topics of a cluster on which the caller has a role.
func (c Caller) Scope(role Role, cluster string) Scope {
	var scope Scope
	for _, grant := range c.Grants {
		if grant.Role.Includes(role) && grant.Clusters.Match(cluster) {
			scope.any = append(scope.any, grant.Topics)
		}
	}
	return scope
}
