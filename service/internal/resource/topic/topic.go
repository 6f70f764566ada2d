// Package topic is the resource for topics: their configs, partitions, replicas, records and metadata.
package topic

import (
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// Type is the table's entry for topics.
var Type = resource.Type{
	Name: change.TopicResource,
	Ops: map[change.Op]resource.Op{
		change.OpCreate: createOp,
		change.OpUpdate: updateOp,
		change.OpEnsure: ensureOp,
		change.OpDelete: deleteOp,
		change.OpPurge:  purgeOp,
	},
	Steps: map[change.ActionKind]resource.Step{
		change.Create:        createStep,
		change.SetConfigs:    configsStep,
		change.Reassign:      moveStep,
		change.MoveReplicas:  rollingMoveStep,
		change.ElectLeaders:  electionStep,
		change.AddPartitions: partitionsStep,
		change.SetMetadata:   metadataStep,
		change.DeleteRecords: purgeStep,
		change.Delete:        deleteStep,
	},
	// Names that Kafka holds to be the same share a lock.
	Lock:     func(ref change.Ref) string { return "topic:" + cluster.CollisionKey(ref.Name) },
	Needs:    func(ref change.Ref, n *resource.Needs) { n.Topics = append(n.Topics, ref.Name) },
	Field:    field,
	Replaced: replaced,
	Estimate: estimate,
	BearsOn:  bearsOn,
	Judge:    judge,
	Rewind:   rewind,
	Outgrown: newWriters,
	Lasting:  lasting,
}

const (
	cleanupPolicy  = "cleanup.policy"
	retentionMs    = "retention.ms"
	retentionBytes = "retention.bytes"
	segmentMs      = "segment.ms"
	segmentBytes   = "segment.bytes"
	minISR         = "min.insync.replicas"
)

func subject(op change.Operation) resource.Subject {
	return resource.Subject{Ref: change.TopicRef(op.Topic), Topic: op.Topic}
}

// ownTopic is the rights for any step on a topic.
func ownTopic(action change.Action) []string { return []string{action.Topic} }

// bearsOn gives the whole cluster for a record of where a Connect cluster keeps its storage, since that topic could
// take the place of the real one.
func bearsOn(_ *resource.State, action change.Action) []change.Ref {
	_, kind := action.Target[change.FieldKind]
	_, group := action.Target[change.FieldConnectGroup]
	if kind || group {
		return []change.Ref{change.TopicRef(access.WholeCluster)}
	}
	return nil
}

func describeDiff(action change.Action) []string { return fields.DescribeDiff(action.Diff) }

// lowering plans an operation on a topic that exists.
type lowering func(*resource.Planner, change.Operation, cluster.Topic)

// lower makes an operation's Lower from what it does to a topic that exists, and what it does if there is none.
func lower(ifExists lowering, ifAbsent func(*resource.Planner, change.Operation)) func(*resource.Planner, change.Operation) {
	return func(p *resource.Planner, op change.Operation) {
		if !p.Readable(op) {
			return
		}
		if topic, exists := p.Topic(op.Topic); exists {
			ifExists(p, op, topic)
		} else {
			ifAbsent(p, op)
		}
	}
}

func notFound(p *resource.Planner, op change.Operation) {
	p.Add(problem.TopicNotFound, op, resource.NameField(op), "%s", resource.NoSuchTopic(p.Cluster, op.Topic))
}
