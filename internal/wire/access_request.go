package wire

import (
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
)

// AccessFields is what grant and revoke take, beside topic, group and connect_cluster. A name that ends in * is a prefix.
type AccessFields struct {
	// With its type, such as User:billing.
	Principal string `json:"principal,omitempty"`
	// One IP address. Left out, or *, for any.
	Host string `json:"host,omitempty"`
	// producer (with topic), consumer (topic and group), streams (application, reads and writes) or connect-worker (connect_cluster).
	As string `json:"as,omitempty"`
	// For a producer that uses transactions.
	TransactionalID string `json:"transactional_id,omitempty"`
	// A Streams application's application.id.
	Application string `json:"application,omitempty"`
	// The topics that a Streams application reads, and those that it writes. Its internal topics need not be listed.
	Reads  []string `json:"reads,omitempty"`
	Writes []string `json:"writes,omitempty"`
	// For a Streams application or a Connect worker that runs exactly once, and so uses transactions.
	ExactlyOnce bool `json:"exactly_once,omitempty"`
}

// ACL is one of Kafka's entries. All but name and principal is in lower case.
type ACL struct {
	// topic, group, cluster, transactional_id, delegation_token or user.
	ResourceType string `json:"resource_type"`
	Name         string `json:"name"`
	// literal or prefixed.
	Pattern   string `json:"pattern"`
	Principal string `json:"principal"`
	Host      string `json:"host"`
	// Such as read, write, describe_configs or all.
	Operation string `json:"operation"`
	// allow or deny.
	Permission string `json:"permission"`
	// In a list of ACLs, true if a grant created the entry, so that its revoke removes it. A request ignores it.
	MadeByGrant bool `json:"made_by_grant,omitempty"`
}

// FromACL publishes an entry in the form in which delete_acl takes it.
func FromACL(e acl.Entry) ACL {
	return ACL{
		ResourceType: string(e.Type),
		Name:         e.Name,
		Pattern:      string(e.Pattern),
		Principal:    e.Principal,
		Host:         e.Host,
		Operation:    string(e.Operation),
		Permission:   string(e.Permission),
	}
}

func (a ACL) core() acl.Entry {
	return acl.Entry{
		Resource:   acl.Resource{Type: acl.ResourceType(a.ResourceType), Name: a.Name, Pattern: acl.Pattern(a.Pattern)},
		Principal:  a.Principal,
		Host:       a.Host,
		Operation:  acl.Operation(a.Operation),
		Permission: acl.Permission(a.Permission),
	}
}

func (op *Operation) setAccess(a *change.Access) {
	if a == nil {
		return
	}
	op.AccessFields = AccessFields{
		Principal:       a.Principal,
		Host:            a.Host,
		As:              string(a.As),
		TransactionalID: a.TransactionalID,
		Application:     a.Application,
		Reads:           a.Reads,
		Writes:          a.Writes,
		ExactlyOnce:     a.ExactlyOnce,
	}
	if a.ACL != nil {
		op.ACL = new(FromACL(*a.ACL))
	}
}

func (op Operation) access() *change.Access {
	a := change.Access{
		Principal:       op.Principal,
		Host:            op.Host,
		As:              acl.Purpose(op.As),
		TransactionalID: op.TransactionalID,
		Application:     op.Application,
		Reads:           op.Reads,
		Writes:          op.Writes,
		ExactlyOnce:     op.ExactlyOnce,
	}
	if op.ACL != nil {
		a.ACL = new(op.ACL.core())
	}
	return a.OrNil()
}
