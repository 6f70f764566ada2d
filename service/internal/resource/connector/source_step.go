package connector

import (
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// This file is what an import and a removal share. Each action writes one connector's records to one offsets topic.
// Workers look an offset up by the bytes of its key, so a plan holds keys and values as text, and never as JSON.

// The fields of such an action, besides its topic's id.
const (
	recordPrefix       = "records."       // then a key; it holds the value
	fieldOffsetsTopics = "offsets_topics" // all those of the connector
	fieldOffsetCount   = "offset_count"   // how many offsets it has in the action's topic
)

// maxRecords bounds what is written for one connector. It is the longest list that a request takes, so that the undo can be posted.
const maxRecords = 10_000

const useConnect = `create the connector with "initial_state": "STOPPED", and use Connect's own REST API`

func sourceStep(event change.EventType, verb string) resource.Step {
	return resource.Step{
		Since:    2,
		Order:    resource.OrderConnectorOffsets,
		Event:    event,
		Verb:     verb,
		Ability:  cluster.WriteRecords,
		Rights:   func(action change.Action) []string { return []string{access.WholeCluster, action.Topic} },
		Describe: describeRecords,
		Apply:    resource.AlwaysHigh,
		// A rebuild of the topic must not run beside it.
		Locks:          func(action change.Action) []string { return []string{"topic:" + cluster.CollisionKey(action.Topic)} },
		NeedsToObserve: func(action change.Action, n *resource.Needs) { n.Sources = append(n.Sources, keyOf(action.Ref())) },
		Recheck:        recheckSource,
		Abandoned:      abandonedRecords,
		Undo:           undoRecords,
		Write:          resource.Write{Carry: carryRecords, Batch: 1},
	}
}

// describeRecords counts tombstones apart, since an import removes offsets too: an undo may do nothing else.
func describeRecords(action change.Action) (phrases []string) {
	written := countOffsets(action.Target)
	if written > 0 {
		phrases = append(phrases, fmt.Sprintf("import %s into %s", words.Count(written, "offset"), action.Topic))
	}
	if removed := len(action.Target) - written; removed > 0 {
		phrases = append(phrases, fmt.Sprintf("remove %s from %s", words.Count(removed, "offset"), action.Topic))
	}
	return phrases
}

// countOffsets counts the records that are not tombstones.
func countOffsets(records change.Fields) (count int) {
	for _, value := range records {
		if value != nil {
			count++
		}
	}
	return count
}

func writesRecords(action change.Action) bool {
	return action.Kind == change.ImportOffsets || action.Kind == change.RemoveSourceOffsets
}

// storedIn returns the source's part of a topic. It is empty if the topic is not one of the source's.
func storedIn(facts resource.SourceFacts, topic string) resource.StoredOffsets {
	for _, stored := range facts.Topics {
		if stored.Topic.Name == topic {
			return stored
		}
	}
	return resource.StoredOffsets{}
}

func topicNames(facts resource.SourceFacts) (names []string) {
	for _, stored := range facts.Topics {
		names = append(names, stored.Topic.Name)
	}
	return names
}

func storedField(s *resource.State, action change.Action, name string) (*string, error) {
	facts, wasRead := s.Sources[keyOf(action.Ref())]
	stored := storedIn(facts, action.Topic)
	key, isRecord := strings.CutPrefix(name, recordPrefix)
	switch {
	case !wasRead:
		return nil, fmt.Errorf("the offsets of %s were not read", action.Ref())
	case isRecord:
		return stored.Keys[key].Value, nil
	case name == change.FieldID:
		return change.Optional(stored.Topic.ID), nil
	case name == fieldOffsetsTopics:
		return change.Optional(strings.Join(topicNames(facts), ",")), nil
	case name == fieldOffsetCount:
		return change.Number(len(removalOf(stored))), nil
	}
	return nil, resource.UnknownField(action, name)
}

// emitRecords plans the part of the target that the topic does not hold yet. It is false after a fault.
func emitRecords(p *resource.Planner, op change.Operation, kind change.ActionKind, stored resource.StoredOffsets, target change.Fields, reliesOn ...string) bool {
	action := change.Action{
		Kind:     kind,
		Resource: new(subject(op).Ref),
		Topic:    stored.Topic.Name,
		Target:   change.Fields{},
	}
	for _, name := range target.Names() {
		key := strings.TrimPrefix(name, recordPrefix)
		// A key that lies away from its home is kept, so that it is refused below: its value depends on a race.
		if have := stored.Keys[key]; have.Away || !fields.Equal(name, have.Value, target[name]) {
			action.Target[name] = target[name]
			action.Diff = append(action.Diff, change.Diff{Field: partitionField(key), Before: have.Value, After: target[name]})
		}
	}
	if len(action.Target) == 0 {
		return true
	}
	facts := p.Sources[keyOf(action.Ref())]
	switch why := whyNotWrite(facts, action); {
	case why != "":
		p.Invalid(op, "/connector", "%s", why)
	case len(action.Target)*len(facts.Topics) > maxRecords:
		p.Invalid(op, "/connector", "%s", tooManyRecords(op))
	case stored.Denied:
		p.Add(problem.KafkaDenied, op, "", "the service's Kafka user lacks the ACL Write on the topic %s; grant it there, and ask again", action.Topic)
	default:
		p.Emit(action, append(reliesOn, fieldOffsetsTopics)...)
		return true
	}
	return false
}

func tooManyRecords(op change.Operation) string {
	return fmt.Sprintf("a change writes at most %d offsets of a connector, or half as many if it has its own offsets topic, and %s has more; %s",
		maxRecords, problem.Quote(op.Connector), useConnect)
}

// partitionField names a key in a diff as a reset does: by its source partition.
func partitionField(key string) string {
	parsed, _ := connectrecord.ParseOffset([]byte(key), nil) // only keys that parse get this far
	if parsed.Partition == nil {
		return change.OffsetPrefix + "null"
	}
	return change.OffsetPrefix + string(parsed.Partition)
}

// whyNotWrite says why the action's records must not be written as things are, or "".
func whyNotWrite(facts resource.SourceFacts, action change.Action) string {
	name := problem.Quote(action.Ref().Name)
	stored := storedIn(facts, action.Topic)
	isAway := func(field string) bool { return stored.Keys[strings.TrimPrefix(field, recordPrefix)].Away }
	switch {
	case facts.Refusal != "":
		return facts.Refusal
	case facts.Exists && facts.Type == cluster.SinkConnector:
		return fmt.Sprintf("%s is a sink, whose offsets are in its consumer group and in no offsets topic; leave it out, or use reset_connector_offsets", name)
	case facts.SharedWith != "":
		return fmt.Sprintf("the Connect cluster %s has a connector %s that reads these same offsets; change them through that Connect cluster, or delete the connector there first",
			facts.SharedWith, name)
	case !isIdle(facts) && facts.MayExist:
		return fmt.Sprintf("%s is not in %s, but that topic has lost records, so the workers may still run it; "+
			"give the Connect cluster a url at which they answer, and ask again", name, facts.AbsentFrom)
	case !isIdle(facts) && facts.Unaddressable:
		return fmt.Sprintf("%s may be at work, and its workers take no request to stop it; stop every worker, and ask again once they have left their group", name)
	case !isIdle(facts):
		return fmt.Sprintf("%s is not stopped, so it would not read these offsets, and would commit its own over them; stop it with stop_connector, and ask again", name)
	case facts.Exists && facts.Hidden != "":
		return whyHidden(name, facts)
	case slices.ContainsFunc(action.Target.Names(), isAway):
		return fmt.Sprintf("offsets of %s lie in other partitions of %s than those to which workers now write them, as after the topic was grown. "+
			"A worker could read those last, in place of what is written now; repair the topic with rebuild_storage first", name, action.Topic)
	}
	return ""
}

func whyHidden(quotedName string, facts resource.SourceFacts) string {
	return fmt.Sprintf("it cannot be told where the offsets of %s lie: %s. Only its workers can change them: use reset_connector_offsets while the connector exists",
		quotedName, facts.Hidden)
}

func recheckSource(s *resource.State, action change.Action) ([]string, error) {
	if why := whyNotWrite(s.Sources[keyOf(action.Ref())], action); why != "" {
		return []string{why}, nil
	}
	return nil, nil
}

// undoRecords writes back what each key held in the action's topic. A connector's steps are next to each other, and share one operation.
func undoRecords(undo *resource.Undo, action change.Action, _ change.Step) {
	ref := action.Ref()
	last := len(undo.Operations) - 1
	if last < 0 || undo.Operations[last].Op != change.OpImportOffsets || subject(undo.Operations[last]).Ref != ref {
		undo.Add(change.Operation{Op: change.OpImportOffsets, ConnectCluster: ref.Parent, Connector: ref.Name})
		last++
	}
	op := &undo.Operations[last]
	for _, name := range action.Target.Names() {
		record := change.OffsetRecord{Topic: action.Topic, Key: strings.TrimPrefix(name, recordPrefix)}
		if action.Expect.Text(name) != notAnOffset {
			record.Value = action.Expect[name]
		}
		op.Records = append(op.Records, record)
	}
}

func abandonedRecords(step *change.Step, action change.Action) string {
	step.Saved.Unconfirmed = true // so that the change offers an undo
	return fmt.Sprintf("some of the offsets of %s in %s may have been written; before it starts, repeat the request to write the rest, or post the undo",
		action.Ref(), action.Topic)
}
