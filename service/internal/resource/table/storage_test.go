package table_test

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// addStorage adds a Connect cluster whose three topics have been grown, and have lost the records of one source.
func addStorage(facts *resource.Facts) {
	workers := cluster.ConnectCluster{
		Name: "workers", GroupID: "workers-group", HasURL: true,
		ConfigTopic: "workers-configs", OffsetTopic: "workers-offsets", StatusTopic: "workers-status",
	}
	surveys := map[cluster.Kind]resource.Survey{
		cluster.ConnectConfigs: {
			Rebuild: change.Rebuild{Checksum: "00000000000000aa", Kept: 1, Unread: []string{"tailer"}},
			Diff:    []change.Diff{{Field: "connectors.tailer", After: new("PAUSED")}},
		},
		cluster.ConnectOffsets: {
			Rebuild: change.Rebuild{Checksum: "00000000000000bb", Kept: 3, Split: 1, Away: 1},
			Diff:    []change.Diff{{Field: `offsets.["tailer",{"filename":"a.log"}]`, Before: new(`{"position":4}`), After: new(`{"position":8}`)}},
		},
		cluster.ConnectStatus: {Rebuild: change.Rebuild{Away: 2}},
	}
	facts.Storage = map[string]resource.StorageFacts{}
	for _, kind := range []cluster.Kind{cluster.ConnectConfigs, cluster.ConnectOffsets, cluster.ConnectStatus} {
		name, survey := workers.Storage()[kind], surveys[kind]
		addTopic(facts, name)
		configs := facts.View.Topics[len(facts.View.Topics)-1].Configs
		configs.Overrides["cleanup.policy"] = "compact"
		delete(configs.Inherited, "cleanup.policy")
		survey.Ends = map[int32]int64{0: 100, 1: 100}
		for partition := range survey.Ends {
			facts.Logs[cluster.TopicPartition{Topic: name, Partition: partition}] = cluster.Range{Start: cluster.Known(0), End: cluster.Known(100), Stable: cluster.Known(100)}
		}
		facts.Storage[name] = resource.StorageFacts{
			Class:   cluster.Class{Kind: kind, Evidence: cluster.ByConfig},
			Workers: resource.Workers{Owners: []cluster.ConnectCluster{workers}, Groups: []cluster.Group{{Name: workers.GroupID, State: "Dead"}}},
			Survey:  &survey,
		}
	}
	tailer := cluster.Connector{Name: "tailer", Type: cluster.SourceConnector, State: cluster.ConnectorPaused, OffsetsTopic: workers.OffsetTopic}
	facts.ConnectClusters = map[string]resource.ConnectClusterFacts{workers.Name: {
		ConnectCluster: workers,
		Connectors:     []cluster.Connector{{Name: "archive", Type: cluster.SinkConnector}, tailer},
		Gaps:           []resource.Gap{{Connector: tailer, Config: true, State: true, Offsets: connectorOffsets(`{"filename":"a.log"}`, `{"position":8}`)}},
	}}
}

// readStorage is the part of read for Connect's storage. It returns the needs with the topics that a restore brings along.
func readStorage(facts *resource.Facts, needs resource.Needs) resource.Needs {
	for name := range facts.Storage {
		if !slices.ContainsFunc(needs.Storage, func(need resource.StorageNeed) bool { return need.Topic == name }) {
			delete(facts.Storage, name)
		}
	}
	for name, c := range facts.ConnectClusters {
		if !slices.Contains(needs.ConnectClusters, name) {
			delete(facts.ConnectClusters, name)
		} else if needs.Planning {
			needs.Topics = append(needs.Topics, c.ConfigTopic, c.OffsetTopic, c.StatusTopic)
		}
	}
	return needs
}

func disturbStorage(facts *resource.Facts, action change.Action, field string) {
	if c, isCluster := facts.ConnectClusters[action.Ref().Name]; isCluster {
		*map[string]*string{change.FieldConfigTopic: &c.ConfigTopic, change.FieldOffsetTopic: &c.OffsetTopic}[field] = "another"
		facts.ConnectClusters[c.Name] = c
		return
	}
	for partition, log := range facts.Logs {
		if partition.Topic == action.Topic && change.PartitionField(change.EndOffsetPrefix, partition.Partition) == field {
			log.End.Value++
			facts.Logs[partition] = log
		}
	}
}
