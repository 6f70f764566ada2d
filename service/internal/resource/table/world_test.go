package table_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/plan"
)

var (
	noon   = time.Date(2026, 1, 31, 12, 0, 0, 0, time.UTC)
	sink   = change.ConnectorRef{Cluster: "etl", Name: "archive"}
	source = change.ConnectorRef{Cluster: "etl", Name: "tailer"}
	broken = change.ConnectorRef{Cluster: "etl", Name: "indexer"}
	paused = change.ConnectorRef{Cluster: "etl", Name: "mailer"}
)

// world returns all the facts of a small cluster. The golden plans were made from them, so add to them and change none.
func world() resource.Facts {
	facts := resource.Facts{
		View:        cluster.View{ClusterID: "cluster-1", Brokers: []cluster.Broker{{ID: 1}, {ID: 2}, {ID: 3}}},
		Defaults:    cluster.Defaults{Partitions: 4, ReplicationFactor: 3, Configs: inherited()},
		Reassigning: map[string]bool{},
		Logs:        map[cluster.TopicPartition]cluster.Range{},
		AtTime:      map[int64]map[cluster.TopicPartition]int64{noon.UnixMilli(): {}},
		Usage:       map[string]cluster.Usage{},
	}
	for _, name := range []string{"legacy", "orders", "refunds"} {
		addTopic(&facts, name)
	}
	facts.Groups = map[string]cluster.Group{
		"billing": {
			Name:      "billing",
			State:     "Empty",
			Topics:    []string{"orders", "refunds"},
			Committed: map[cluster.TopicPartition]int64{{Topic: "orders"}: 40, {Topic: "orders", Partition: 1}: 90, {Topic: "refunds"}: 100},
		},
		"unused": {Name: "unused", State: "Empty"},
	}
	facts.Connectors = map[change.ConnectorRef]resource.ConnectorFacts{
		sink: {
			Connector: cluster.Connector{Type: cluster.SinkConnector, Topics: []string{"orders"}},
			Offsets:   connectorOffsets(`{"kafka_topic":"orders","kafka_partition":0}`, `{"kafka_offset":70}`),
		},
		source: {
			Connector: cluster.Connector{Type: cluster.SourceConnector},
			Offsets:   connectorOffsets(`{"filename":"a.log"}`, `{"position":9007199254740993}`),
		},
		broken: withStatus(cluster.ConnectorRunning, cluster.ConnectorFailed),
		paused: withStatus(cluster.ConnectorPaused, cluster.ConnectorPaused),
	}
	addStorage(&facts)
	addLayout(&facts)
	facts.ACLs = worldACLs()
	facts.Sources = worldSources()
	facts.Transactions = worldTransactions()
	return facts
}

// withStatus returns a sink with one task.
func withStatus(state, taskState string) resource.ConnectorFacts {
	connector := cluster.Connector{Type: cluster.SinkConnector, State: state, Tasks: []cluster.Task{{State: taskState}}}
	return resource.ConnectorFacts{Connector: connector, Status: cluster.ConnectorStatus{Connector: connector, Target: state}}
}

func inherited() map[string]cluster.Setting {
	settings := map[string]cluster.Setting{}
	for key, value := range map[string]string{
		"cleanup.policy":      "delete",
		"min.insync.replicas": "1",
		"retention.bytes":     "-1",
		"retention.ms":        "604800000",
		"segment.ms":          "604800000",
	} {
		settings[key] = cluster.Setting{Value: value, Source: cluster.SourceDefault}
	}
	return settings
}

// addTopic adds a topic with two partitions, each of which runs from offset 10 to 100.
func addTopic(facts *resource.Facts, name string) {
	topic := cluster.Topic{
		Name:     name,
		ID:       "id-" + name,
		Configs:  cluster.Configs{Overrides: map[string]string{"segment.ms": "86400000"}, Inherited: inherited()},
		Metadata: cluster.Metadata{Owner: "shop", Labels: map[string]string{"tier": "2"}},
	}
	delete(topic.Configs.Inherited, "segment.ms")
	for id, replicas := range [][]int32{{1, 2}, {2, 3}} {
		topic.Partitions = append(topic.Partitions, cluster.Partition{ID: int32(id), Leader: replicas[0], Replicas: replicas, ISR: replicas})
		partition := cluster.TopicPartition{Topic: name, Partition: int32(id)}
		facts.Logs[partition] = cluster.Range{Start: cluster.Known(10), End: cluster.Known(100)}
		facts.AtTime[noon.UnixMilli()][partition] = 60
	}
	facts.View.Topics = append(facts.View.Topics, topic)
	facts.Usage[name] = cluster.Usage{
		AsOf:      noon.AddDate(1, 0, 0),
		LastWrite: noon,
		Size:      cluster.Known(18_000),
		Records:   cluster.Known(180),
		Written:   cluster.Known(200),
	}
}

func connectorOffsets(partition, offset string) []cluster.ConnectorOffset {
	return []cluster.ConnectorOffset{{Partition: json.RawMessage(partition), Offset: json.RawMessage(offset)}}
}

// read returns only the facts that were asked for, as a real cluster would. So a step that forgets a need fails.
func read(facts resource.Facts, needs resource.Needs) resource.Facts {
	maps.DeleteFunc(facts.Groups, func(name string, _ cluster.Group) bool { return !slices.Contains(needs.Groups, name) })
	maps.DeleteFunc(facts.Connectors, func(ref change.ConnectorRef, _ resource.ConnectorFacts) bool {
		return !slices.Contains(needs.Connectors, ref)
	})
	keepNeededSources(facts, needs)
	keepNeededACLs(&facts, needs)
	keepNeededTransactions(facts, needs)
	for ref, connector := range facts.Connectors {
		if !slices.Contains(needs.Statuses, ref) {
			connector.Status = cluster.ConnectorStatus{}
			facts.Connectors[ref] = connector
		}
		needs = needs.WithLogs(connector.SinkTopics())
	}
	needs = readLayout(&facts, readStorage(&facts, needs))
	facts.View.Topics = slices.DeleteFunc(facts.View.Topics, func(t cluster.Topic) bool { return !slices.Contains(needs.Topics, t.Name) })
	maps.DeleteFunc(facts.Logs, func(p cluster.TopicPartition, _ cluster.Range) bool { return !slices.Contains(needs.Logs, p.Topic) })
	if len(needs.Times) == 0 {
		facts.AtTime = nil
	}
	if len(needs.Creating)+len(needs.Reverts) == 0 {
		facts.Defaults = cluster.Defaults{}
	}
	return facts
}

// mustPlan plans a sample, as a request would.
func mustPlan(t *testing.T, s sample) plan.Result {
	t.Helper()
	operations, faults := plan.Prepare([]change.Operation{s.op})
	request := plan.Request{Cluster: "prod", Operations: operations, Visible: func(string) bool { return true }}
	result := plan.Build(request, read(world(), plan.NeedsOf(operations)))
	if len(faults)+len(result.Faults)+len(result.Blocks) > 0 {
		t.Fatalf("faults %+v %+v, blocks %+v", faults, result.Faults, result.Blocks)
	}
	return result
}

func filed(result plan.Result) change.Change {
	return change.Change{
		Cluster:  "prod",
		State:    change.Pending,
		Risk:     result.Risk,
		Findings: result.Findings,
		Plan:     result.Plan,
		Steps:    change.NewSteps(result.Plan),
	}
}

func recheck(c change.Change, facts resource.Facts) (string, error) {
	return plan.Recheck(c, c.Plan.Actions, read(facts, plan.NeedsToRecheck(c.Plan.Actions)))
}
