package resource

import (
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// ACLNeeds asks for facts about access. Without a principal, none is read.
type ACLNeeds struct {
	Principals []string
	// Opened lists resources to which someone may gain access. The topics under them are classified.
	Opened []acl.Resource
	// Closed lists entries by which someone may lose access. The groups that they could cut off are described.
	Closed []acl.Entry
	// Revoked holds the keys of grants whose recorded entries count as Closed.
	Revoked []string
	// Workers names Connect clusters whose storage topics count as Opened.
	Workers []string
}

// ACLFacts is a cluster's entries, and what the guards on them need. The zero value says that they were not read.
type ACLFacts struct {
	Entries *acl.Set
	Unknown error // why there are no Entries
	Ledger  acl.Ledger

	Settings acl.Settings
	Owners   access.Owners

	Classes map[string]cluster.Class // by topic; one that is only named need not exist
	// Hiding holds the prefixes under which Kafka may hide topics from the service, so that Classes lacks them.
	Hiding map[acl.Resource]bool

	Groups        []cluster.Group
	GroupsUnknown string
	// GroupsOf holds the groups that entries let each principal join, if a reader may lose a topic.
	GroupsOf map[string][]acl.Resource
	// ConnectClusters holds all that are known, if any was asked for.
	ConnectClusters []cluster.ConnectCluster
}
