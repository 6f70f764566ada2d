package acl

import (
	"errors"
	"slices"
)

// ErrNoAuthorizer is matched by the error of reading the entries of a cluster that enforces none.
var ErrNoAuthorizer = errors.New("the brokers have no authorizer, so every client may do everything")

// Settings is what an operator declares of a cluster's authorizer, because Kafka reveals none of it.
type Settings struct {
	// SuperUsers is nil if they are undeclared, and empty if there are none.
	SuperUsers []string
	// AllowEveryone is allow.everyone.if.no.acl.found; nil if it is undeclared.
	AllowEveryone *bool
	// Principal is Topicgate's own; empty if it is undeclared.
	Principal string
	// Brokers holds the principals of the brokers and the controllers; none if they are undeclared.
	Brokers []string
}

// IsDeclared reports whether the config gives any of the settings.
func (s Settings) IsDeclared() bool {
	return s.Principal != "" || s.AllowEveryone != nil || len(s.SuperUsers)+len(s.Brokers) > 0
}

// IsSuper reports whether the principal may do everything, whatever the entries say.
func (s Settings) IsSuper(principal string) bool { return slices.Contains(s.SuperUsers, principal) }

// MayBeOpen reports whether a resource without entries is open to everyone, or is not known to be closed.
func (s Settings) MayBeOpen() bool { return s.AllowEveryone == nil || *s.AllowEveryone }

// Client is who asks. The principal Everyone, and the host Any, stand for one that no entry names.
type Client struct{ Principal, Host string }

// Matches reports whether the entry is about the client.
func (e Entry) Matches(client Client) bool {
	return (e.Principal == client.Principal || e.Principal == Everyone) && (e.Host == client.Host || e.Host == Any)
}

// Decides reports whether the entry has a say on the operation. An ALLOW implies describing, and a DENY implies nothing.
func (e Entry) Decides(operation Operation) bool {
	switch {
	case e.Operation == operation || e.Operation == All:
		return true
	case e.Permission == Deny:
		return false
	case operation == Describe:
		return slices.Contains([]Operation{Read, Write, Delete, Alter}, e.Operation)
	}
	return operation == DescribeConfigs && e.Operation == AlterConfigs
}

// Allowed lists what the client may do on a type of resource, given the entries that cover it.
// Kafka goes by this order alone, and never by which entry is the more specific: a super user, any DENY, any ALLOW, the default.
//
// It is false if the answer rests on a default that is undeclared. The list is then what an open resource would allow.
func (s Settings) Allowed(client Client, kind ResourceType, covering []Entry) (operations []Operation, known bool) {
	switch {
	case s.IsSuper(client.Principal):
		return slices.Clone(operationsOn[kind]), true
	case len(covering) == 0 && s.MayBeOpen():
		return slices.Clone(operationsOn[kind]), s.AllowEveryone != nil
	}
	for _, operation := range operationsOn[kind] {
		says := func(permission Permission) bool {
			return slices.ContainsFunc(covering, func(e Entry) bool {
				return e.Permission == permission && e.Matches(client) && e.Decides(operation)
			})
		}
		if says(Allow) && !says(Deny) {
			operations = append(operations, operation)
		}
	}
	return operations, true
}
