package table_test

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// sample is a request in the world, with what its last step has saved once it has run.
type sample struct {
	op    change.Operation
	saved *change.Saved
}

// samples holds at least one request for each kind of step. The key names the golden file.
var samples = map[string]sample{
	"create": {
		op: change.Operation{Op: change.OpCreate, Topic: "invoices", Configs: map[string]string{"retention.ms": "30d"}, Owner: new("billing")},
	},
	"set_configs": {
		op: change.Operation{Op: change.OpUpdate, Topic: "orders", Configs: map[string]string{"retention.ms": "1d"}, RemoveConfigs: []string{"segment.ms"}},
	},
	"add_partitions": {
		op: change.Operation{Op: change.OpEnsure, Topic: "orders", Partitions: new(int32(3))},
	},
	"set_metadata": {
		op: change.Operation{Op: change.OpUpdate, Topic: "orders", Owner: new("checkout"), Description: new("Sent & paid"), RemoveLabels: []string{"tier"}},
	},
	"delete": {
		op: change.Operation{Op: change.OpDelete, Topic: "legacy"},
	},
	"delete_records": {
		op: change.Operation{Op: change.OpPurge, Topic: "legacy", Time: &noon},
	},
	"reassign": {
		op: change.Operation{Op: change.OpUpdate, Topic: "orders", ReplicationFactor: new(int32(3)), Throttle: new(int64(1 << 20))},
		saved: &change.Saved{
			Moved:     2,
			Throttled: map[string][]string{"follower.replication.throttled.replicas": {"0:3", "1:1"}},
			Rates: []change.RateChange{{
				Broker: 3,
				Before: cluster.Rates{Leader: new("5000000"), InheritedFollower: new("9000000")},
				During: cluster.Rates{Leader: new("1048576"), Follower: new("1048576")},
			}},
			Sent:    true,
			Outcome: change.StepApplied,
		},
	},
	"set_configs-after-move": {
		op: change.Operation{
			Op:                change.OpUpdate,
			Topic:             "orders",
			ReplicationFactor: new(int32(3)),
			Configs:           map[string]string{"min.insync.replicas": "2", "retention.ms": "30d"},
		},
	},
	"check_drained":           drainSample,
	"move_replicas-rebalance": rebalanceSample,
	"move_replicas":           moveSample,
	"elect_leaders":           electionSample,
	"commit_offsets": {
		op:    change.Operation{Op: change.OpResetOffsets, Group: "billing", Topic: "orders", To: change.ToEarliest},
		saved: &change.Saved{Target: change.Fields{"offsets.orders.0": new("12"), "offsets.orders.1": new("10")}},
	},
	"delete_offsets": {
		op: change.Operation{Op: change.OpDeleteOffsets, Group: "billing", Topic: "orders"},
	},
	"delete_group": {
		op: change.Operation{Op: change.OpDeleteGroup, Group: "billing"},
	},
	"delete_group-without-topics": {
		op: change.Operation{Op: change.OpDeleteGroup, Group: "unused"},
	},
	"rebuild_offsets": {
		op:    change.Operation{Op: change.OpRebuildStorage, Topic: "workers-offsets"},
		saved: &change.Saved{Outcome: change.StepApplied},
	},
	"empty_statuses": {
		op: change.Operation{Op: change.OpRebuildStorage, Topic: "workers-status"},
	},
	"copy_configs": {
		op: change.Operation{Op: change.OpRebuildStorage, Topic: "workers-configs", To: "workers-configs-2"},
	},
	"restore_storage": {
		op: change.Operation{Op: change.OpRestoreStorage, ConnectCluster: "workers"},
	},
	"pause_connector": {
		op: change.Operation{Op: change.OpPauseConnector, ConnectCluster: broken.Cluster, Connector: broken.Name},
	},
	"resume_connector": {
		op: change.Operation{Op: change.OpResumeConnector, ConnectCluster: paused.Cluster, Connector: paused.Name},
	},
	"stop_connector": {
		op: change.Operation{Op: change.OpStopConnector, ConnectCluster: paused.Cluster, Connector: paused.Name},
	},
	"restart_connector": {
		op: change.Operation{Op: change.OpRestartConnector, ConnectCluster: broken.Cluster, Connector: broken.Name},
		saved: &change.Saved{
			Sent:    true,
			Outcome: change.StepApplied,
			State:   []byte(`{"instances":[{"id":0,"state":"FAILED","report":7}],"state":"RUNNING"}`),
		},
	},
	"abort_transaction":        abortSample("orders", 0),
	"abort_transaction-fenced": abortSample("orders", 1),
	"abort_transaction-live":   abortSample("refunds", 0),

	"grant":      grantSample,
	"revoke":     revokeSample,
	"create_acl": createACLSample,
	"delete_acl": deleteACLSample,

	"import_offsets":        importSample,
	"remove_source_offsets": removalSample,
	"reset_connector_offsets-sink": {
		op: change.Operation{Op: change.OpResetConnector, ConnectCluster: sink.Cluster, Connector: sink.Name, Time: &noon},
		saved: &change.Saved{
			ConnectorState: cluster.ConnectorRunning,
			Offsets:        connectorOffsets(`{"kafka_topic":"orders","kafka_partition":0}`, `{"kafka_offset":75}`),
			Sent:           true,
			Outcome:        change.StepApplied,
		},
	},
	"reset_connector_offsets-source": {
		op: change.Operation{
			Op:             change.OpResetConnector,
			ConnectCluster: source.Cluster,
			Connector:      source.Name,
			SourceOffsets:  connectorOffsets(`{"filename":"b.log"}`, `{"position":0}`),
		},
		saved: &change.Saved{
			ConnectorState: cluster.ConnectorPaused,
			Offsets:        connectorOffsets(`{"filename":"a.log"}`, `{"position":9007199254740993}`),
			Sent:           true,
			Unconfirmed:    true,
			Outcome:        change.StepApplied,
		},
	},
}
