package manifest

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestAnExportLeavesOutWhatWouldPlanAChange(t *testing.T) {
	even := []cluster.Partition{{Replicas: []int32{1, 2}}, {Replicas: []int32{2, 3}}}
	var export Export
	export.Add(cluster.Topic{Name: "uneven", Partitions: []cluster.Partition{{Replicas: []int32{1}}, even[1]}, Metadata: cluster.Metadata{Owner: "${TEAM}"}}, false, []string{"configs"})
	export.Add(cluster.Topic{Name: "moving", Partitions: even, Configs: cluster.Configs{
		Overrides: map[string]string{"retention.ms": "5", "leader.replication.throttled.replicas": "0:1", "segment.ms": "0"},
		Inherited: map[string]cluster.Setting{"vendor.key": {Source: cluster.SourceTopic, Hidden: true}},
	}}, true, nil)
	export.Add(cluster.Topic{Name: "plain", Partitions: even, Metadata: cluster.Metadata{Owner: "pay", Description: "d"}}, false, []string{"partitions", "description", "configs"})

	want := Export{
		Operations: []change.Operation{
			{Op: change.OpEnsure, Topic: "uneven", Partitions: new(int32(2))},
			{Op: change.OpEnsure, Topic: "moving", Partitions: new(int32(2)), Configs: map[string]string{"retention.ms": "5"}},
			{Op: change.OpEnsure, Topic: "plain", ReplicationFactor: new(int32(2)), Owner: new("pay")},
		},
		Unknown: []cluster.Unknown{
			{Field: "replication_factor", Reason: "uneven: its partitions have different numbers of replicas"},
			{Field: "owner", Reason: "uneven: a manifest with its present value would be refused"},
			{Field: "replication_factor", Reason: "moving: its replicas are being moved, which inflates their count"},
			{Field: "configs.segment.ms", Reason: "moving: a manifest with its present value would be refused"},
			{Field: "configs.vendor.key", Reason: "moving: Kafka withholds its value"},
		},
	}
	if diff := cmp.Diff(want, export); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
