// Package acl holds Kafka's ACLs, decides on them as its authorizer does, and knows which of them each kind of client takes.
// The JSON tags here are the stored format.
package acl

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// ResourceType is a type of thing that an entry is about.
type ResourceType string

// The types of resource.
const (
	Topic           ResourceType = "topic"
	Group           ResourceType = "group"
	Cluster         ResourceType = "cluster"
	TransactionalID ResourceType = "transactional_id"
	DelegationToken ResourceType = "delegation_token"
	User            ResourceType = "user"
)

// ResourceTypes lists them in the order of Kafka's codes.
var ResourceTypes = []ResourceType{Topic, Group, Cluster, TransactionalID, DelegationToken, User}

// Pattern says how an entry's name is matched.
type Pattern string

// The patterns.
const (
	Literal  Pattern = "literal"
	Prefixed Pattern = "prefixed"
)

// Operation is something that a principal can be allowed or denied.
type Operation string

// The operations.
const (
	All             Operation = "all"
	Read            Operation = "read"
	Write           Operation = "write"
	Create          Operation = "create"
	Delete          Operation = "delete"
	Alter           Operation = "alter"
	Describe        Operation = "describe"
	ClusterAction   Operation = "cluster_action"
	DescribeConfigs Operation = "describe_configs"
	AlterConfigs    Operation = "alter_configs"
	IdempotentWrite Operation = "idempotent_write"
	CreateTokens    Operation = "create_tokens"
	DescribeTokens  Operation = "describe_tokens"
	TwoPhaseCommit  Operation = "two_phase_commit"
)

// Operations lists them in the order of Kafka's codes.
var Operations = []Operation{
	All, Read, Write, Create, Delete, Alter, Describe, ClusterAction,
	DescribeConfigs, AlterConfigs, IdempotentWrite, CreateTokens, DescribeTokens, TwoPhaseCommit,
}

// operationsOn holds those that Kafka ever asks about. It stores an entry with any other, which then has no effect.
var operationsOn = map[ResourceType][]Operation{
	Topic:           {Read, Write, Create, Delete, Alter, Describe, DescribeConfigs, AlterConfigs},
	Group:           {Read, Delete, Describe, DescribeConfigs, AlterConfigs},
	Cluster:         {Create, Alter, Describe, ClusterAction, DescribeConfigs, AlterConfigs, IdempotentWrite},
	TransactionalID: {Write, Describe, TwoPhaseCommit},
	DelegationToken: {Describe},
	User:            {CreateTokens, DescribeTokens},
}

// Permission says whether an entry gives or takes.
type Permission string

// The permissions.
const (
	Allow Permission = "allow"
	Deny  Permission = "deny"
)

// Names with a meaning of their own.
const (
	// Any is every host, and as a literal name every resource of its type.
	Any = "*"
	// Everyone is every principal, of whatever type.
	Everyone = "User:*"
	// ClusterName is the name of the one resource of the type Cluster.
	ClusterName = "kafka-cluster"
)

// Resource is one name, all names with a prefix, or every name.
type Resource struct {
	Type    ResourceType `json:"resource_type"`
	Name    string       `json:"name"`
	Pattern Pattern      `json:"pattern"`
}

// Named returns the resource with exactly this name.
func Named(kind ResourceType, name string) Resource {
	return Resource{Type: kind, Name: name, Pattern: Literal}
}

// Written reads a name as a grant has it: one that ends in '*' is a prefix.
func Written(kind ResourceType, name string) Resource {
	if prefix, open := strings.CutSuffix(name, Any); open && prefix != "" {
		return Resource{Type: kind, Name: prefix, Pattern: Prefixed}
	}
	return Named(kind, name)
}

// Glob is the reverse of Written.
func (r Resource) Glob() string {
	if r.Pattern == Prefixed {
		return r.Name + Any
	}
	return r.Name
}

// Prefix returns what all the resource's names begin with. It is false for a single name.
func (r Resource) Prefix() (prefix string, many bool) {
	switch {
	case r.Pattern == Prefixed:
		return r.Name, true
	case r.Name == Any:
		return "", true
	}
	return "", false
}

// IsMany reports whether the resource stands for more than one name.
func (r Resource) IsMany() bool {
	_, many := r.Prefix()
	return many
}

// Covers reports whether every name of the other resource is one of this one's.
func (r Resource) Covers(other Resource) bool {
	prefix, many := r.Prefix()
	switch {
	case r.Type != other.Type:
		return false
	case !many:
		return r == other
	case other.Name == Any && other.Pattern == Literal:
		return prefix == ""
	}
	return strings.HasPrefix(other.Name, prefix)
}

// String names the resource for people, such as "topic orders" or "group billing-*".
// Kafka takes a '*' inside a name as plain text, so such a name is quoted.
func (r Resource) String() string {
	if r == Named(Cluster, ClusterName) {
		return "the cluster"
	}
	shown := r
	if strings.Contains(r.Name, Any) && r != Named(r.Type, Any) {
		shown.Name = strconv.Quote(r.Name)
	}
	return strings.ReplaceAll(string(r.Type), "_", " ") + " " + shown.Glob()
}

// CompareResources orders by type, name and pattern.
func CompareResources(a, b Resource) int {
	return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Pattern, b.Pattern))
}

// Entry is one ACL. Kafka stores equal ones once.
type Entry struct {
	Resource
	Principal  string     `json:"principal"`
	Host       string     `json:"host"`
	Operation  Operation  `json:"operation"`
	Permission Permission `json:"permission"`
}

// String words the entry, such as "allow User:billing read on topic orders".
func (e Entry) String() string {
	text := fmt.Sprintf("%s %s %s on %s", e.Permission, e.Principal, e.Operation, e.Resource)
	if e.Host != Any {
		text += " from " + e.Host
	}
	return text
}

// Compare orders entries by resource, and then by principal.
func Compare(a, b Entry) int {
	return cmp.Or(
		CompareResources(a.Resource, b.Resource),
		cmp.Compare(a.Principal, b.Principal),
		cmp.Compare(a.Host, b.Host),
		cmp.Compare(a.Operation, b.Operation),
		cmp.Compare(a.Permission, b.Permission),
	)
}

// Join words operations as "read, describe".
func Join(operations []Operation) string {
	names := make([]string, len(operations))
	for i, operation := range operations {
		names[i] = string(operation)
	}
	return strings.Join(names, ", ")
}
