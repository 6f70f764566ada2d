package resource

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// ACLReader reads the entries, Topicgate's record of its grants, and what lies under a resource.
type ACLReader interface {
	Declared() (acl.Settings, access.Owners)
	Entries(ctx context.Context) (*acl.Set, error)
	Ledger(ctx context.Context, principals []string) (acl.Ledger, error)
	// ClassesUnder classifies the topics that exist under these resources, or that they or the config name.
	ClassesUnder(ctx context.Context, topics []acl.Resource) (map[string]cluster.Class, error)
	// Hidden returns those of the names that Kafka will not describe, whether a topic has them or not.
	Hidden(ctx context.Context, topics []string) ([]string, error)
	// GroupsUnder describes the groups under these resources, and says why some may be missing.
	GroupsUnder(ctx context.Context, groups []acl.Resource) (_ []cluster.Group, unknown string)
	ConnectClusters(ctx context.Context) ([]cluster.ConnectCluster, error)
	// ValidateACLs returns a refusal if the service is known to lack the right to change entries.
	ValidateACLs(ctx context.Context) error
}
