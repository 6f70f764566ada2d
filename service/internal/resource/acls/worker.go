package acls

import (
	"cmp"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// workerOf finds the Connect cluster of a grant to its workers. It is false after a fault.
func workerOf(p *resource.Planner, op change.Operation) (worker acl.Worker, ok bool) {
	if op.Access.As != acl.ConnectWorker {
		return worker, true
	}
	worker.ConnectCluster = withProvisioned(knownCluster(p.ACLs.ConnectClusters, op.ConnectCluster), op.ConnectCluster, p.Operations)
	topics := slices.Sorted(maps.Values(worker.Storage()))
	switch {
	case worker.Name == "" || slices.ContainsFunc(topics, func(topic string) bool { return !p.Visible(topic) }):
		p.Add(problem.ConnectClusterNotFound, op, "/connect_cluster",
			"there is no Connect cluster %s on cluster %s whose topics you may see; check the name against the list of Connect clusters, or provision its topics",
			problem.Quote(op.ConnectCluster), p.Cluster)
		return worker, false
	case worker.GroupID == "" || len(topics) < storageTopics:
		p.Invalid(op, "/connect_cluster", "the group and the three topics of the Connect cluster %s are not all known; "+
			"give its group_id, config_topic, offset_topic and status_topic in the config, or provision its topics", problem.Quote(op.ConnectCluster))
		return worker, false
	}
	for _, topic := range topics {
		if p.CheckListed(topic) != nil {
			op.Topic = topic
			op.Origin.NameField = "connect_cluster"
			return worker, p.Readable(op)
		}
		if _, exists := p.Topic(topic); !exists {
			worker.Missing = append(worker.Missing, topic)
		}
	}
	return worker, true
}

const storageTopics = 3

// knownCluster finds a Connect cluster by its name, or else by its group, which is all that a worker's config knows.
func knownCluster(known []cluster.ConnectCluster, name string) cluster.ConnectCluster {
	i := slices.IndexFunc(known, func(c cluster.ConnectCluster) bool { return c.Name == name })
	if i < 0 {
		i = slices.IndexFunc(known, func(c cluster.ConnectCluster) bool { return c.GroupID == name })
	}
	if i < 0 {
		return cluster.ConnectCluster{}
	}
	return known[i]
}

// withProvisioned adds to a Connect cluster the topics that the same request records for its group.
func withProvisioned(c cluster.ConnectCluster, name string, operations []change.Operation) cluster.ConnectCluster {
	group := cmp.Or(c.GroupID, name)
	for _, op := range operations {
		if op.Kind == nil || op.ConnectGroup == nil || *op.ConnectGroup != group {
			continue
		}
		c.Name = name
		c.GroupID = group
		switch cluster.Kind(*op.Kind) {
		case cluster.ConnectConfigs:
			c.ConfigTopic = op.Topic
		case cluster.ConnectOffsets:
			c.OffsetTopic = op.Topic
		case cluster.ConnectStatus:
			c.StatusTopic = op.Topic
		default:
		}
	}
	return c
}
