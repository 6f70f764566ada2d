package topic

import (
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// metadataStep writes to PostgreSQL alone.
var metadataStep = resource.Step{
	Since:         1,
	Order:         resource.OrderMetadata,
	Event:         change.TopicUpdated,
	Verb:          "set the metadata of",
	Rights:        ownTopic,
	Describe:      describeDiff,
	Apply:         withinReach(applyMetadata),
	RecheckTarget: recheckReach,
	Undo:          undoMetadata,
	Baseline:      sameBaseline,
	Write:         resource.Write{Metadata: true},
}

func setMetadata(p *resource.Planner, op change.Operation, topic cluster.Topic) {
	target := metadataTarget(op, topic.Metadata)
	if len(target) == 0 {
		return
	}
	checkKind(p, op, target, topic.Class, op.Partitions != nil && int(*op.Partitions) > len(topic.Partitions))
	if n := len(target.Patch(topic.Metadata).Labels); n > maxLabels {
		p.Invalid(op, "/labels", "%s would have %d labels; remove some to stay within %d", op.Topic, n, maxLabels)
	}
	diff := fields.Compare(fields.Only(change.Flatten(topic), target), target)
	p.Emit(change.Action{Kind: change.SetMetadata, Topic: op.Topic, Target: target, Diff: diff})
}

// metadataTarget returns the metadata fields that the operation would change.
func metadataTarget(op change.Operation, have cluster.Metadata) change.Fields {
	target := change.Fields{}
	for _, field := range change.TextFields {
		if want := *op.TextOf(field); want != nil && strings.TrimSpace(*want) != *change.TextOf(&have, field) {
			target[field] = change.Optional(strings.TrimSpace(*want))
		}
	}
	for key, value := range op.Labels {
		if old, ok := have.Labels[key]; !ok || old != value {
			target[change.LabelPrefix+key] = &value
		}
	}
	for _, key := range op.RemoveLabels {
		if _, ok := have.Labels[key]; ok {
			target[change.LabelPrefix+key] = nil
		}
	}
	return target
}

// checkKind refuses to record a kind on a topic that has another, since the new kind's guards would replace its own.
// A guess gives way. So does one of Connect's usual names, to a worker that uses it in another role, as long as the topic does not grow.
func checkKind(p *resource.Planner, op change.Operation, target change.Fields, class cluster.Class, grows bool) {
	kind := cluster.Kind(target.Text(change.FieldKind))
	givesWay := class.Tentative || class.Evidence == cluster.ByName && class.Kind.IsConnect() && !grows
	if kind != "" && kind != class.Kind && class.Kind.Special() && !givesWay {
		p.Invalid(op, "/kind", "%s is a %s topic (evidence: %s), so it cannot be recorded as %s; give each role a topic of its own", op.Topic, class.Kind, class.Evidence, kind)
	}
}

// applyMetadata is high if it changes or removes a recorded kind, since the kind's guards go with it.
func applyMetadata(s *resource.State, action change.Action) change.Risk {
	before, after := edit(s, action, func(t *cluster.Topic) { patchMetadata(t, action.Target) })
	was, is := before.Metadata, after.Metadata
	if was.Kind == "" || was.Kind == is.Kind && was.ConnectGroup == is.ConnectGroup {
		return change.Low
	}
	return change.High
}

// patchMetadata also gives the topic the class of a newly recorded kind, so that this kind's guards judge the plan.
// A kind that was recorded earlier is in the class already, unless the config's kinds outranks it.
func patchMetadata(topic *cluster.Topic, target change.Fields) {
	earlier := topic.Metadata.Kind
	topic.Metadata = target.Patch(topic.Metadata)
	if kind := topic.Metadata.Kind; kind != "" && kind != earlier && topic.Class.Evidence != cluster.ByBroker {
		topic.Class = cluster.Class{Kind: kind, Evidence: cluster.ByConfig, Application: topic.Metadata.ConnectGroup}
	}
}

func undoMetadata(undo *resource.Undo, action change.Action, _ change.Step) {
	before := fields.Only(action.Expect, action.Target)
	op := undo.Update(action.Topic)
	op.Labels, op.RemoveLabels = before.Under(change.LabelPrefix)
	for _, name := range change.TextFields {
		if _, changed := before[name]; changed {
			*op.TextOf(name) = new(before.Text(name))
		}
	}
}
