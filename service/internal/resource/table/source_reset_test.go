package table_test

import (
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
)

func TestOnlyAResetOfAnUnknownSourcePartitionIsWarnedOf(t *testing.T) {
	for partition, want := range map[string]string{
		`{"filename":"b.log"}`:         "source-partition-unknown:connector/etl/tailer",
		`{ "filename": "\u0061.log" }`: "",
	} {
		result := mustPlan(t, sample{op: change.Operation{
			Op:             change.OpResetConnector,
			ConnectCluster: source.Cluster,
			Connector:      source.Name,
			SourceOffsets:  connectorOffsets(partition, `{"position":0}`),
		}})
		var got string
		for _, finding := range result.Findings {
			got += finding.Key()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", partition, got, want)
		}
	}
}
