package service

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/connectors"
)

// This file cuts Connect down to what a team sees: the Connect clusters' names, and its own connectors in them.

func seesConnect(scope access.Scope) bool { return scope.HasSome(change.ConnectorResource) }

func seesConnector(scope access.Scope, name string) bool {
	return scope.HasResource(change.ConnectorRef{Name: name}.Ref(), access.WholeCluster)
}

// seesFinding reports whether the scope holds the finding's topic or, for one on a connector, that connector. A team sees those on itself.
func seesFinding(scope access.Scope, f *change.Finding) bool {
	if f.Ref().Type == change.TeamResource && slices.Contains(scope.Teams(), f.Resource.Name) {
		return true
	}
	return scope.Has(f.Topic) || f.Resource != nil && scope.HasResource(*f.Resource, f.Topic)
}

func (c ConnectCluster) within(scope access.Scope) ConnectCluster {
	if scope.Everything() {
		return c
	}
	return ConnectCluster{
		ConnectCluster: cluster.ConnectCluster{Name: c.Name, HasURL: c.HasURL, Provisioned: c.Provisioned},
		Findings:       slices.DeleteFunc(c.Findings, func(f change.Finding) bool { return !seesFinding(scope, &f) }),
	}
}

func (d ConnectDetail) within(scope access.Scope) ConnectDetail {
	d.ConnectCluster = d.ConnectCluster.within(scope)
	if d.Listing != nil {
		d.Listing = new(listingWithin(scope, *d.Listing))
	}
	for _, field := range []string{"group_id", "storage_topics", "workers"} {
		d.Unknown = append(d.Unknown, cluster.Unknown{Field: field, Reason: "it takes a grant on all topics of the cluster"})
	}
	return d
}

func listingWithin(scope access.Scope, listing connectors.Listing) connectors.Listing {
	if !scope.Everything() {
		listing.Connectors = slices.DeleteFunc(slices.Clone(listing.Connectors), func(c cluster.Connector) bool { return !seesConnector(scope, c.Name) })
	}
	return listing
}
