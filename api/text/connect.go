package text

import (
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/wire"
)

// ConnectClusters shows a list of Connect clusters.
func ConnectClusters(clusters wire.List[wire.ConnectClusterSummary]) string {
	var p page
	p.row("NAME", "GROUP", "URL", "FINDINGS", "STORAGE TOPICS")
	for _, c := range clusters.Items {
		url := "no"
		if c.HasURL {
			url = "yes"
		}
		p.row(c.Name, or(c.GroupID, unknown), url, len(c.Findings), list(wire.Each(c.StorageTopics, func(t wire.ConnectTopic) string { return t.Name })))
	}
	p.footer(len(clusters.Items), "Connect clusters", clusters.Freshness, clusters.NextCursor)
	return p.String()
}

// ConnectCluster shows a Connect cluster.
func (l Links) ConnectCluster(c wire.ConnectCluster) string {
	var p page
	p.field("Connect cluster", c.Name)
	p.field("Group", or(c.GroupID, unknown))
	p.field("Version", or(c.Version, ""))
	p.field("Connectors", or(c.Connectors, unknown))
	if len(c.StorageTopics) > 0 {
		p.gap()
		p.row("STORAGE TOPIC", "KIND", "PARTITIONS", "REPLICAS")
	}
	for _, t := range c.StorageTopics {
		p.row(t.Name, t.Kind, or(t.Partitions, "does not exist"), or(t.ReplicationFactor, ""))
	}
	if len(c.Workers) > 0 {
		p.gap()
		p.row("WORKER", "CONNECTORS", "TASKS")
	} else if c.Workers != nil {
		p.gap()
		p.line("No worker is running.")
	}
	for _, w := range c.Workers {
		p.row(w.ID, or(w.Connectors, unknown), or(w.Tasks, unknown))
	}
	p.findings(c.Findings, l.Changes)
	p.connectSource(wire.ConnectSource{SourceReason: c.SourceReason, Unknown: c.Unknown})
	return p.String()
}

func (p *page) connectSource(s wire.ConnectSource) {
	if s.SourceReason != nil {
		p.gap()
		p.line("Read from Kafka, with states as last recorded. Connect: %s", *s.SourceReason)
	}
	p.unknown(s.Unknown)
}

func offsetStore(store *wire.OffsetStore) string {
	if store == nil {
		return unknown
	}
	return store.Kind + " " + store.Name
}

// Connectors shows a list of connectors.
func Connectors(connectors wire.ConnectorList) string {
	var p page
	p.row("NAME", "TYPE", "STATE", "TASKS", "OFFSETS IN", "TOPICS")
	for _, c := range connectors.Items {
		state := or(c.State, unknown)
		if c.Orphaned {
			state = "deleted"
		}
		p.row(c.Name, or(c.Type, unknown), state, taskStates(c.Tasks), offsetStore(c.StoredIn), list(c.Topics))
	}
	p.failures(connectors.Items)
	p.gap()
	p.line("%d of %d connectors", len(connectors.Items), connectors.Total)
	p.more(connectors.NextCursor)
	p.connectSource(connectors.ConnectSource)
	return p.String()
}

// failures lists what has failed, with the workers whose logs have the tasks' traces.
func (p *page) failures(connectors []wire.Connector) {
	var rows [][]any
	for _, c := range connectors {
		if or(c.State, "") == cluster.ConnectorFailed {
			rows = append(rows, []any{c.Name, none, none, or(c.ErrorClass, unknown)})
		}
		for _, task := range c.Tasks {
			if task.State == cluster.ConnectorFailed {
				rows = append(rows, []any{c.Name, task.ID, task.Worker, or(task.ErrorClass, unknown)})
			}
		}
	}
	if len(rows) > 0 {
		p.gap()
		p.row("FAILED", "TASK", "WORKER", "ERROR")
	}
	for _, row := range rows {
		p.row(row...)
	}
}

func taskStates(tasks []wire.ConnectorTask) string {
	counts := map[string]int{}
	for _, task := range tasks {
		counts[task.State]++
	}
	return list(wire.Each(slices.Sorted(maps.Keys(counts)), func(state string) string { return fmt.Sprintf("%d %s", counts[state], state) }))
}
