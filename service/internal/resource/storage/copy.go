package storage

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/topic"
)

const wantedReplicas = 3

var configsStep = resource.Step{
	Since:          2,
	Order:          resource.OrderStorage,
	Event:          change.StorageRebuilt,
	Verb:           "copy",
	Ability:        cluster.WriteRecords,
	Rights:         rights,
	Describe:       describeCopy,
	Apply:          resource.AlwaysHigh,
	NeedsToRecheck: needWorkers,
	Recheck:        recheckWorkers,
	Abandoned: func(_ *change.Step, action change.Action) string {
		return action.Rebuild.To + " may hold only some of the connectors"
	},
	Afterwards: afterCopy,
	Write:      resource.Write{Carry: carryCopy, Batch: 1},
}

// lowerCopy plans the new topic, and then the copy. The topic's kind is recorded as it is created, so it is never unguarded.
func lowerCopy(p *resource.Planner, op change.Operation, original cluster.Topic, action change.Action, reliesOn []string) {
	create := newConfigTopic(op, original, action.Rebuild.Groups[0], len(p.View.Brokers))
	if len(original.Partitions) == 1 {
		p.Invalid(op, "/topic", "%s has one partition, as it must, so there is nothing to rebuild; if records have expired from it, use restore_storage", op.Topic)
		return
	}
	if earlier := p.Storage[op.Topic].ReplacedBy; earlier != "" {
		p.Invalid(op, "/topic", "%s", alreadyCopied(op.Topic, earlier))
		return
	}
	if !p.Readable(create) {
		return
	}
	if _, exists := p.Topic(op.To); exists {
		p.Add(problem.TopicExists, op, "/to", "%s exists, and configs are copied only into a new topic; choose another name", op.To)
		return
	}
	before := len(p.Faults)
	topic.Type.Ops[change.OpCreate].Lower(p, create)
	if len(p.Faults) == before {
		action.Kind = change.CopyConfigs
		action.Rebuild.To = op.To
		p.Emit(action, reliesOn...)
	}
}

// alreadyCopied says why there is no second copy: it would lack whatever workers have written to the first.
func alreadyCopied(original, earlier string) string {
	return fmt.Sprintf("%s was already copied to %s; point the workers at that, or delete it if none has ever run on it", original, earlier)
}

// newConfigTopic takes from the original whose it is and what its records need. Its other settings may be flaws.
func newConfigTopic(op change.Operation, original cluster.Topic, group string, brokers int) change.Operation {
	replicas := min(max(original.ReplicationFactor(), wantedReplicas), int32(brokers))
	create := change.Operation{
		Op:                change.OpCreate,
		Topic:             op.To,
		Partitions:        new(int32(1)),
		ReplicationFactor: &replicas,
		Configs:           map[string]string{cleanupPolicy: "compact"},
		Owner:             &original.Metadata.Owner,
		Description:       &original.Metadata.Description,
		Labels:            original.Metadata.Labels,
		Kind:              new(string(cluster.ConnectConfigs)),
		ConnectGroup:      &group,
		Origin:            op.Origin,
	}
	create.Origin.NameField = "to"
	if largest, set := original.Configs.Overrides["max.message.bytes"]; set {
		create.Configs["max.message.bytes"] = largest
	}
	if replicas >= wantedReplicas {
		create.Configs["min.insync.replicas"] = "2"
	}
	return create
}

func describeCopy(action change.Action) []string {
	return []string{fmt.Sprintf("copy %s to %s", words.Count(action.Rebuild.Kept, "connector"), action.Rebuild.To)}
}

func afterCopy(c change.Change, action change.Action, step change.Step) string {
	to := action.Rebuild.To
	created := slices.ContainsFunc(c.ActionsIn(change.StepApplied, change.StepFailed), func(a change.Action) bool { return a.Ref() == change.TopicRef(to) })
	switch {
	case step.State == change.StepApplied:
		return fmt.Sprintf("Set config.storage.topic=%s in the config of every worker, and start them", to)
	case created:
		return fmt.Sprintf("%s is as it was. Point no worker at %s, which is unfinished: ask again with another name in to, or delete it with an override first", action.Topic, to)
	}
	return ""
}
