package wire

import (
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Access is what Kafka allows one principal on a topic.
type Access struct {
	// User:* stands for every principal that has no item of its own.
	Principal string `json:"principal"`
	// An address, or * for any that has no item of its own.
	Host string `json:"host"`
	// Such as read, write, delete and describe. Empty if a DENY takes them all.
	Operations []string `json:"operations"`
	// Why: its entries, being a super user, the open default of a topic without entries, or brokers that have no authorizer.
	Basis string `json:"basis" enums:"entries,super_user,default,no_authorizer"`
	// The entries that allow or deny it something.
	Entries []ACL `json:"entries"`
}

// PrincipalUse is a principal that can read, write or delete a topic.
type PrincipalUse struct {
	Principal string `json:"principal"`
	Host      string `json:"host"`
	// Those of read, write and delete that it has.
	Operations []string `json:"operations"`
}

// AccessGrant is a grant that has been applied. With "op": "revoke" added, it is the operation that takes it back.
type AccessGrant struct {
	AccessFields
	Topic          string `json:"topic,omitempty"`
	Group          string `json:"group,omitempty"`
	ConnectCluster string `json:"connect_cluster,omitempty"`
}

// FromAccess publishes a client's access.
func FromAccess(a acl.Access) Access {
	return Access{
		Principal:  a.Principal,
		Host:       a.Host,
		Operations: Each(a.Operations, func(operation acl.Operation) string { return string(operation) }),
		Basis:      string(a.Basis),
		Entries:    Each(a.Entries, FromACL),
	}
}

// FromPrincipalUse publishes a principal that can use a topic.
func FromPrincipalUse(use cluster.PrincipalUse) PrincipalUse { return PrincipalUse(use) }

// FromGranted publishes a recorded grant.
func FromGranted(granted acl.Granted) AccessGrant {
	op := FromOperation(change.GrantOperation(change.OpGrant, granted.Grant))
	return AccessGrant{AccessFields: op.AccessFields, Topic: granted.Topic, Group: granted.Group, ConnectCluster: granted.ConnectCluster}
}

func fromStake(s *change.Stake) *Stake {
	if s == nil {
		return nil
	}
	out := &Stake{
		Replayed:          s.Replayed,
		Skipped:           s.Skipped,
		Bytes:             s.Bytes,
		Records:           s.Records,
		LastWrite:         s.LastWrite,
		Groups:            s.Groups,
		Connectors:        s.Connectors,
		Applications:      s.Applications,
		FreedBytes:        s.FreedBytes,
		DiskBytes:         s.DiskBytes,
		FreedPrecision:    s.FreedPrecision,
		PrincipalsUnknown: s.PrincipalsUnknown,
	}
	for _, p := range s.Principals {
		out.Principals = append(out.Principals, PrincipalUse(p))
	}
	return out
}
