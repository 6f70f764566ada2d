package change

import (
	"reflect"

	"github.com/topicgate/topicgate/internal/core/acl"
)

// FieldACL is the field of a diff that holds an entry.
const FieldACL = "acl"

// Access holds the fields that only the operations on ACLs have. A grant's topic, group and Connect cluster are the operation's.
type Access struct {
	Principal       string      `json:"principal,omitempty"`
	Host            string      `json:"host,omitempty"`
	As              acl.Purpose `json:"as,omitempty"`
	TransactionalID string      `json:"transactional_id,omitempty"`
	Application     string      `json:"application,omitempty"`
	Reads           []string    `json:"reads,omitempty"`
	Writes          []string    `json:"writes,omitempty"`
	ExactlyOnce     bool        `json:"exactly_once,omitempty"`
	ACL             *acl.Entry  `json:"acl,omitempty"`
}

// OrNil returns the fields for an operation, which has none unless one is set.
func (a Access) OrNil() *Access {
	if reflect.ValueOf(a).IsZero() {
		return nil
	}
	return &a
}

// Grant returns what a grant or a revoke is about.
func (op Operation) Grant() acl.Grant {
	grant := acl.Grant{Topic: op.Topic, Group: op.Group, ConnectCluster: op.ConnectCluster}
	if a := op.Access; a != nil {
		grant.Principal = a.Principal
		grant.Host = a.Host
		grant.As = a.As
		grant.TransactionalID = a.TransactionalID
		grant.Application = a.Application
		grant.Reads = a.Reads
		grant.Writes = a.Writes
		grant.ExactlyOnce = a.ExactlyOnce
	}
	return grant
}

// GrantOperation is the reverse of Operation.Grant.
func GrantOperation(kind Op, grant acl.Grant) Operation {
	return Operation{
		Op:             kind,
		Topic:          grant.Topic,
		Group:          grant.Group,
		ConnectCluster: grant.ConnectCluster,
		Access: &Access{
			Principal:       grant.Principal,
			Host:            grant.Host,
			As:              grant.As,
			TransactionalID: grant.TransactionalID,
			Application:     grant.Application,
			Reads:           grant.Reads,
			Writes:          grant.Writes,
			ExactlyOnce:     grant.ExactlyOnce,
		},
	}
}

// EntryOperation returns a create_acl or a delete_acl.
func EntryOperation(kind Op, entry acl.Entry) Operation {
	return Operation{Op: kind, Access: &Access{ACL: &entry}}
}

// PrincipalRef names the entries of a principal.
func PrincipalRef(principal string) Ref { return Ref{Type: ACLResource, Name: principal} }

// EntryDiff shows that an entry is created, or else deleted.
func EntryDiff(entry acl.Entry, created bool) Diff {
	if created {
		return Diff{Field: FieldACL, After: new(entry.String())}
	}
	return Diff{Field: FieldACL, Before: new(entry.String())}
}
